//! Decides which parts of a result go out secret.

use super::{Action, Change};
use crate::model::{Field, Path, Secrecy, Spelled, Step, is_hidden};

/// The paths to mark in `result`, given what arrived secret.
///
/// Secret fields are always marked, and so is whatever came in secret or gives such a value away.
pub fn secret_paths(fields: &[Field], arrived: &Secrecy, result: &Spelled) -> Vec<Path> {
    let mut paths = Vec::new();
    for (path, original) in arrived.marks() {
        let value = result.at(path);
        if is_marked_field_by_field(fields, path) && !value.is_unknown() {
            let leaves = value.entries().filter(|(key, _)| !is_hidden(key));
            paths.extend(leaves.map(|(key, _)| path.key(key)));
        } else if value == original {
            paths.push(path.clone());
        } else {
            // A list's elements may have moved, so the secret could be any of them.
            let to_list = path.steps().iter().take_while(|step| !matches!(step, Step::Index(_)));
            paths.push(to_list.cloned().collect());
        }
    }
    add_declared_secrets(fields, arrived, &Path::default(), &mut paths);
    paths
}

/// Shortens each changed path that leads into a secret, since the keys of a secret map are secret
/// too.
pub fn hide_secret_paths(fields: &[Field], arrived: &Secrecy, changes: &[Change]) -> Vec<Change> {
    let secrets = || {
        arrived.marks().map(|(path, _)| path).filter(|path| !is_marked_field_by_field(fields, path))
    };
    let cut = |change: &Change| match secrets().filter(|secret| secret.covers(&change.path)).min() {
        Some(secret) if *secret != change.path => {
            Change { path: secret.clone(), action: Action::Update, ..change.clone() }
        }
        _ => change.clone(),
    };
    changes.iter().map(cut).collect()
}

/// Whether `path` is a block that holds a secret field. If such a block were marked as a
/// whole, the engine could not apply `ignoreChanges` to its fields, and would hide their diff.
fn is_marked_field_by_field(fields: &[Field], path: &Path) -> bool {
    let block = Field::find(fields, path.root()).filter(|_| path.steps().len() == 1);
    block.is_some_and(|block| block.kind.fields().iter().any(|inner| inner.secret))
}

fn add_declared_secrets(fields: &[Field], arrived: &Secrecy, path: &Path, paths: &mut Vec<Path>) {
    for field in fields {
        if field.secret || field.reveals.iter().any(|keys| arrived.touches(&Path::of(keys))) {
            paths.extend(field.names().map(|name| path.key(name)));
        }
        if !field.kind.fields().is_empty() {
            add_declared_secrets(field.kind.fields(), arrived, &path.key(field.name), paths);
        }
    }
}
