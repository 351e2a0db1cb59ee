//! `pulumi refresh` and `pulumi import`.

use super::up::op_for;
use super::{Failure, Resource, Run};
use crate::oracle::{Known, Labels, Op, Rule};
use crate::plugin::{Refused, Stored};
use crate::program::Slot;

impl Run<'_> {
    pub async fn refresh(&self) {
        let all = self.state.borrow().all().cloned().collect();
        self.each(all, async |old| self.refresh_one(old).await).await;
    }

    /// Takes the object `id` in as `slot`, in place of whatever state has under that name.
    pub async fn import(&self, slot: Slot, id: String, defaults: &Labels) {
        self.each(vec![id], async |id| self.import_one(slot, id, defaults).await).await;
    }

    async fn refresh_one(&self, old: Resource) -> Result<(), Failure> {
        let urn = old.slot.urn();
        let (stored, is_partial) = match self.host.read(&urn, &old.stored).await {
            Ok(stored) => (stored, false),
            Err(Refused { partial: Some(stored), .. }) => (*stored, true),
            Err(refused) => return Err(Failure::new(old.slot, "Read", refused.message)),
        };
        let mut new =
            (!stored.id.is_empty()).then(|| Resource { stored, is_partial, ..old.clone() });
        let mut is_changed = true;
        if let Some(new) = &new {
            let diff = self.host.diff(&urn, &new.stored, &old.stored.inputs, old.ignored).await;
            let diff = diff.map_err(|refused| Failure::new(old.slot, "Diff", refused.message))?;
            is_changed = op_for(&diff) != Op::Same;
        }
        self.oracle.journal.count(if is_changed { "refresh: drift" } else { "refresh: no drift" });
        self.oracle.refreshed(&old, new.as_mut(), is_changed);
        let mut state = self.state.borrow_mut();
        // The record of a resource's old copies leaves the state with it.
        if new.is_none() && old.copy.is_none() {
            state.forget_copies(old.slot);
        }
        state.swap(&old, new);
        Ok(())
    }

    async fn import_one(&self, slot: Slot, id: String, defaults: &Labels) -> Result<(), Failure> {
        let (urn, oracle) = (slot.urn(), self.oracle);
        let failure = |call| move |refused: Refused| Failure::new(slot, call, refused.message);
        let stored = self.host.read(&urn, &Stored { id, ..Stored::default() }).await;
        let stored = stored.map_err(failure("Read"))?;
        oracle.cloud.adopt(&stored.id);
        let Some(live) = oracle.cloud.live(&stored.id) else {
            return Err(Failure::new(slot, "Read", "there is no such object".into()));
        };
        oracle.journal.count("import");
        let has_defaults = defaults.keys().all(|key| live.meaning.labels.contains_key(key));
        let known = Known::imported(live.meaning, live.has_failed);
        let (ignored, references) = (&[][..], Vec::new());
        let new = Resource {
            slot,
            stored: stored.clone(),
            is_partial: false,
            copy: None,
            ignored,
            references,
            known,
        };
        self.state.borrow_mut().current.insert(slot, new);
        self.state.borrow_mut().forget_copies(slot);

        // The program that the import prints must plan nothing.
        let news = self.host.check(&urn, &stored.inputs, &stored.inputs).await;
        let news = news.map_err(failure("Check"))?;
        if has_defaults && !live.has_failed {
            let diff = self.host.diff(&urn, &stored, &news, &[]).await.map_err(failure("Diff"))?;
            oracle.journal.require(op_for(&diff) == Op::Same, Rule::RespellingIsNoChange, || {
                format!("the inputs from the import of {} change {:?}", stored.id, diff.diffs)
            });
        }
        Ok(())
    }
}
