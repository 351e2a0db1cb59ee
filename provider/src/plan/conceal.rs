//! Decides which parts of a result go out secret.

use super::{Action, Change, hidden};
use crate::model::{Field, Path, Secrecy, Step, Value};

/// The paths to mark in `result`, given what arrived secret.
///
/// Secret fields are always marked, and so is whatever came in secret or gives such a value away.
pub fn secret_paths(fields: &[Field], arrived: &Secrecy, result: &Value) -> Vec<Path> {
    let mut paths = Vec::new();
    for (path, original) in arrived.marks() {
        let value = result.at(path);
        if is_opened(fields, path) && !value.is_unknown() {
            let leaves = value.entries().filter(|(key, _)| !hidden::is_hidden(key));
            paths.extend(leaves.map(|(key, _)| path.key(key)));
        } else if value == original {
            paths.push(path.clone());
        } else {
            // A list's elements may have moved, so the secret could be any of them.
            let to_list = path.steps().iter().take_while(|step| !matches!(step, Step::Index(_)));
            paths.push(to_list.cloned().collect());
        }
    }
    declared(fields, arrived, &Path::default(), &mut paths);
    for (record, source) in [
        (hidden::OWNED_LABELS, "labels"),
        (hidden::OWNED_LABELS, "defaultLabels"),
        (hidden::DEFAULT_LABELS, "defaultLabels"),
    ] {
        if arrived.hides(&Path::of(&[source])) {
            paths.push(Path::of(&[record]));
        }
    }
    paths
}

/// `changes`, with no path leading into a secret: the keys of a secret map are secret too.
pub fn discreet(fields: &[Field], arrived: &Secrecy, changes: &[Change]) -> Vec<Change> {
    let secrets = || arrived.marks().map(|(path, _)| path).filter(|path| !is_opened(fields, path));
    let cut = |change: &Change| match secrets().filter(|secret| secret.covers(&change.path)).min() {
        Some(secret) if *secret != change.path => {
            Change { path: secret.clone(), action: Action::Update, ..change.clone() }
        }
        _ => change.clone(),
    };
    changes.iter().map(cut).collect()
}

/// Whether `path` is a block that holds a secret field. Such a block is marked leaf by leaf:
/// wholly secret, it would break `ignoreChanges` on its leaves, and hide their diff.
fn is_opened(fields: &[Field], path: &Path) -> bool {
    let block = Field::find(fields, path.root()).filter(|_| path.steps().len() == 1);
    block.is_some_and(|block| block.kind.fields().iter().any(|inner| inner.secret))
}

fn declared(fields: &[Field], arrived: &Secrecy, path: &Path, paths: &mut Vec<Path>) {
    for field in fields {
        if field.secret || field.reveals.iter().any(|keys| arrived.touches(&Path::of(keys))) {
            paths.extend(field.names().map(|name| path.key(name)));
        }
        if !field.kind.fields().is_empty() {
            declared(field.kind.fields(), arrived, &path.key(field.name), paths);
        }
    }
}
