//! Replacements that the engine starts without calling Diff.
//!
//! Before Pulumi 3.151, a change of explicit provider replaces a resource in this way. All that the
//! new provider sees is a Check with the stored inputs and then one without, so that second Check is
//! its only chance to refuse.

use super::guard::{Guard, Moment};
use super::memory::AwaitedDiff;
use super::object::Object;
use super::{Failure, Provider, create};
use crate::behaviours::{MapEntry, PulumiGcp, Resource, identity};
use crate::call::Call;
use crate::model::Spelled;
use crate::plan::Reader;

impl Provider {
    /// Call this in each Check. It fails in the second Check of such a replacement, if that would
    /// do harm.
    pub(super) async fn watch_for_skipped_diff(
        &self,
        call: &Call,
        resource: &Resource,
        (olds, news): (&Spelled, &Spelled),
    ) -> Result<(), Failure> {
        if !olds.is_unset() {
            self.memory.resources.note_awaited_diff(call, self.awaited_diff(resource, olds));
            return Ok(());
        }
        match self.memory.resources.awaited_diff(call) {
            None => Ok(()),
            Some(AwaitedDiff::OfMoveFromPulumiGcp) => {
                Err(Failure::new(PulumiGcp::UNASKED_REPLACEMENT))
            }
            Some(AwaitedDiff::OfEntry(name, host)) => {
                let object = Object { provider: self, call, resource, name: *name };
                let inputs = Reader::new(&()).inputs(&resource.fields, news);
                Guard::new(&object, Moment::Early, &inputs).change_of_provider(&host).await
            }
        }
    }

    /// What is at stake if the resource with the stored inputs `olds` is replaced without Diff.
    fn awaited_diff(&self, resource: &Resource, olds: &Spelled) -> Option<AwaitedDiff> {
        if resource.pulumi_gcp.is_some_and(|it| it.wrote_inputs(resource, olds)) {
            return Some(AwaitedDiff::OfMoveFromPulumiGcp);
        }
        // A recent engine skips Diff only for options such as replacementTrigger. It then sends the
        // delete to this provider, which judges it.
        resource.map_entry.filter(|_| !self.has_recent_engine)?;
        let stored = create::wanted(resource, olds);
        let name = identity::name_of(resource, &stored)?;
        Some(AwaitedDiff::OfEntry(name.into(), MapEntry::host(&stored)?))
    }
}
