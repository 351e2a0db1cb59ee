//! Read: refresh, import and `.get`.

use std::time::Duration;

use super::unfinished::Creation;
use super::{Failure, Object, State};
use crate::meaning::{Name, ProjectNumbers, is_project_number};
use crate::model::{Stage, Value};
use crate::plan::canonical::Scope;
use crate::plan::{Observed, hidden};

impl Object<'_> {
    /// `None` only when the API says that there is no such object. An import has no `inputs`.
    pub async fn read(&self, inputs: &Value, outputs: &Value) -> Result<Option<State>, Failure> {
        let unfinished = |what: &str, inputs: &Value, outputs: Value| {
            let message = format!("{} {what}. `pulumi up` carries on from here", self.name);
            Err(self.partly(Failure::new(message), inputs, outputs))
        };
        let object = if let Some(creation) = Creation::read(outputs) {
            let fate = self.fate(&creation, Duration::ZERO).await?;
            if fate.is_still_creating {
                return unfinished("is still being created", inputs, outputs.clone());
            }
            fate.object
        } else {
            let found = self.provider.client.read(self.call, &self.name).await;
            found.map_err(|error| self.cannot("read", error))?
        };

        // A clean read would end the wait, and the engine would delete the serving predecessor.
        let readiness = self.resource.readiness.as_ref();
        let awaited = readiness.filter(|_| !outputs.get(hidden::WAITING).is_null());
        let Some(object) = object else {
            return match awaited {
                Some(_) => unfinished("went before it was ACTIVE", inputs, outputs.clone()),
                None => Ok(None),
            };
        };
        let live = self.live(&object);
        let mut numbers = self.known_numbers(inputs, outputs);
        if inputs.is_unset() {
            self.learn_own_number(&live, &mut numbers).await;
        }
        let Observed { inputs, mut outputs } =
            self.decide(&mut numbers, |numbers| self.observe(inputs, &live, numbers)).await?;
        if awaited.is_some_and(|readiness| (readiness.stage)(&outputs) != Stage::Ready) {
            outputs.set(hidden::WAITING, true);
            return unfinished("is not ACTIVE yet", &inputs, outputs);
        }
        Ok(Some(self.state(&inputs, outputs)))
    }

    /// Lets an import spell references with the project's id, as a person would. If Resource
    /// Manager will not say, they keep the number, which is as correct.
    async fn learn_own_number(&self, live: &Value, numbers: &mut ProjectNumbers) {
        let inputs = Scope::of_name(&self.name).read(&self.resource.fields, live);
        let mut references = inputs.all_texts().into_iter().filter_map(Name::parse);
        if !is_project_number(&self.name.project)
            && references.any(|reference| is_project_number(&reference.project))
            && let Ok(number) = self.project_number(&self.name.project).await
        {
            numbers.confirm(&self.name.project, &number);
        }
    }
}
