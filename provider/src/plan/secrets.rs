//! Decides which parts of a result, a diff or a message are secret.

use std::collections::BTreeSet;

use super::{Action, Change, Reader};
use crate::model::{Field, Form, Kind, Path, Secrecy, Spelled, Step, Value, is_hidden};

/// The paths to mark in `result`, given what arrived secret.
///
/// Secret fields are always marked, and so is whatever came in secret or gives such a value away.
pub fn secret_paths(fields: &[Field], arrived: &Secrecy, result: &Spelled) -> BTreeSet<Path> {
    let mut paths = BTreeSet::new();
    for (path, original) in arrived.marks() {
        let value = result.at(path);
        if is_marked_field_by_field(fields, path) && !value.is_unknown() {
            let leaves = value.entries().filter(|(key, _)| !is_hidden(key));
            paths.extend(leaves.map(|(key, _)| path.key(key)));
        } else if value == original {
            paths.insert(path.clone());
        } else {
            // A list's elements may have moved, so the secret could be any of them.
            let to_list = path.steps().iter().take_while(|step| !matches!(step, Step::Index(_)));
            paths.insert(to_list.cloned().collect());
        }
    }
    add_declared_secrets(fields, arrived, &Path::default(), &mut paths);
    paths
}

/// Shortens each changed path that leads into a secret, since the keys of a secret map are secret
/// too.
pub fn hide_secret_paths(fields: &[Field], arrived: &Secrecy, changes: &[Change]) -> Vec<Change> {
    let hide = |change: &Change| match secret_around(fields, arrived, &change.path) {
        Some(path) => Change { path, action: Action::Update, ..change.clone() },
        None => change.clone(),
    };
    changes.iter().map(hide).collect()
}

/// The secret map that `path` leads into, if it does. The rest of such a path must not be shown.
pub fn secret_around(fields: &[Field], arrived: &Secrecy, path: &Path) -> Option<Path> {
    let root = Path::of(&[path.root()]);
    let revealing = Field::find(fields, path.root()).filter(|field| reveals_secret(field, arrived));
    let marked = || arrived.around(path).find(|it| !is_marked_field_by_field(fields, it));
    let secret = revealing.map(|_| root).or_else(marked)?;
    let is_inside_map = kind_at(fields, &secret).is_none_or(holds_map);
    (secret != *path && is_inside_map).then_some(secret)
}

/// Every text that would give away what arrived secret: the values as they were spelled and as they
/// are spelled once they are canonical, and the keys of secret maps.
pub fn secret_texts(fields: &[Field], arrived: &Secrecy) -> Vec<String> {
    let mut texts = Vec::new();
    for (path, value) in arrived.marks() {
        let kind = kind_at(fields, path);
        collect_texts(kind, value, &mut texts);
        if let Some(kind) = kind {
            collect_texts(Some(kind), &Reader::new(&()).value(kind, value), &mut texts);
        }
    }
    texts
}

fn collect_texts<F: Form>(kind: Option<&Kind>, value: &Value<F>, texts: &mut Vec<String>) {
    texts.extend(value.all_texts().into_iter().map(str::to_owned));
    if matches!(kind, None | Some(Kind::Map(_))) {
        texts.extend(value.entries().map(|(key, _)| key.to_owned()));
    }
}

/// The kind of the value at `path`, if that is in a declared field.
fn kind_at<'a>(fields: &'a [Field], path: &Path) -> Option<&'a Kind> {
    let root = &Field::find(fields, path.root())?.kind;
    path.steps().iter().skip(1).try_fold(root, |kind, step| match (kind, step) {
        (Kind::Block(block), Step::Key(key)) => Some(&Field::find(&block.fields, key)?.kind),
        (Kind::List(inner) | Kind::Set(inner) | Kind::Map(inner), _) => Some(&**inner),
        _ => None,
    })
}

fn holds_map(kind: &Kind) -> bool {
    match kind {
        Kind::Map(_) => true,
        Kind::List(inner) | Kind::Set(inner) => holds_map(inner),
        _ => kind.fields().iter().any(|field| holds_map(&field.kind)),
    }
}

/// Whether `path` is a block that holds a secret field. If such a block were marked as a whole, the
/// engine could not apply `ignoreChanges` to its fields, and would hide their diff.
fn is_marked_field_by_field(fields: &[Field], path: &Path) -> bool {
    let block = Field::find(fields, path.root()).filter(|_| path.steps().len() == 1);
    block.is_some_and(|block| block.kind.fields().iter().any(|inner| inner.secret))
}

fn reveals_secret(field: &Field, arrived: &Secrecy) -> bool {
    field.reveals.iter().any(|keys| arrived.touches(&Path::of(keys)))
}

fn add_declared_secrets(
    fields: &[Field],
    arrived: &Secrecy,
    path: &Path,
    paths: &mut BTreeSet<Path>,
) {
    for field in fields {
        if field.secret || reveals_secret(field, arrived) {
            paths.extend(field.names().map(|name| path.key(name)));
        }
        if !field.kind.fields().is_empty() {
            add_declared_secrets(field.kind.fields(), arrived, &path.key(field.name), paths);
        }
    }
}
