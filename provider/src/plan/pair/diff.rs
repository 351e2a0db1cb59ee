//! What Diff does with a pair.

use super::Pair;
use crate::model::{Field, Path, Value};
use crate::plan::ignore::Ignored;
use crate::plan::{Diff, Plan};

impl Pair<'_> {
    /// Puts the stored key into `current`, for an ignored key to be taken from. Of two stored
    /// spellings, the one that goes with the wanted or the live chain is the one that was ignored.
    pub(in crate::plan) fn recall_key(self, plan: &mut Plan, old_inputs: &Value) {
        let chains = [&plan.current, &plan.wanted].map(|side| self.chain_in(side));
        let mut fitting = chains
            .iter()
            .flatten()
            .flat_map(|chain| self.key_ids(old_inputs).filter(|key| chain.for_key(key).is_some()));
        let key = fitting.next().or_else(|| self.key_ids(old_inputs).next());
        drop(fitting);
        if !plan.current.get(self.block.name).is_null() {
            self.set_key(&mut plan.current, key.map(|key| key.stand_in()).into());
        }
    }

    /// Leaves `plan` with a pair that differs exactly where a write is due, or with the reason why
    /// it cannot be written.
    pub(in crate::plan) fn settle(self, plan: &mut Plan, diff: &Diff<'_>, ignored: &Ignored) {
        let is_ignored = |half: &Field| ignored.covers(&Path::of(&[self.block.name, half.name]));
        for half in [self.chain, self.key].into_iter().filter(|half| !is_ignored(half)) {
            plan.problems.extend(self.conflict(half, diff.news));
        }
        let live = self.chain_in(&plan.current);
        if let Some(live) = &live {
            self.set_key(&mut plan.current, live.leaf().key.stand_in().into());
        }
        if self.key_in(&plan.wanted).is_unknown() {
            return;
        }
        let Some(chain) = self.chain_in(&plan.wanted) else { return };
        let mut stays = live.is_some_and(|live| live.same_as(&chain));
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
                            "{} does not match the certificate, since ignoreChanges holds back one \
                             half of the pair. The live pair stays. Ignore both halves or neither",
                            mismatch.path
                        ));
                    }
                }
            }
            _ if stays => {}
            Some(key) if diff.holds(self, &key) => {}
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

    fn set_key(self, canonical: &mut Value, key: Value) {
        canonical.edit(self.block.name, |block| block.set(self.key.name, key));
    }
}
