//! Says why a plan does what it does, in a person's terms.

use time::OffsetDateTime;

use super::ChangeKind;
use super::authorities::compare_bundles;
use super::explanation::{Explanation, list};
use crate::behaviours::{Labels, Location, Resource};
use crate::kinds::Place;
use crate::model::{Canonical, Field, Kind, Path, Role};
use crate::pki::{Certificate, Hostnames};
use crate::plan::{Action, Collision, Plan};

/// A host name, and the entry that serves it.
pub struct Served {
    pub hostname: String,
    pub entry: String,
}

pub struct Explainer<'a> {
    pub resource: &'a Resource,
    pub plan: &'a Plan,
    pub now: OffsetDateTime,
}

impl Explainer<'_> {
    /// Whether a name is no longer covered, so that it matters which ones are being served.
    pub fn loses_coverage(&self) -> bool {
        self.names().is_some_and(|(old, new)| !new.cover_all(&old))
    }

    pub fn explain(&self, served: &[Served]) -> Vec<Explanation> {
        let (mut replacement, mut rotation) = (self.replacement(), self.rotation());
        if let Some(line) = rotation.as_mut().or(replacement.as_mut()) {
            self.compare_names(line, served);
        }
        [replacement, rotation, self.authorities(), self.default_labels()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn replacement(&self) -> Option<Explanation> {
        let failure = &self.plan.failed;
        let mut line = Explanation::default();
        let forcing = self.plan.changes.iter().filter(|change| change.replaces);
        for (certain, reason) in [
            (true, "cannot be changed in place"),
            (false, "will not be known until `up`, and cannot be changed in place"),
        ] {
            let paths = forcing.clone().filter(|c| c.certain == certain).map(|change| &change.path);
            let paths: Vec<_> = paths
                .filter(|path| Some(*path) != failure.as_ref())
                .map(|path| self.with_values(path))
                .collect();
            if !paths.is_empty() {
                line.add(ChangeKind::Replace, format!("{} {reason}", paths.join(", ")));
            }
        }
        if let Some(path) = failure {
            line.add(ChangeKind::Replace, format!("{path} is FAILED, which is final"));
        } else if let Some(pair) = &self.resource.key_pair
            && let (None, Some(new)) =
                (pair.chain_in(&self.plan.current), pair.chain_in(&self.plan.wanted))
        {
            // The old certificate is one that Google keeps valid.
            self.compare_validity(&mut line, new.leaf());
        }
        line.clauses.extend(self.plan.collision.map(|collision| match collision {
            Collision::SameId => {
                "the name is fixed, so the old object must be deleted first".to_owned()
            }
            Collision::SameUniqueFields => {
                "the two cannot exist at once, so the old must go first".to_owned()
            }
        }));
        line.if_any_kind()
    }

    fn rotation(&self) -> Option<Explanation> {
        let pair = self.resource.key_pair.as_ref()?;
        let path = &self.plan.changes.iter().find(|c| c.path.root() == pair.block)?.path;
        let (old_chain, new_chain) =
            (pair.chain_in(&self.plan.current)?, pair.chain_in(&self.plan.wanted)?);
        let (old, new) = (old_chain.leaf(), new_chain.leaf());
        if old_chain.same_as(&new_chain) && old.key == new.key {
            return None;
        }
        let mut line = Explanation::default();
        line.clauses.push(format!("{path} is {} for {}", new.title(), list(&new.names)));
        if old.fingerprint == new.fingerprint {
            let (before, after) =
                (old_chain.certificates().count(), new_chain.certificates().count());
            let clause = format!(
                "the leaf (SHA-256 {}, expires {}) stays, and its issuers change: a chain of \
                 {before} becomes one of {after}",
                new.fingerprint,
                new.expires(),
            );
            line.add(ChangeKind::IssuerChanged, clause);
            return Some(line);
        }
        if (new.not_before, new.not_after) < (old.not_before, old.not_after) {
            let clause = format!("it is older than the live one, which is from {}", old.starts());
            line.add(ChangeKind::Rollback, clause);
        }
        if old.is_valid_at(self.now) {
            self.compare_validity(&mut line, new);
        }
        match old.key == new.key {
            true if line.kinds.is_empty() => line.add(ChangeKind::Renewal, "same key".to_owned()),
            true => {}
            false => line.add(ChangeKind::ReKey, "new key".to_owned()),
        }
        if old.issuer != new.issuer {
            line.add(ChangeKind::IssuerChanged, format!("issuer {} -> {}", old.issuer, new.issuer));
        }
        line.clauses.push(format!("expiry {} -> {}", old.expires(), new.expires()));
        line.clauses.push(format!("SHA-256 {} -> {}", old.fingerprint, new.fingerprint));
        Some(line)
    }

    /// For a new certificate that takes the place of a valid one.
    fn compare_validity(&self, line: &mut Explanation, new: &Certificate) {
        let state = match new.not_after < self.now {
            _ if new.is_valid_at(self.now) => return,
            true => format!("expired on {}", new.expires()),
            false => format!("is not valid until {}", new.starts()),
        };
        line.add(
            ChangeKind::Expired,
            format!("the new certificate {state}, and the live one is valid"),
        );
    }

    /// The path, with its old and new values where those are short and give nothing away.
    fn with_values(&self, path: &Path) -> String {
        let is_plain =
            |field: &&Field| field.role == Role::Identity || matches!(field.kind, Kind::Enum(..));
        let field = self.resource.field(path.root()).filter(is_plain);
        let shown = |side: &Canonical| {
            let field = field?;
            let place = Place { location: Location::of(side).map(Into::into), ..Place::default() };
            let value = side.get(field.name);
            if value.is_null() { field.default_in(&place) } else { value.text() }.map(str::to_owned)
        };
        match shown(&self.plan.current).zip(shown(&self.plan.wanted)) {
            Some((old, new)) => format!("{path} ({old} -> {new})"),
            None => path.to_string(),
        }
    }

    /// The names that the certificate covers now, and those that it will cover.
    fn names(&self) -> Option<(Hostnames, Hostnames)> {
        let names = |inputs: &Canonical| {
            if let Some(chain) = self.resource.key_pair.as_ref()?.chain_in(inputs) {
                return Some(chain.leaf().names.iter().collect());
            }
            let domains = self.resource.issuance?.domains(inputs);
            let are_known = !domains.is_null() && !domains.has_unknown();
            are_known.then(|| domains.all_texts().into_iter().collect())
        };
        names(&self.plan.current).zip(names(&self.plan.wanted))
    }

    fn compare_names(&self, line: &mut Explanation, served: &[Served]) {
        let Some((old, new)) = self.names() else { return };
        for (kind, verb, these, those) in [
            (ChangeKind::NamesAdded, "adds", &new, &old),
            (ChangeKind::NamesRemoved, "removes", &old, &new),
        ] {
            let names = these.without(those);
            if !names.is_empty() {
                line.add(kind, format!("{verb} {}", list(&names)));
            }
        }
        for Served { hostname, entry } in served {
            if old.cover(hostname) && !new.cover(hostname) {
                let clause = format!("{entry} serves {hostname}, which the new certificate lacks");
                line.add(ChangeKind::HostnameDropped, clause);
            }
        }
    }

    fn authorities(&self) -> Option<Explanation> {
        let mut line = Explanation::default();
        for field in self.resource.fields.iter().filter(|field| self.plan.touches(field.name)) {
            let (old, new) = (self.plan.current.get(field.name), self.plan.wanted.get(field.name));
            compare_bundles(&field.kind, old, new, &Path::of(&[field.name]), &mut line);
        }
        line.if_any_kind()
    }

    /// The engine's own display has nothing to show for these, as they are no resource's input.
    fn default_labels(&self) -> Option<Explanation> {
        let changes = self.plan.changes.iter().filter(|c| c.path.root() == Labels::EFFECTIVE);
        let verb = |action| if action == Action::Delete { "no longer sets" } else { "sets" };
        let clauses: Vec<_> =
            changes.map(|c| format!("defaultLabels {} {}", verb(c.action), c.path)).collect();
        (!clauses.is_empty()).then(|| Explanation { kinds: Vec::new(), clauses })
    }
}
