//! Check: validates a program's inputs, and returns those that the engine should store.

use time::OffsetDateTime;

use super::Provider;
use super::checker::{Checked, Checker};
use super::object::Object;
use super::replacement::Replacement;
use crate::behaviours::{Naming, Resource};
use crate::call::Call;
use crate::model::{Problem, Secrecy, Spelled};

impl Provider {
    /// The inputs to store, or everything that is wrong with `news`. `olds` are the stored inputs.
    pub(crate) async fn check(
        &self,
        call: &Call,
        resource: &Resource,
        (olds, news): (&Spelled, &Spelled),
        secrecy: &Secrecy,
        naming: &Naming,
    ) -> Result<Spelled, Vec<String>> {
        let predecessor = self.memory.resources.predecessor(call).filter(|_| olds.is_unset());
        let checker = Checker {
            resource,
            defaults: &self.defaults,
            policy: &self.policy,
            olds,
            secrecy,
            naming,
            replaced: predecessor.as_ref().map(|old| &old.name),
            now: OffsetDateTime::now_utc(),
        };
        let Checked { inputs, problems, warnings, write_only_key } = checker.check(news);
        for warning in warnings {
            call.warn(&warning).await;
        }
        if !problems.is_empty() {
            return Err(problems.iter().map(Problem::to_string).collect());
        }
        self.memory.resources.note_checked(call, &inputs, write_only_key);
        if let Some(old) = predecessor.filter(|old| old.ignores_changes) {
            let object = Object { provider: self, call, resource, name: old.name.clone() };
            let reviewed = Replacement(&object).review_final_inputs(&old, &inputs).await;
            reviewed.map_err(|failure| vec![failure.message])?;
        }
        Ok(inputs)
    }
}
