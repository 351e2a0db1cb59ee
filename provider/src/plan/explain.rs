//! Says why a plan does what it does, in a person's terms.
//!
//! Each line starts with stable tags, which the `refuse` setting can turn into errors.

use std::collections::BTreeMap;
use std::fmt;

use time::OffsetDateTime;

use super::compare::keys_of_both;
use super::{Action, Collision, Pair, Plan};
use crate::meaning::domain::Names;
use crate::meaning::{Certificate, Chain};
use crate::model::{Kind, Path, Resource, Value};

/// The most names or CAs that one line lists.
const LISTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    Replace,
    Rollback,
    Expired,
    Renewal,
    ReKey,
    NamesAdded,
    NamesRemoved,
    HostnameDropped,
    IssuerChanged,
    CaAdded,
    CaRemoved,
}

impl Tag {
    pub const ALL: [(Self, &str); 11] = [
        (Self::Replace, "replace"),
        (Self::Rollback, "rollback"),
        (Self::Expired, "expired"),
        (Self::Renewal, "renewal"),
        (Self::ReKey, "re-key"),
        (Self::NamesAdded, "names-added"),
        (Self::NamesRemoved, "names-removed"),
        (Self::HostnameDropped, "hostname-dropped"),
        (Self::IssuerChanged, "issuer-changed"),
        (Self::CaAdded, "ca-added"),
        (Self::CaRemoved, "ca-removed"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(tag, _)| *tag == self).map_or("", |(_, name)| name)
    }

    /// Whether the change may harm what is being served.
    pub fn is_alarming(self) -> bool {
        matches!(self, Self::Rollback | Self::Expired | Self::HostnameDropped)
    }
}

/// One line.
#[derive(Debug, Default)]
pub struct Explanation {
    pub tags: Vec<Tag>,
    clauses: Vec<String>,
}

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
            let paths: Vec<_> =
                paths.filter(|path| Some(*path) != failure.as_ref()).map(Path::to_string).collect();
            if !paths.is_empty() {
                line.add(Tag::Replace, format!("{} {predicate}", paths.join(", ")));
            }
        }
        if let Some(path) = failure {
            line.add(Tag::Replace, format!("{path} is FAILED, which is final"));
        }
        line.clauses.extend(self.plan.collision.map(|collision| match collision {
            Collision::SameId => "the name is fixed, so the old object is deleted first".to_owned(),
            Collision::SameSlot => "the two cannot exist at once, so the old goes first".to_owned(),
        }));
        line.if_tagged()
    }

    fn rotation(&self) -> Option<Explanation> {
        let pair = Pair::of(self.resource)?;
        let path = &self.plan.changes.iter().find(|c| c.path.root() == pair.block.name)?.path;
        let (old_chain, new_chain) =
            (pair.chain_in(&self.plan.current)?, pair.chain_in(&self.plan.wanted)?);
        if old_chain.same_as(&new_chain) {
            return None;
        }
        let (old, new) = (old_chain.leaf(), new_chain.leaf());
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
        if old.is_valid_at(self.now) && !new.is_valid_at(self.now) {
            let clause = match new.not_after < self.now {
                true => format!("it expired on {}, and the live one is valid", new.expires()),
                false => format!("it is not valid until {}, and the live one is", new.starts()),
            };
            line.add(Tag::Expired, clause);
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

fn compare_bundles(kind: &Kind, old: &Value, new: &Value, path: &Path, line: &mut Explanation) {
    match kind {
        Kind::Block(block) => block.fields.iter().for_each(|field| {
            let name = field.name;
            compare_bundles(&field.kind, old.get(name), new.get(name), &path.key(name), line);
        }),
        Kind::Map(kind) => keys_of_both(old, new).into_iter().for_each(|key| {
            compare_bundles(kind, old.get(key), new.get(key), &path.key(key), line);
        }),
        Kind::List(kind) => (0..old.items().len().max(new.items().len())).for_each(|at| {
            compare_bundles(kind, old.item(at), new.item(at), &path.index(at), line);
        }),
        Kind::Set(member) if !new.has_unknown() => {
            let Some(field) = member.bundle_field() else { return };
            let (old, new) = (described(old, field.name), described(new, field.name));
            for (tag, verb, these, those) in
                [(Tag::CaAdded, "gains", &new, &old), (Tag::CaRemoved, "loses", &old, &new)]
            {
                let missing = these.iter().filter(|(pem, _)| !those.contains_key(*pem));
                let missing: Vec<_> = missing.map(|(_, description)| description.clone()).collect();
                if !missing.is_empty() {
                    line.add(tag, format!("{path} {verb} {}", list(&missing)));
                }
            }
        }
        _ => {}
    }
}

/// The certificates of a canonical set, each described, by their PEM.
fn described<'a>(set: &'a Value, field: &str) -> BTreeMap<&'a str, String> {
    let describe = |ca: &Certificate| {
        format!("{} (expires {}, SHA-256 {})", ca.title(), ca.expires(), ca.fingerprint)
    };
    let texts = set.texts_under(&[field]).into_iter();
    texts.filter_map(|pem| Some((pem, describe(Chain::parse(pem).ok()?.leaf())))).collect()
}

fn list(items: &[String]) -> String {
    match items.split_at_checked(LISTED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ if items.is_empty() => "no name".to_owned(),
        _ => items.join(", "),
    }
}

impl Explanation {
    fn add(&mut self, tag: Tag, clause: String) {
        if let Err(at) = self.tags.binary_search(&tag) {
            self.tags.insert(at, tag);
        }
        self.clauses.push(clause);
    }

    fn if_tagged(self) -> Option<Self> {
        (!self.tags.is_empty()).then_some(self)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tags: Vec<_> = self.tags.iter().map(|tag| tag.name()).collect();
        let separator = if tags.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", tags.join(", "), self.clauses.join("; "))
    }
}
