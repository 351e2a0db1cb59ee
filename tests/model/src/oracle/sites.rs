//! What the attached maps serve at one moment.

use std::collections::BTreeMap;

use serde_json::Value;

use super::served::wildcard_of;
use super::{Client, Served};
use crate::world::Objects;

/// The entries of each attached map, by the map's id.
#[derive(Clone, Default, PartialEq)]
pub struct Sites(pub BTreeMap<String, Vec<Entry>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: String,
    /// `None` for `PRIMARY`.
    pub hostname: Option<String>,
    /// Each with its id.
    pub certificates: Vec<(String, Served)>,
}

impl Sites {
    pub fn of(objects: &Objects) -> Self {
        let attached = objects.iter().filter(|(_, map)| map.get("gclbTargets").is_some());
        let entries_of = |map: &str| {
            let prefix = format!("{map}/");
            let entries = objects.iter().filter(|(id, _)| id.starts_with(&prefix));
            entries.map(|(id, entry)| Entry::of(id, entry, objects)).collect()
        };
        Self(attached.map(|(id, _)| (id.clone(), entries_of(id))).collect())
    }

    /// The entry that Google picks: the exact name, else its wildcard, else `PRIMARY`.
    pub fn entry_for(&self, map: &str, host: &str) -> Option<&Entry> {
        let entries = self.0.get(map)?;
        let names = [Some(host.to_owned()), wildcard_of(host), None];
        names.iter().find_map(|name| entries.iter().find(|entry| entry.hostname == *name))
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.0.values().flatten().find(|entry| entry.id == id)
    }
}

impl Entry {
    pub fn sends(&self, client: Client) -> Option<&Served> {
        client.gets(self.certificates.iter().map(|(_, served)| served))
    }

    /// Whether `other` is the same entry, with the same certificate objects.
    pub fn has_same_members(&self, other: &Self) -> bool {
        let ids = self.certificates.iter().map(|(id, _)| id);
        self.id == other.id && ids.eq(other.certificates.iter().map(|(id, _)| id))
    }

    /// What the certificate `new` of `after` was in this entry, if only rotations lie between.
    pub fn before_rotation(&self, after: &Self, new: &Served) -> Option<&Served> {
        let at = after.certificates.iter().position(|(_, served)| served == new)?;
        self.has_same_members(after).then(|| &self.certificates[at].1)
    }

    /// Whether this entry has the certificate that `later` serves as `issued`, not yet issued.
    pub fn awaits(&self, later: &Self, issued: &Served) -> bool {
        let id = later.certificates.iter().find(|(_, served)| served == issued).map(|(id, _)| id);
        self.certificates.iter().any(|(own, served)| Some(own) == id && !served.is_issued)
    }

    fn of(id: &str, entry: &Value, objects: &Objects) -> Self {
        let ids = entry["certificates"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let served = |id: &str| Some((id.into(), Served::of_object(objects.get(id)?, objects)));
        let hostname = entry["hostname"].as_str().map(String::from);
        Self { id: id.into(), hostname, certificates: ids.filter_map(served).collect() }
    }
}
