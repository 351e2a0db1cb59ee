//! Deletes: at the end of a run, ahead of a replacement, and by `pulumi destroy`.

use std::collections::BTreeSet;

use super::up::op_for;
use super::{Failure, Resource, Run};
use crate::oracle::{Op, Oracle};
use crate::plugin::Refused;
use crate::plugin::bag::UNKNOWN;
use crate::program::Slot;

impl Run<'_> {
    /// Deletes what was replaced and what is not in `kept`, dependents first.
    pub async fn delete_all_but(&self, kept: &BTreeSet<Slot>) {
        for level in Slot::LEVELS.rev() {
            let to_delete: Vec<_> = {
                let state = self.state.borrow();
                let removed = state.current.values().filter(|it| !kept.contains(&it.slot));
                // The engine does not remove a resource that one which is left out depends on.
                let left_out = || state.all().filter(|it| !self.includes(it.slot));
                let is_needed =
                    |slot| left_out().flat_map(|it| &it.references).any(|it| it.1 == slot);
                let all = removed.filter(|it| !is_needed(it.slot)).chain(&state.superseded);
                let all = all.filter(|it| self.includes(it.slot));
                all.filter(|it| it.slot.level() == level).cloned().collect()
            };
            self.each(to_delete, async |old| self.delete(&old, kept.contains(&old.slot)).await)
                .await;
        }
    }

    /// Deletes `old`, and before it each dependent that an unknown reference would replace.
    pub(super) async fn delete_ahead(&self, old: &Resource) -> Result<(), Failure> {
        let mut to_delete = vec![old.clone()];
        let others: Vec<_> = self.state.borrow().current.values().cloned().collect();
        for other in others {
            let mut news = other.stored.inputs.clone();
            for (field, to) in &other.references {
                if to_delete.iter().any(|it| it.slot == *to) {
                    news[field.split('.').next().unwrap_or(field)] = UNKNOWN.into();
                }
            }
            if news != other.stored.inputs {
                let diff = self.host.diff(&other.slot.urn(), &other.stored, &news, &[]).await;
                let diff = diff.map_err(|it| Failure::new(other.slot, "Diff", it.message))?;
                to_delete.extend((op_for(&diff) == Op::Replace).then_some(other));
            }
        }
        for old in to_delete.iter().rev() {
            if !self.mode.preview {
                self.oracle.deletes_first(old);
            }
            self.delete(old, false).await?;
        }
        Ok(())
    }

    async fn delete(&self, old: &Resource, has_successor: bool) -> Result<(), Failure> {
        self.choose(old.slot, Op::Delete);
        if !self.mode.preview {
            let was_live = self.oracle.cloud.live(&old.stored.id).is_some();
            let deleted = self.host.delete(&old.slot.urn(), &old.stored, self.mode).await;
            let state = self.state.borrow();
            let successor = state.current.get(&old.slot).filter(|_| has_successor);
            let policy = Oracle::policy_for(old, successor);
            if let Err(Refused { message, .. }) = deleted {
                let remedy = self.oracle.remedy_for_delete(&message, old, policy, &state);
                return Err(Failure { remedy, ..Failure::new(old.slot, "Delete", message) });
            }
            self.oracle.deleted(old, policy, was_live);
        }
        self.state.borrow_mut().swap(old, None);
        Ok(())
    }
}
