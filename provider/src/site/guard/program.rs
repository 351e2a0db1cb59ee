//! What the calls of this run have shown of the program.
//!
//! A process never knows whether it has seen the whole program. So what is in here is evidence, and
//! what is missing from here proves nothing.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::call::lock;
use crate::google::Name;
use crate::site::serving::{Entry, Served};
use crate::site::verdict::{Awaited, DeclaredEntry, Refusals, Wait};

#[derive(Default)]
pub struct Program {
    /// By the [subject](crate::Call::subject) of each entry's calls.
    entries: Mutex<BTreeMap<String, Arc<DeclaredEntry>>>,
    /// The subjects of the entries whose object is still to be created.
    uncreated_entries: Mutex<HashSet<String>>,
    /// The entries whose delete has begun, and has not failed.
    deleted_entries: Mutex<HashSet<Name>>,
    /// When the first delete came since a call last showed a part of the program.
    start_of_deletes: Mutex<Option<Instant>>,
    /// The maps and the certificates that the program has.
    objects: Mutex<HashSet<Name>>,
    /// The certificates whose create has begun.
    created: Mutex<HashSet<Name>>,
    /// The certificates whose writes have been previewed.
    planned: Mutex<Vec<Arc<PlannedCertificate>>>,
    /// The certificates that were checked with `waitForActive: false`.
    not_awaited: Mutex<Vec<Name>>,
    /// The DNS authorizations that components make, each with its domain.
    component_authorizations: Mutex<BTreeMap<Name, String>>,
}

/// A certificate as it will be once the previewed write is made.
pub struct PlannedCertificate {
    pub name: Name,
    /// `None` if its chain or its domains are not known until `up`.
    pub served: Option<Served>,
    /// Whether the write creates it. A preview then does not know its id.
    pub is_new: bool,
    /// The certificates that it replaces.
    pub replaces: Vec<Name>,
}

impl Program {
    pub fn note_entry(&self, entry: DeclaredEntry) {
        lock(&self.entries).insert(entry.subject.clone(), entry.into());
        *lock(&self.start_of_deletes) = None;
    }

    pub fn entries(&self) -> Vec<Arc<DeclaredEntry>> {
        lock(&self.entries).values().cloned().collect()
    }

    /// Notes whether the entry with this `subject` is still to be created.
    pub fn note_uncreated(&self, subject: &str, is_uncreated: bool) {
        set_member(&self.uncreated_entries, subject.to_owned(), is_uncreated);
    }

    pub fn is_uncreated(&self, entry: &DeclaredEntry) -> bool {
        lock(&self.uncreated_entries).contains(&entry.subject)
    }

    /// Notes that the delete of `entry` has begun, or that it has failed after all.
    pub fn note_deleting(&self, entry: &Name, is_deleting: bool) {
        set_member(&self.deleted_entries, entry.clone(), is_deleting);
    }

    pub fn is_deleting(&self, entry: &Name) -> bool {
        has(&self.deleted_entries, entry)
    }

    /// When the engine went on from the program's writes to its deletes. Only the delete with this
    /// `subject` may ask. A proxy that follows the program has moved by then, and an earlier read may
    /// not show that.
    pub fn start_of_deletes(&self, subject: &str) -> Instant {
        // A dependent that makes way for a replacement is deleted before those writes.
        if lock(&self.entries).get(subject).is_some_and(|entry| entry.is_from_state()) {
            return Instant::now();
        }
        *lock(&self.start_of_deletes).get_or_insert_with(Instant::now)
    }

    /// Notes a map or a certificate that the program has.
    pub fn note_object(&self, name: Name) {
        lock(&self.objects).insert(name);
        *lock(&self.start_of_deletes) = None;
    }

    /// Whether this process is being shown the program that had the entry `deleted`. It is, if it has
    /// seen another entry of that map, or the map and one of the entry's certificates.
    pub fn is_seen_around(&self, deleted: &Entry) -> bool {
        let Some(map) = deleted.name.parent_name() else { return false };
        let has_certificate = || deleted.certificates.iter().any(|it| has(&self.objects, it));
        lock(&self.entries).values().any(|entry| entry.is_in(&map) && !entry.is_from_state())
            || (has(&self.objects, &map) && has_certificate())
    }

    /// Whether the program has a map in `project`, and none that may be in another project.
    pub fn has_only_maps_of(&self, project: &str) -> bool {
        let objects = lock(&self.objects);
        let maps = Vec::from_iter(objects.iter().filter(|name| name.collection == Entry::MAPS));
        !maps.is_empty() && maps.iter().all(|map| map.project == project)
    }

    pub fn note_creating(&self, certificate: Name) {
        lock(&self.created).insert(certificate);
    }

    pub fn is_creating(&self, certificate: &Name) -> bool {
        has(&self.created, certificate)
    }

    pub fn note_planned(&self, certificate: PlannedCertificate) {
        lock(&self.planned).push(certificate.into());
    }

    /// The planned certificates that are `wanted`.
    pub fn planned(
        &self,
        wanted: impl Fn(&PlannedCertificate) -> bool,
    ) -> Vec<Arc<PlannedCertificate>> {
        lock(&self.planned).iter().filter(|planned| wanted(planned)).cloned().collect()
    }

    pub fn note_component_authorization(&self, name: Name, domain: String) {
        lock(&self.component_authorizations).insert(name, domain);
    }

    /// Those DNS authorizations of `certificate` that a component makes. A preview may not know
    /// their ids, and then goes by the certificate's domains.
    pub fn authorizations_of_components(&self, certificate: &Served) -> Vec<Name> {
        let is_used = |(name, domain): &(&Name, &String)| match &certificate.authorizations[..] {
            [] if certificate.is_public && !certificate.needs_entry => {
                certificate.hostnames.iter().any(|host| host.trim_start_matches("*.") == *domain)
            }
            used => used.iter().any(|used| used.same_within_project(name)),
        };
        let all = lock(&self.component_authorizations);
        all.iter().filter(is_used).map(|(name, _)| name.clone()).collect()
    }

    pub fn note_not_awaited(&self, certificate: Name) {
        lock(&self.not_awaited).push(certificate);
    }

    /// Whether the program prefers failed handshakes to this `wait`.
    pub fn declines(&self, wait: &Wait, refusals: &Refusals) -> bool {
        let is_not_awaited = |name| lock(&self.not_awaited).iter().any(|own| own.may_be(name));
        let is_not_awaited = match &wait.awaited {
            Awaited::Issuance(names) => names.iter().any(is_not_awaited),
            Awaited::Time => false,
        };
        is_not_awaited || refusals.permits(&wait.finding)
    }
}

fn set_member<T: Eq + std::hash::Hash>(set: &Mutex<HashSet<T>>, item: T, is_member: bool) {
    let mut set = lock(set);
    if is_member {
        set.insert(item)
    } else {
        set.remove(&item)
    };
}

/// Whether `names` has `name`, under either spelling of its project.
fn has(names: &Mutex<HashSet<Name>>, name: &Name) -> bool {
    lock(names).iter().any(|own| own.may_be(name))
}
