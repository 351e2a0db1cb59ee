//! The map entries that the program declares, as Check saw them.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::behaviours::Host;
use crate::call::{Call, lock};
use crate::google::Name;

/// By the [subject](Call::subject) of each entry's calls.
#[derive(Default)]
pub struct Entries(Mutex<HashMap<String, DeclaredEntry>>);

#[derive(Clone)]
pub struct DeclaredEntry {
    pub name: Name,
    pub host: Host,
    /// Whether its `allow` lists `hostname-dropped`.
    pub allows_drop: bool,
}

impl Entries {
    pub fn note(&self, call: &Call, entry: DeclaredEntry) {
        lock(&self.0).insert(call.subject.clone(), entry);
    }

    /// A declared entry for `host`, preferring one that does not allow the host to be dropped.
    pub fn with_host(&self, host: &Host) -> Option<DeclaredEntry> {
        let entries = lock(&self.0);
        entries
            .values()
            .filter(|entry| entry.host == *host)
            .min_by_key(|it| (it.allows_drop, &it.name))
            .cloned()
    }
}
