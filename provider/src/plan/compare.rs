//! Finds the places at which two canonical values differ.

use std::collections::{BTreeSet, HashSet};

use crate::model::{Canonical, Field, Form, Kind, Path, Role, Undecided, Value};

/// One value that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Where the engine shows the change.
    pub path: Path,
    /// The top-level field that has to be written. This is nearly always where `path` starts.
    pub field: String,
    pub action: Action,
    pub replaces: bool,
    /// False when the new value is unknown, and so may turn out to be the same.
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
    /// A change that can be made in place.
    pub fn new<F: Form>(path: Path, old: &Value<F>, new: &Value<F>) -> Self {
        let action = match (old, new) {
            (Value::Null, _) => Action::Add,
            (_, Value::Null) => Action::Delete,
            _ => Action::Update,
        };
        let (field, certain) = (path.root().to_owned(), !new.has_unknown());
        Self { path, field, action, replaces: false, certain, input_only: false }
    }
}

/// The changes that turn the inputs `old` into `new`.
pub fn compare(
    fields: &[Field],
    old: &Canonical,
    new: &Canonical,
) -> Result<Vec<Change>, Undecided> {
    compare_blocks(fields, old, new, &Path::default())
}

/// Whether two values mean the same.
pub(super) fn same(kind: &Kind, a: &Canonical, b: &Canonical) -> Result<bool, Undecided> {
    Ok(compare_values(kind, a, b, &Path::default())?.is_empty())
}

/// The keys of two objects, each once.
pub fn keys_of_both<'a>(a: &'a Canonical, b: &'a Canonical) -> BTreeSet<&'a str> {
    a.entries().chain(b.entries()).map(|(key, _)| key).collect()
}

/// The members of `these` that `those` lacks.
pub(super) fn missing_from<'a>(
    these: &'a [Canonical],
    those: &[Canonical],
) -> Result<Vec<&'a Canonical>, Undecided> {
    let identical: HashSet<_> = those.iter().collect();
    let mut missing = Vec::new();
    'members: for member in these.iter().filter(|member| !identical.contains(member)) {
        for other in those {
            if are_equivalent(member, other)? {
                continue 'members;
            }
        }
        missing.push(member);
    }
    Ok(missing)
}

fn compare_blocks(
    fields: &[Field],
    old: &Canonical,
    new: &Canonical,
    path: &Path,
) -> Result<Vec<Change>, Undecided> {
    let is_compared = |f: &&Field| matches!(f.role, Role::Input | Role::InputOnly | Role::Identity);
    let mut changes = Vec::new();
    for field in fields.iter().filter(is_compared) {
        let (old, new) = (old.get(field.name), new.get(field.name));
        if old == new && !new.has_unknown() {
            continue;
        }
        for mut change in compare_values(&field.kind, old, new, &path.key(field.name))? {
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

fn compare_values(
    kind: &Kind,
    old: &Canonical,
    new: &Canonical,
    path: &Path,
) -> Result<Vec<Change>, Undecided> {
    let whole = || Change::new(path.clone(), old, new);
    if new.is_unknown() {
        let replaces = kind.fields().iter().any(|field| field.immutable);
        return Ok(vec![Change { replaces, ..whole() }]);
    }
    let mut changes = Vec::new();
    match kind {
        Kind::Block(block) => changes = compare_blocks(&block.fields, old, new, path)?,
        Kind::List(kind) => {
            for at in 0..old.items().len().max(new.items().len()) {
                changes.extend(compare_values(kind, old.item(at), new.item(at), &path.index(at))?);
            }
        }
        Kind::Map(kind) => {
            for key in keys_of_both(old, new) {
                let (old, new, path) = (old.get(key), new.get(key), path.key(key));
                match old.is_null() || new.is_null() {
                    true => changes.push(Change::new(path, old, new)),
                    false => changes.extend(compare_values(kind, old, new, &path)?),
                }
            }
        }
        _ if new.has_unknown() => changes.push(whole()),
        _ if old == new || are_equivalent(old, new)? => {}
        Kind::Set(_) if have_same_members(old.items(), new.items())? => {}
        _ => changes.push(whole()),
    }
    Ok(changes)
}

fn have_same_members(a: &[Canonical], b: &[Canonical]) -> Result<bool, Undecided> {
    Ok(missing_from(a, b)?.is_empty() && missing_from(b, a)?.is_empty())
}

fn are_equivalent(a: &Canonical, b: &Canonical) -> Result<bool, Undecided> {
    match (a, b) {
        (Value::Parsed(a), Value::Parsed(b)) => a.meaning().is_equivalent(b),
        _ => Ok(false),
    }
}
