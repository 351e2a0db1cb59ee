//! Check: validates a program's inputs, and returns those that the engine should store.

use std::collections::BTreeSet;

use time::OffsetDateTime;

use super::checker::{Checked, Checker};
use super::guard::Moment;
use super::memory::DeclaredEntry;
use super::object::Object;
use super::replacement::Replacement;
use super::secret_halves::SecretHalves;
use super::{Provider, create};
use crate::behaviours::{
    DeletionPolicy, Issuance, MapEntry, Naming, PulumiGcp, Resource, identity,
};
use crate::call::{Call, MASK, first_few};
use crate::model::{Problem, Spelled};
use crate::plan::secret_around;
use crate::safety::{ChangeKind, Refusals};

impl Provider {
    /// The inputs to store, or everything that is wrong with `news`. `olds` are the stored inputs.
    pub(crate) async fn check(
        &self,
        call: &Call,
        resource: &Resource,
        (olds, news): (&Spelled, &Spelled),
        naming: &Naming,
    ) -> Result<Spelled, Vec<String>> {
        if resource.pulumi_gcp.is_some_and(|it| it.wrote_inputs(resource, olds)) {
            self.memory.resources.note_awaits_diff(call, true);
        } else if olds.is_unset() && self.memory.resources.awaits_diff(call) {
            return Err(vec![PulumiGcp::UNASKED_REPLACEMENT.to_owned()]);
        }
        let predecessor = self.memory.resources.predecessor(call).filter(|_| olds.is_unset());
        let secrets =
            resource.key_pair.as_ref().map(|pair| SecretHalves { provider: self, call, pair });
        let mut news = news.clone();
        if let Some(secrets) = &secrets {
            secrets
                .fill_chain(&mut news, olds)
                .await
                .map_err(|problem| vec![problem.to_string()])?;
        }
        let checker = Checker {
            resource,
            defaults: &self.defaults,
            policy: &self.policy,
            olds,
            secrecy: &call.secrecy,
            naming,
            replaced: predecessor.as_ref().map(|old| &old.name),
            now: OffsetDateTime::now_utc(),
        };
        let Checked { inputs, problems, warnings, write_only_key } = checker.check(&news);
        for warning in first_few(warnings) {
            call.warn(&warning).await;
        }
        if !problems.is_empty() {
            return Err(first_few(without_secret_keys(resource, call, problems)));
        }
        let policy = DeletionPolicy::of(&inputs, &self.defaults).ok();
        self.memory.resources.note_checked(call, &inputs, write_only_key, policy);
        if olds.is_unset() {
            // With replaceOnChanges, the engine replaces an object that Diff would have kept.
            self.memory.kept.forget(call);
            // The engine may delete the old object before it calls Create, so the key cannot wait.
            if let Some(secrets) = secrets.filter(|it| it.pair.uses(&it.pair.key_source, &inputs)) {
                let wanted = create::wanted(resource, &inputs);
                let verified = secrets.verify_key(Moment::Early, &wanted, &inputs).await;
                verified.map_err(|problem| vec![problem.to_string()])?;
            }
        }
        self.note_intentions(call, resource, &inputs);
        if let Some(old) = predecessor.filter(|old| old.ignores_changes) {
            let object = Object { provider: self, call, resource, name: old.name.clone() };
            let reviewed = Replacement(&object).review_final_inputs(&old, &inputs).await;
            reviewed.map_err(|failure| vec![failure.message])?;
        }
        Ok(inputs)
    }

    /// Remembers what the guard on other resources needs to know of this one.
    fn note_intentions(&self, call: &Call, resource: &Resource, inputs: &Spelled) {
        let may_decline_wait = !inputs.get(Issuance::WAIT_FIELD).is_null();
        if resource.map_entry.is_none() && !may_decline_wait {
            return;
        }
        let wanted = create::wanted(resource, inputs);
        let Some(name) = identity::name_of(resource, &wanted) else { return };
        if resource.issuance.is_some_and(|it| it.wait_setting(&wanted) == Some(false)) {
            self.memory.certificates.note_declines_wait(&name);
        }
        if let Some(host) = resource.map_entry.and_then(|_| MapEntry::host(&wanted)) {
            let refusals = Refusals::new(&self.policy, &resource.fields, &wanted);
            let allows_drop = refusals.is_allowed(ChangeKind::HostnameDropped);
            self.memory.entries.note(call, DeclaredEntry { name, host, allows_drop });
        }
    }
}

/// The text of each problem. One that is inside a secret map does not say under which key.
fn without_secret_keys(resource: &Resource, call: &Call, problems: Vec<Problem>) -> Vec<String> {
    let hide =
        |problem: Problem| match secret_around(&resource.fields, &call.secrecy, &problem.path) {
            Some(map) => Problem { path: map.key(MASK), ..problem },
            None => problem,
        };
    let distinct: BTreeSet<_> = problems.into_iter().map(hide).collect();
    distinct.iter().map(Problem::to_string).collect()
}
