//! Labels, owned key by key.
//!
//! We own the keys that the program or `defaultLabels` sets, or last set. Every other key belongs
//! to someone else: it never differs, and it survives every update.

use std::collections::BTreeSet;

use super::canonical::Scope;
use super::ignore::Ignored;
use super::{Change, Policy, hidden};
use crate::meaning::label::{self, ALPHABET, MOST};
use crate::model::{Kind, Path, Problem, Value};

/// All the labels that checked inputs ask for. The program's win over the defaults.
pub fn wanted(inputs: &Value) -> Value {
    let own = read(inputs.get("labels"));
    if own.is_unknown() {
        return own;
    }
    let defaults = inputs.get(hidden::DEFAULT_LABELS).entries();
    defaults.chain(own.entries()).map(|(key, value)| (key, value.clone())).collect()
}

/// Records the defaults that apply, and the keys that are ours from now on.
pub(super) fn record(inputs: &mut Value, policy: &Policy) {
    let own = read(inputs.get("labels"));
    if own.is_unknown() {
        // A saved plan holds `up` to every input that the preview knew.
        inputs.set(hidden::OWNED_LABELS, Value::Unknown);
        let has_defaults = !policy.default_labels.is_unset();
        inputs.set(hidden::DEFAULT_LABELS, has_defaults.then_some(Value::Unknown));
        return;
    }
    let defaults = policy.default_labels.entries().filter(|(key, _)| own.get(key).is_null());
    let defaults: Value = defaults.map(|(key, value)| (key, value.clone())).collect();
    inputs.set(hidden::DEFAULT_LABELS, (!policy.default_labels.is_unset()).then_some(defaults));
    let wanted = wanted(inputs);
    let owned: Vec<_> = wanted.entries().map(|(key, _)| key).collect();
    inputs.set(hidden::OWNED_LABELS, owned);
}

/// What the API would refuse in `labels`, which is found at `root`.
pub fn problems(root: &str, labels: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (key, value) in labels.entries() {
        let mut refuse = |predicate| problems.push(Problem::at(&[root, key], predicate));
        if !label::is_key(key) {
            refuse(format!("is not a legal label key. Use {ALPHABET}, starting with a letter"));
        }
        if !value.text().is_none_or(label::is_value) {
            refuse(format!("is not a legal label value. Use {ALPHABET}"));
        }
    }
    let count = labels.entries().count();
    if count > MOST {
        let predicate = format!("come to {count} in all, and the limit is {MOST}. Remove some");
        problems.push(Problem::at(&[root], predicate));
    }
    problems
}

/// The changes to make, and all the labels as they will then be.
pub(super) fn diff(
    old_inputs: &Value,
    news: &Value,
    live: &Value,
    ignored: &Ignored,
    policy: &Policy,
) -> (Vec<Change>, Value) {
    let wanted = wanted(news);
    if wanted.is_unknown() {
        let path = Path::of(&["labels"]);
        return match ignored.covers(&path) {
            true => (Vec::new(), live.clone()),
            false => (vec![Change::new(path, live, &wanted)], wanted),
        };
    }
    let owned = old_inputs.texts_under(&[hidden::OWNED_LABELS]);
    let keys: BTreeSet<_> = wanted.entries().map(|(key, _)| key).chain(owned).collect();
    let (mut changes, mut after) = (Vec::new(), live.clone());
    for key in keys {
        let (old, new) = (live.get(key), wanted.get(key));
        if old == new || is_ignored(key, policy) {
            continue;
        }
        let source = if new.is_null() { old_inputs } else { news };
        let is_default = !source.get(hidden::DEFAULT_LABELS).get(key).is_null();
        let path = Path::of(&[if is_default { "effectiveLabels" } else { "labels" }, key]);
        if !ignored.covers(&path) {
            changes.push(Change::new(path, old, new));
            after.set(key, new.clone());
        }
    }
    (changes, after)
}

/// Brings the labels in `inputs` into line with `live`. No key is added, but one of ours that an
/// earlier refresh found missing returns with its label.
pub(super) fn refresh(inputs: &mut Value, live: &Value, policy: &Policy) {
    let (owned, stored) = (inputs.get(hidden::OWNED_LABELS).clone(), wanted(inputs));
    for key in owned.all_texts() {
        if stored.get(key).is_null() && !live.get(key).is_null() && !is_ignored(key, policy) {
            let is_default = !policy.default_labels.get(key).is_null();
            let property = if is_default { hidden::DEFAULT_LABELS } else { "labels" };
            inputs.edit(property, |labels| labels.set(key, live.get(key).clone()));
        }
    }
    for property in ["labels", hidden::DEFAULT_LABELS] {
        for (key, value) in read(inputs.get(property)).entries() {
            if live.get(key) != value && !is_ignored(key, policy) {
                inputs.edit(property, |labels| labels.set(key, live.get(key).clone()));
            }
        }
    }
}

/// The labels that a program for an imported object should set.
pub(super) fn import(live: &Value, policy: &Policy) -> Value {
    let is_own = |(key, value): &(&str, &Value)| {
        !is_ignored(key, policy) && policy.default_labels.get(key) != *value
    };
    live.entries().filter(is_own).map(|(key, v)| (key, v.clone())).collect::<Value>().or_null()
}

pub(super) fn read(labels: &Value) -> Value {
    Scope::default().read_value(&Kind::Labels, labels)
}

fn is_ignored(key: &str, policy: &Policy) -> bool {
    policy.ignore_labels.iter().any(|pattern| pattern.is_match(key))
}
