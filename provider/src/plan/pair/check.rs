//! What Check does with a pair.

use std::sync::Arc;

use super::Pair;
use crate::meaning::{KeyId, PrivateKey};
use crate::model::{Path, Problem, Secrecy, Value};

impl Pair<'_> {
    /// Fills a missing half from the stored inputs, under its stored name. The engine deletes an
    /// ignored path that those inputs spell differently, and that must not lose the half.
    pub(in crate::plan) fn fill(self, inputs: &mut Value, olds: &Value) {
        let (given, stored) = (inputs.get(self.block.name), olds.get(self.block.name));
        if !matches!(given, Value::Object(_)) {
            return;
        }
        inputs.edit(self.block.name, |given| {
            for half in [self.chain, self.key] {
                if half.spellings(given).next().is_none() {
                    half.spellings(stored).for_each(|(name, value)| given.set(name, value.clone()));
                }
            }
        });
    }

    /// What is wrong with the pair as a whole. Halves that cannot be read are reported elsewhere.
    ///
    /// Check cannot see `ignoreChanges`. Wherever a fault could be the engine's doing, because one
    /// side of it is the stored value, the verdict is left to Diff.
    pub(in crate::plan) fn problems(self, inputs: &Value, olds: &Value) -> Vec<Problem> {
        let (given, stored) = (inputs.get(self.block.name), olds.get(self.block.name));
        if given.entries().all(|(_, value)| value.is_unset()) {
            return Vec::new();
        }
        let is_stored = |(name, value): (&str, &Value)| stored.get(name) == value;
        let mut problems = self.stand_in_problems(given, olds);
        for half in [self.chain, self.key] {
            match self.conflict(half, inputs) {
                Some(_) if half.spellings(given).any(is_stored) => return problems,
                conflict => problems.extend(conflict),
            }
        }
        let (write_only, kept): (Vec<_>, Vec<_>) =
            self.key.spellings(given).partition(|(name, _)| self.key.is_write_only(name));
        if let ([write_only], [kept, ..]) = (write_only.as_slice(), kept.as_slice())
            && !is_stored(*kept)
            && !is_stored(*write_only)
        {
            problems.push(self.both_set(kept.0, write_only.0));
        }
        problems.extend(self.halves_problem(inputs, olds));
        problems
    }

    /// Says when a new key is not marked secret, or its field holds certificates that go unsent.
    pub(in crate::plan) fn warnings(
        self,
        inputs: &Value,
        olds: &Value,
        secrecy: &Secrecy,
    ) -> Vec<String> {
        let mut warnings = Vec::new();
        let chain = self.chain_in(inputs);
        for (name, value) in self.key.spellings(inputs.get(self.block.name)) {
            let Some(key) = value.text().and_then(|text| PrivateKey::parse(text).ok()) else {
                continue;
            };
            let path = Path::of(&[self.block.name, name]);
            if !secrecy.hides(&path) && self.key_ids(olds).all(|stored| stored != *key.id()) {
                warnings.push(format!(
                    "{path} is not marked secret. This provider marks it, but with the `import` \
                     option, unknown provider config or --run-program the engine records inputs \
                     first. Wrap it in pulumi.Output.secret() or pulumi.secret()"
                ));
            }
            let sent = chain.as_ref().map(|chain| chain.fingerprints());
            if sent.is_some_and(|sent| key.companions().iter().any(|c| !sent.contains(c.as_str())))
            {
                let chain = self.path(self.chain, inputs);
                warnings.push(format!(
                    "{path} also holds a certificate that {chain} lacks, which is not sent. Move \
                     it there if it belongs to the chain"
                ));
            }
        }
        warnings
    }

    /// Swaps a write-only key for its stand-in, and returns the key.
    pub(in crate::plan) fn withhold(self, inputs: &mut Value) -> Option<Arc<PrivateKey>> {
        let mut spellings = self.key.spellings(inputs.get(self.block.name));
        let (name, value) = spellings.find(|(name, _)| self.key.is_write_only(name))?;
        let key = PrivateKey::parse(value.text()?).ok()?;
        drop(spellings);
        inputs.edit(self.block.name, |block| block.set(name, key.id().stand_in()));
        Some(key)
    }

    /// A stand-in is only ever the engine's copy of the stored one. Without that there is no key
    /// behind it, and a replacement would reach Create empty-handed.
    fn stand_in_problems(self, given: &Value, olds: &Value) -> Vec<Problem> {
        let predicate = "is the fingerprint of a key, and a new certificate needs the key itself. \
                         Set it to the key, and take it out of ignoreChanges";
        let is_stray = |id: KeyId| self.key_ids(olds).all(|stored| stored != id);
        self.key
            .spellings(given)
            .filter(|(_, value)| value.text().and_then(KeyId::from_stand_in).is_some_and(is_stray))
            .map(|(name, _)| Problem::at(&[self.block.name, name], predicate))
            .collect()
    }

    fn halves_problem(self, inputs: &Value, olds: &Value) -> Option<Problem> {
        let given = inputs.get(self.block.name);
        if self.chain.spellings(given).next().is_none() {
            return Some(self.chain_required(inputs));
        }
        let chain = self.chain_in(inputs)?;
        if self.chain_in(olds).is_some_and(|stored| stored.same_as(&chain)) {
            return None;
        }
        if self.key.spellings(given).next().is_none() {
            return olds.is_unset().then(|| self.key_required(inputs));
        }
        let key = self.key_ids(inputs).next()?;
        let is_stored = self.key_ids(olds).any(|stored| stored == key);
        (chain.leaf().key != key && !is_stored).then(|| self.mismatch(inputs, &chain))
    }
}
