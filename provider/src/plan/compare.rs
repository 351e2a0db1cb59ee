//! Equality for every kind, and the leaves at which two canonical values differ.

use std::collections::{BTreeSet, HashSet};

use crate::meaning::{Chain, Name, ProjectNumbers, Undecided};
use crate::model::{Field, Kind, Path, Role, Value};

/// One leaf that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: Path,
    pub action: Action,
    pub replaces: bool,
    /// False when the new value is unknown, and so only may differ.
    pub certain: bool,
    /// The old value is in the stored inputs, since the API never returns it.
    pub input_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Add,
    Delete,
    Update,
}

impl Change {
    pub fn new(path: Path, old: &Value, new: &Value) -> Self {
        let action = match (old, new) {
            (Value::Null, _) => Action::Add,
            (_, Value::Null) => Action::Delete,
            _ => Action::Update,
        };
        Self { path, action, replaces: false, certain: !new.has_unknown(), input_only: false }
    }
}

/// Compares canonical values in the light of what is known about projects.
#[derive(Clone, Copy)]
pub struct Comparer<'a>(pub &'a ProjectNumbers);

impl Comparer<'_> {
    /// Labels are left out, since they are judged by ownership.
    pub fn block(
        self,
        fields: &[Field],
        old: &Value,
        new: &Value,
        path: &Path,
    ) -> Result<Vec<Change>, Undecided> {
        let mut changes = Vec::new();
        for field in fields {
            if matches!(field.role, Role::Output | Role::Local)
                || matches!(field.kind, Kind::Labels)
            {
                continue;
            }
            let (old, new) = (old.get(field.name), new.get(field.name));
            if old == new && !new.has_unknown() {
                continue;
            }
            for mut change in self.walk(&field.kind, old, new, &path.key(field.name))? {
                change.replaces |= field.immutable;
                change.input_only |= field.role == Role::InputOnly;
                if field.default.is_some() {
                    change.action = Action::Update;
                }
                changes.push(change);
            }
        }
        Ok(changes)
    }

    pub fn same(self, kind: &Kind, a: &Value, b: &Value) -> Result<bool, Undecided> {
        Ok(self.walk(kind, a, b, &Path::default())?.is_empty())
    }

    /// The members of `these` that `those` lacks.
    pub fn missing_from<'v>(
        self,
        kind: &Kind,
        these: &'v [Value],
        those: &[Value],
    ) -> Result<Vec<&'v Value>, Undecided> {
        let exact: HashSet<_> = those.iter().collect();
        let mut missing = Vec::new();
        'members: for member in these.iter().filter(|member| !exact.contains(member)) {
            // Only a reference has a second canonical spelling.
            for other in those.iter().filter(|_| matches!(kind, Kind::Reference(_))) {
                if self.same(kind, member, other)? {
                    continue 'members;
                }
            }
            missing.push(member);
        }
        Ok(missing)
    }

    fn walk(
        self,
        kind: &Kind,
        old: &Value,
        new: &Value,
        path: &Path,
    ) -> Result<Vec<Change>, Undecided> {
        let whole = || Change::new(path.clone(), old, new);
        if new.is_unknown() {
            let replaces = kind.fields().iter().any(|field| field.immutable);
            return Ok(vec![Change { replaces, ..whole() }]);
        }
        let mut changes = Vec::new();
        match kind {
            Kind::Block(block) => changes = self.block(&block.fields, old, new, path)?,
            Kind::List(kind) => {
                for at in 0..old.items().len().max(new.items().len()) {
                    changes.extend(self.walk(kind, old.item(at), new.item(at), &path.index(at))?);
                }
            }
            Kind::Map(kind) => {
                for key in keys_of_both(old, new) {
                    let (old, new, path) = (old.get(key), new.get(key), path.key(key));
                    match old.is_null() || new.is_null() {
                        true => changes.push(Change::new(path, old, new)),
                        false => changes.extend(self.walk(kind, old, new, &path)?),
                    }
                }
            }
            _ if new.has_unknown() || !self.same_leaf(kind, old, new)? => changes.push(whole()),
            _ => {}
        }
        Ok(changes)
    }

    fn same_leaf(self, kind: &Kind, a: &Value, b: &Value) -> Result<bool, Undecided> {
        if a == b {
            return Ok(true);
        }
        match (kind, a.text().zip(b.text())) {
            (Kind::Set(member), _) => {
                Ok(self.missing_from(member, a.items(), b.items())?.is_empty()
                    && self.missing_from(member, b.items(), a.items())?.is_empty())
            }
            (Kind::Project, Some((a, b))) => self.0.same(a, b),
            (Kind::Reference(_), Some((a, b))) => match Name::parse(a).zip(Name::parse(b)) {
                Some((a, b)) => a.same_as(&b, self.0),
                None => Ok(false),
            },
            (Kind::Chain | Kind::Bundle, Some((a, b))) => {
                Ok(matches!((Chain::parse(a), Chain::parse(b)), (Ok(a), Ok(b)) if a.same_as(&b)))
            }
            _ => Ok(false),
        }
    }
}

pub fn keys_of_both<'a>(a: &'a Value, b: &'a Value) -> BTreeSet<&'a str> {
    a.entries().chain(b.entries()).map(|(key, _)| key).collect()
}

/// Learns project numbers from canonical references as they were sent and as they came back.
pub fn project_pairs(fields: &[Field], sent: &Value, returned: &Value, into: &mut ProjectNumbers) {
    for field in fields.iter().filter(|field| field.is_sent()) {
        let (sent, returned) = (sent.get(field.name), returned.get(field.name));
        project_pairs(field.kind.fields(), sent, returned, into);
        let leaf = if let Kind::Set(member) = &field.kind { member } else { &field.kind };
        if !matches!(leaf, Kind::Reference(_)) {
            continue;
        }
        let names = |value: &Value| -> Vec<Name> {
            value.texts_under(&[]).into_iter().filter_map(Name::parse).collect()
        };
        let returned = names(returned);
        for sent in names(sent) {
            let mut namesakes = returned.iter().filter(|name| name.same_within_project(&sent));
            if let (Some(only), None) = (namesakes.next(), namesakes.next()) {
                into.learn(&sent.project, &only.project);
            }
        }
    }
}
