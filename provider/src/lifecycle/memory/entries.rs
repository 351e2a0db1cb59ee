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
    /// Those of its certificates that are known.
    pub certificates: Vec<Name>,
    /// Whether its `allow` lists `hostname-dropped`.
    pub allows_drop: bool,
}

impl Entries {
    pub fn note(&self, call: &Call, entry: DeclaredEntry) {
        lock(&self.0).insert(call.subject.clone(), entry);
    }

    /// The entries for `host`, for its fallbacks and for the hosts that fall back to it.
    pub fn overlapping(&self, host: &Host) -> Vec<DeclaredEntry> {
        let wider = host.fallbacks();
        self.select(|it| {
            it.host == *host || wider.contains(&it.host) || it.host.falls_back_to(host)
        })
    }

    pub fn with_certificate(&self, certificate: &Name) -> Vec<DeclaredEntry> {
        self.select(|entry| entry.certificates.iter().any(|it| it.may_be(certificate)))
    }

    /// Those that do not allow their host to be dropped come first.
    fn select(&self, is_wanted: impl Fn(&DeclaredEntry) -> bool) -> Vec<DeclaredEntry> {
        let mut found = Vec::from_iter(lock(&self.0).values().filter(|it| is_wanted(it)).cloned());
        found.sort_by(|a, b| (a.allows_drop, &a.name).cmp(&(b.allows_drop, &b.name)));
        found
    }
}
