//! What Diff does with a pair.

use super::Pair;
use crate::model::{Field, Path, Value};
use crate::plan::ignore::Ignored;
use crate::plan::{Diff, Plan};

impl Pair<'_> {
    /// Gives `current` its key: the one that the live leaf certifies. A file may hold two leaves,
    /// and then the stored key says which was sent first.
    pub(in crate::plan) fn infer_key(self, current: &mut Value, old_inputs: &Value) {
        let Some(chain) = self.chain_in(current) else { return };
        let live = self.key_ids(old_inputs).find_map(|key| chain.for_key(&key)).unwrap_or(chain);
        current.edit(self.block.name, |block| block.set(self.key.name, live.leaf().key.stand_in()));
    }

    /// Leaves `plan` with a pair that differs exactly where a write is due, or with the reason why
    /// it cannot be written.
    pub(in crate::plan) fn settle(self, plan: &mut Plan, diff: &Diff<'_>, ignored: &Ignored) {
        let is_ignored = |half: &Field| ignored.covers(&Path::of(&[self.block.name, half.name]));
        for half in [self.chain, self.key].into_iter().filter(|half| !is_ignored(half)) {
            plan.problems.extend(self.conflict(half, diff.news));
        }
        let live = self.chain_in(&plan.current);
        if self.key_in(&plan.wanted).is_unknown() {
            return;
        }
        let Some(chain) = self.chain_in(&plan.wanted) else { return };
        let mut stays = live.as_ref().is_some_and(|live| live.same_as(&chain));
        let key = self.key_ids(&plan.wanted).next();
        match key {
            Some(key) if key != chain.leaf().key => {
                let mismatch = self.mismatch(diff.news, &chain);
                match (is_ignored(self.chain), is_ignored(self.key)) {
                    (false, false) => plan.problems.push(mismatch),
                    (true, true) => stays = true,
                    _ => {
                        stays = true;
                        plan.warnings.push(format!(
                            "{} does not match the certificate, since ignoreChanges holds back \
                             one half of the pair. The live pair stays, but state takes the other \
                             half from the program. Ignore both halves or neither",
                            mismatch.path
                        ));
                    }
                }
            }
            None if stays => {}
            Some(key) if stays && live.is_some_and(|live| live.leaf().key == key) => {}
            Some(key) if diff.holds(self, &key) => stays = false,
            _ => plan.problems.push(self.key_required(diff.news)),
        }
        let block = match stays {
            true => plan.current.get(self.block.name).clone(),
            false => Value::from_iter([
                (self.chain.name, chain.to_pem().into()),
                (self.key.name, self.key_in(&plan.wanted).clone()),
            ]),
        };
        plan.wanted.set(self.block.name, block);
    }

    /// "No change" rewrites stored inputs only, so a key that pulumi-gcp put in the outputs stays.
    pub(in crate::plan) fn leftover_warning(self, old_outputs: &Value) -> Option<String> {
        self.texts(self.key, old_outputs).next()?;
        Some(format!(
            "{}: the stored outputs, written by another provider, still hold the private key. Run \
             `pulumi refresh` to remove it",
            self.path(self.key, old_outputs)
        ))
    }

    fn key_in(self, canonical: &Value) -> &Value {
        canonical.get(self.block.name).get(self.key.name)
    }
}
