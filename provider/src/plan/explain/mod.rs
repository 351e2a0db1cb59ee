//! Says why a plan does what it does, in a person's terms.

mod bundles;
mod line;

use time::OffsetDateTime;

use self::bundles::compare_bundles;
pub use self::line::Tag;
use self::line::{Explanation, list};
use super::canonical::Scope;
use super::{Action, Collision, Pair, Plan};
use crate::meaning::Certificate;
use crate::meaning::domain::Names;
use crate::model::{Field, Kind, Path, Resource, Role, Value};

/// A host name, and the holder that serves it.
pub struct Served {
    pub hostname: String,
    pub holder: String,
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
        for (certain, predicate) in [
            (true, "cannot be changed in place"),
            (false, "will not be known until `up`, and cannot be changed in place"),
        ] {
            let paths = forcing.clone().filter(|c| c.certain == certain).map(|change| &change.path);
            let paths: Vec<_> = paths
                .filter(|path| Some(*path) != failure.as_ref())
                .map(|path| self.with_values(path))
                .collect();
            if !paths.is_empty() {
                line.add(Tag::Replace, format!("{} {predicate}", paths.join(", ")));
            }
        }
        if let Some(path) = failure {
            line.add(Tag::Replace, format!("{path} is FAILED, which is final"));
        } else if let Some(pair) = Pair::of(self.resource)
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
            Collision::SameSlot => {
                "the two cannot exist at once, so the old must go first".to_owned()
            }
        }));
        line.if_tagged()
    }

    fn rotation(&self) -> Option<Explanation> {
        let pair = Pair::of(self.resource)?;
        let path = &self.plan.changes.iter().find(|c| c.path.root() == pair.block.name)?.path;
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
            line.add(Tag::IssuerChanged, clause);
            return Some(line);
        }
        if (new.not_before, new.not_after) < (old.not_before, old.not_after) {
            let clause = format!("it is older than the live one, which is from {}", old.starts());
            line.add(Tag::Rollback, clause);
        }
        if old.is_valid_at(self.now) {
            self.compare_validity(&mut line, new);
        }
        match old.key == new.key {
            true if line.tags.is_empty() => line.add(Tag::Renewal, "same key".to_owned()),
            true => {}
            false => line.add(Tag::ReKey, "new key".to_owned()),
        }
        if old.issuer != new.issuer {
            line.add(Tag::IssuerChanged, format!("issuer {} -> {}", old.issuer, new.issuer));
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
        line.add(Tag::Expired, format!("the new certificate {state}, and the live one is valid"));
    }

    /// The path, with its old and new values where those are short and give nothing away.
    fn with_values(&self, path: &Path) -> String {
        let is_plain =
            |field: &&Field| field.role == Role::Identity || matches!(field.kind, Kind::Enum(..));
        let field = self.resource.field(path.root()).filter(is_plain);
        let shown = |side: &Value| {
            let (field, scope) = (field?, Scope::of_inputs(side, None));
            let value = side.get(field.name);
            if value.is_null() { scope.default_of(field) } else { value.text() }.map(str::to_owned)
        };
        match shown(&self.plan.current).zip(shown(&self.plan.wanted)) {
            Some((old, new)) => format!("{path} ({old} -> {new})"),
            None => path.to_string(),
        }
    }

    fn names(&self) -> Option<(Names, Names)> {
        let names = self.resource.coverage.as_ref()?.names;
        Some((Names::new(&names(&self.plan.current)?), Names::new(&names(&self.plan.wanted)?)))
    }

    fn compare_names(&self, line: &mut Explanation, served: &[Served]) {
        let Some((old, new)) = self.names() else { return };
        for (tag, verb, these, those) in
            [(Tag::NamesAdded, "adds", &new, &old), (Tag::NamesRemoved, "removes", &old, &new)]
        {
            let names = these.without(those);
            if !names.is_empty() {
                line.add(tag, format!("{verb} {}", list(&names)));
            }
        }
        for Served { hostname, holder } in served {
            if old.cover(hostname) && !new.cover(hostname) {
                let clause = format!("{holder} serves {hostname}, which the new certificate lacks");
                line.add(Tag::HostnameDropped, clause);
            }
        }
    }

    fn authorities(&self) -> Option<Explanation> {
        let mut line = Explanation::default();
        for field in self.resource.fields.iter().filter(|field| self.plan.touches(field.name)) {
            let (old, new) = (self.plan.current.get(field.name), self.plan.wanted.get(field.name));
            compare_bundles(&field.kind, old, new, &Path::of(&[field.name]), &mut line);
        }
        line.if_tagged()
    }

    /// The engine's own display has nothing to show for these, as they are no resource's input.
    fn default_labels(&self) -> Option<Explanation> {
        let changes = self.plan.changes.iter().filter(|c| c.path.root() == "effectiveLabels");
        let verb = |action| if action == Action::Delete { "no longer sets" } else { "sets" };
        let clauses: Vec<_> =
            changes.map(|c| format!("defaultLabels {} {}", verb(c.action), c.path)).collect();
        (!clauses.is_empty()).then(|| Explanation { tags: Vec::new(), clauses })
    }
}
