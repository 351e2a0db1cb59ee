//! Deletes: at the end of a run, ahead of a replacement, and by `pulumi destroy`.

use std::collections::BTreeSet;

use super::up::op_for;
use super::{Failure, Resource, Run};
use crate::oracle::Op;
use crate::plugin::bag::UNKNOWN;
use crate::program::Slot;

impl Run<'_> {
    /// Deletes what was replaced and what is not in `kept`, dependents first.
    pub async fn delete_all_but(&self, kept: &BTreeSet<Slot>) {
        for level in Slot::LEVELS.rev() {
            let to_delete: Vec<_> = {
                let state = self.state.borrow();
                let removed = state.current.values().filter(|it| !kept.contains(&it.slot));
                let all = removed.chain(&state.superseded);
                all.filter(|it| it.slot.level() == level).cloned().collect()
            };
            self.each(to_delete, async |old| self.delete(&old).await).await;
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
            self.delete(old).await?;
        }
        Ok(())
    }

    async fn delete(&self, old: &Resource) -> Result<(), Failure> {
        self.choose(old.slot, Op::Delete);
        if !self.mode.preview {
            let deleted = self.host.delete(&old.slot.urn(), &old.stored, self.mode).await;
            deleted.map_err(|refused| Failure::new(old.slot, "Delete", refused.message))?;
        }
        self.state.borrow_mut().swap(old, None);
        Ok(())
    }
}
