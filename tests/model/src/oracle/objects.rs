//! The rules about the cloud as a whole, which hold after every step.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Journal, Meaning, Rule};
use crate::engine::State;
use crate::world::{Cloud, Objects};

/// Holds the live objects against state, and against what their other owners left.
pub fn audit(journal: &Journal, cloud: &Cloud, objects: &Objects, state: &State) {
    let mut tracked = BTreeSet::new();
    for resource in state.all() {
        let id = &resource.stored.id;
        let is_new = tracked.insert(Meaning::of_id(id));
        journal.require(is_new, Rule::NothingIsLost, || format!("{id} is in state twice"));
    }
    let foreign = cloud.foreign();
    for id in objects.keys() {
        journal.require(
            tracked.contains(id) || foreign.contains_key(id),
            Rule::NothingIsLost,
            || format!("{id} is live, and not in state"),
        );
    }
    for (id, updated) in foreign.iter() {
        let is_intact = updated.is_null()
            || objects.get(id).is_some_and(|object| object["updateTime"] == *updated);
        journal.require(is_intact, Rule::NothingForeignIsTouched, || {
            format!("{id} is someone else's, and was changed or deleted")
        });
    }
}

/// Each entry, with each of its certificates that is missing or does not cover its host name.
pub fn unserved(objects: &Objects) -> BTreeSet<(String, String)> {
    let mut unserved = BTreeSet::new();
    for (id, entry) in objects {
        let serves = |certificate: &Value| {
            let mut names = texts(&certificate["sanDnsnames"]);
            let hostname = entry["hostname"].as_str();
            hostname.is_none()
                || names.any(|name| name == "*.example.com" || Some(name) == hostname)
        };
        let failing =
            texts(&entry["certificates"]).filter(|it| !objects.get(*it).is_some_and(serves));
        unserved.extend(failing.map(|certificate| (id.clone(), certificate.to_owned())));
    }
    unserved
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
