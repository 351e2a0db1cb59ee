//! The pure part of Check: completes a program's inputs, and finds all that is wrong with them.

use std::collections::BTreeSet;
use std::sync::Arc;

use time::OffsetDateTime;

use super::advisories::advisories;
use crate::behaviours::pem_fields::{PemField, strip_private_keys};
use crate::behaviours::{Defaults, Halves, Labels, Naming, Resource, origin, placement};
use crate::google::{Name, ProjectNumbers};
use crate::model::{Canonical, Path, Problem, Secrecy, Spelled};
use crate::pki::PrivateKey;
use crate::plan::{Reader, one_of_problem};
use crate::safety::{Policy, expiry_warnings};

pub struct Checker<'a> {
    pub resource: &'a Resource,
    pub defaults: &'a Defaults,
    pub policy: &'a Policy,
    /// The stored inputs. They are empty for a new resource, and when a replacement is checked.
    pub olds: &'a Spelled,
    pub secrecy: &'a Secrecy,
    pub naming: &'a Naming,
    /// The object that this resource replaces.
    pub replaced: Option<&'a Name>,
    pub now: OffsetDateTime,
}

pub struct Checked {
    /// What the engine stores. Fields keep the names and spellings that the program gave them.
    pub inputs: Spelled,
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    /// `inputs` hold its fingerprint instead.
    pub write_only_key: Option<Arc<PrivateKey>>,
}

impl Checker<'_> {
    pub fn check(&self, news: &Spelled) -> Checked {
        let (resource, mut inputs) = (self.resource, news.clone());
        let mut problems = self.complete(&mut inputs);
        let pem_fields = strip_private_keys(&resource.fields, &mut inputs);
        problems.extend(self.new_problems(&inputs));

        let mut warnings = advisories(&resource.fields, self.olds, &inputs);
        let given = resource.key_pair.as_ref().map(|pair| pair.halves(&inputs));
        for field in &pem_fields {
            warnings.extend(expiry_warnings(field, self.policy, self.now));
            warnings.extend(stray_key_warning(field, given.as_ref()));
        }
        let mut write_only_key = None;
        if let Some((pair, given)) = resource.key_pair.as_ref().zip(given) {
            let stored = pair.halves(self.olds);
            problems.extend(pair.problems(&given, &stored));
            warnings.extend(pair.warnings(&given, &stored, self.secrecy));
            write_only_key = pair.take_write_only_key(&mut inputs);
        }
        Checked { inputs, problems: problems.into_iter().collect(), warnings, write_only_key }
    }

    /// Adds the inputs that the program left out, and those that the provider keeps for itself.
    fn complete(&self, inputs: &mut Spelled) -> BTreeSet<Problem> {
        let resource = self.resource;
        if let Some(pair) = &resource.key_pair
            && !resource.sets_alternative_to(pair.block, inputs)
        {
            pair.fill_missing_half(inputs, self.olds);
        }
        if let Some(labels) = resource.labels {
            labels.record_ownership(inputs, self.defaults);
        }
        origin::mark_checked(resource, inputs);
        let named = self.naming.fill_in(inputs, self.olds);
        let placed =
            placement::fill_in(resource, inputs, (self.olds, self.replaced), self.defaults);
        named.err().into_iter().chain(placed.err()).collect()
    }

    /// The problems of `inputs`, except in values that the stored inputs already had. Google has
    /// accepted those, so our rule must be stricter than Google's.
    fn new_problems(&self, inputs: &Spelled) -> BTreeSet<Problem> {
        let (new, mut problems) = self.validate(inputs);
        if problems.is_empty() || self.olds.is_unset() {
            return problems;
        }
        let (old, old_problems) = self.validate(self.olds);
        // A malformed chain or key cannot be compared with the live one, so it is always refused.
        let is_in_key_pair = |path: &Path| {
            let pair = self.resource.key_pair.as_ref();
            pair.is_some_and(|pair| path.root() == pair.block) && path.steps().len() > 1
        };
        problems.retain(|problem| {
            let path = &problem.path;
            !old_problems.contains(problem) || new.at(path) != old.at(path) || is_in_key_pair(path)
        });
        problems
    }

    fn validate(&self, inputs: &Spelled) -> (Canonical, BTreeSet<Problem>) {
        let resource = self.resource;
        let place = placement::place_of(inputs, None, &ProjectNumbers::NONE);
        let (canonical, mut problems) = Reader::new(&place).validate(&resource.fields, inputs);
        if let Some(labels) = resource.labels {
            problems.extend(Labels::problems(Labels::INPUT, &labels.wanted(inputs)));
        }
        problems.extend(one_of_problem(resource.one_of, &canonical));
        problems.extend((resource.rules)(&canonical));
        (canonical, problems.into_iter().collect())
    }
}

/// Warns of a private key in a certificate field, unless it is the pair's own key. People often
/// give one combined file for both halves.
fn stray_key_warning(field: &PemField, pair: Option<&Halves<'_>>) -> Option<String> {
    let removed = PrivateKey::parse(field.text_with_key.as_ref()?.text()?);
    let is_own = removed.is_ok_and(|key| pair.is_some_and(|pair| pair.has_key(key.id())));
    (!is_own).then(|| {
        format!(
            "{} also holds a private key, which is neither sent nor stored. Take it out of the file",
            field.path
        )
    })
}
