//! Why a handshake that has stopped working does not break the promise.
//!
//! Some excuses are things that the provider cannot see. Their events start with "unseen", and
//! docs/dev/testing.md lists them.

use std::collections::BTreeSet;

use super::Defect::{HostnameDropped, NotIssued};
use super::handshakes::{Handshake, Watch};
use super::sites::{Entry, FrontEnd, Sites};
use super::{Client, Defects};
use crate::program::Slot;

pub const BEGAN_TO_WORK: &str = "unseen: the handshake began to work during the command";
const GOOGLES_DELAY: &str = "unseen: a front end has yet to follow its proxy";

/// A handshake that worked with the entry `before`, and the writes that have touched it since.
pub struct Change<'a> {
    pub handshake: Handshake<'a>,
    pub before: &'a Entry,
    pub written: Vec<&'a String>,
    pub watch: &'a Watch,
    pub now: &'a Sites,
    pub reads_lag: bool,
}

impl Change<'_> {
    /// Why the change keeps the promise, as an event, or `None` if it breaks it.
    pub fn excuse(&self) -> Option<&'static str> {
        let Self { handshake, before, watch, now, .. } = *self;
        if self.works(handshake, before, &Defects::new()) {
            return Some("handshake: still works after a write");
        }
        let is_deleted = now.entry(&before.id).is_none();
        let excuse = if is_deleted { self.excuse_for_delete() } else { self.excuse_for_write() };
        if excuse.is_some() {
            return excuse;
        }
        if self.written.iter().any(|id| watch.overtaken.contains(*id)) {
            return Some("unseen: an operation outlasts its command");
        }
        let at_start = handshake.working_entry(&watch.at_start);
        let is_new = at_start.is_none_or(|start| self.works(handshake, start, &Defects::new()));
        is_new.then_some(BEGAN_TO_WORK)
    }

    /// Whether the handshake works but for harm that the written resources allow.
    pub fn is_allowed(&self) -> bool {
        let Self { handshake, before, watch, now, .. } = *self;
        let allowed = self.slots().flat_map(|slot| watch.consent.allows(slot, handshake.host));
        let allowed: Defects = allowed.collect();
        // Whoever lets an entry drop a host need not wait until another entry has taken that host.
        let taker = Handshake { front_end: FrontEnd::UpToDate, ..handshake }.entry(now);
        let is_handed_over =
            taker.is_some_and(|taker| taker.is_pending && !self.written.contains(&&taker.id));
        (is_handed_over && allowed.contains(&HostnameDropped))
            || self.works(handshake, before, &allowed)
    }

    fn excuse_for_write(&self) -> Option<&'static str> {
        if self.is_allowed() {
            Some("handshake: broken as allowed")
        } else if self.is_just_left() {
            Some(GOOGLES_DELAY)
        } else {
            self.looks_like_a_new_site().then_some("unseen: what a certificate replaces")
        }
    }

    /// Whether a proxy has lost the host with a certificate whose create was like the first create
    /// of another site. Nothing but a shared host and a generated name could have linked the two.
    fn looks_like_a_new_site(&self) -> bool {
        let Self { handshake, before, watch, now, .. } = *self;
        let Some(after) = handshake.entry(now) else { return false };
        let mut pairs = before.certificates.iter().zip(&after.certificates);
        let is_linked = pairs.any(|(old, new)| old.shares_a_host_with(new))
            && before.certificate_ids.iter().any(|id| Slot::HELD.has_generated(id));
        watch.hidden.replaces_unseen
            && before.id == handshake.map
            && !after.is_meant_for(handshake.host)
            && !is_linked
    }

    fn excuse_for_delete(&self) -> Option<&'static str> {
        let Self { handshake, before, watch, now, .. } = *self;
        let (Handshake { map, host, .. }, consent) = (handshake, &watch.consent);
        let declared = consent.entries().iter().filter(|entry| entry.is_meant_for(host));
        let mut keepers = BTreeSet::from_iter(declared.map(|entry| entry.slot));
        let is_keeper = |entry: &Entry| entry.slot().is_some_and(|slot| keepers.contains(&slot));
        if keepers.is_empty() {
            return Some("handshake: its host is removed");
        }

        let mut allowed = consent.stored_for(&before.id, host);
        allowed.extend(keepers.iter().flat_map(|&slot| consent.allows(slot, host)));
        let has_wait = now.entries().any(|entry| is_keeper(entry) && entry.is_unfinished());
        if allowed.contains(&HostnameDropped) || (has_wait && allowed.contains(&NotIssued)) {
            return Some("handshake: deleted as allowed");
        }
        let is_shown = |slot: &Slot| !watch.hidden.from_deletes.contains(slot);
        if self.is_just_left() {
            // Google says that the move is over once the new entry has left `PENDING`.
            let arriving =
                now.attached().filter_map(|(_, map)| map.entry_for(host, FrontEnd::UpToDate));
            let mut arriving = arriving.filter(|entry| {
                let is_ready = !entry.is_pending && entry.works_for(host, handshake.client);
                !is_ready && !watch.deletes.contains(&entry.id)
            });
            let is_early =
                arriving.any(|it| is_keeper(it) && it.slot().as_ref().is_some_and(is_shown));
            return (!is_early).then_some(GOOGLES_DELAY);
        }

        // Another resource may serve the host on another load balancer, and only there.
        for (map, _) in now.attached().filter(|(other, _)| *other != map) {
            let elsewhere = Handshake { map, ..handshake }.entry(now);
            if elsewhere.is_some_and(|entry| entry.works_for(host, handshake.client)) {
                // The host may work there through another stack's entry, which is narrower than ours.
                let there = now.entries().filter(|entry| entry.id.starts_with(&format!("{map}/")));
                let there = Vec::from_iter(there.filter_map(Entry::slot));
                keepers.retain(|keeper| !there.contains(keeper) || Some(*keeper) == before.slot());
            }
        }
        if keepers.is_empty() {
            return Some("handshake: its host is left to another load balancer");
        }
        if keepers.iter().any(is_shown) {
            return None;
        }
        if watch.taken_back.contains(&before.id) {
            return Some("unseen: that the object was taken back");
        }

        // With no program to go by, one sign is where the host's clients end up. Another is that the
        // program has since made an entry for the host in a map that waits for a proxy.
        let up_to_date = Handshake { front_end: FrontEnd::UpToDate, ..handshake };
        let is_all_hidden = !Slot::ALL.iter().any(is_shown);
        let waiting = now.0.values().filter(|map| is_all_hidden && !map.is_attached);
        let newer = waiting.flat_map(|map| &map.entries).filter(|entry| {
            entry.created > before.created && entry.slot().is_some_and(|it| keepers.contains(&it))
        });
        let mut heirs = up_to_date.entry(now).into_iter().chain(newer);
        match heirs.find(|heir| heir.is_meant_for(host) && !watch.deletes.contains(&heir.id)) {
            None => Some("unseen: the successor of a deleted entry"),
            Some(heir) if self.reads_lag && watch.at_start.entry(&heir.id).is_none() => {
                Some("unseen: a successor that is not listed yet")
            }
            Some(_) => None,
        }
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.written.iter().filter_map(|id| Slot::of_id(id))
    }

    /// Whether the handshake is with a map that its proxy has left.
    fn is_just_left(&self) -> bool {
        self.now.0.get(self.handshake.map).is_some_and(|map| !map.is_attached)
    }

    /// Whether a client that got on with `entry` still does, but for the `allowed` kinds of harm.
    pub fn works(&self, handshake: Handshake, entry: &Entry, allowed: &Defects) -> bool {
        let Some(old) = entry.sends(handshake.client) else { return true };
        let Some(after) = handshake.entry(self.now) else { return false };
        let Some(new) = after.sends(handshake.client) else {
            let has_ecdsa = after.sends(Client::Modern).is_some();
            let may_drop_rsa = !entry.has_both_key_types() || allowed.contains(&HostnameDropped);
            let is_waived = after.is_unfinished() && allowed.contains(&NotIssued);
            let is_dropped = allowed.contains(&HostnameDropped)
                && !after.certificates.iter().any(|certificate| certificate.covers(handshake.host));
            return (has_ecdsa && may_drop_rsa) || is_waived || is_dropped;
        };
        match new.covers(handshake.host) {
            true => new.can_succeed(old, self.watch.consent.config.roots(), allowed),
            false => allowed.contains(&HostnameDropped),
        }
    }
}
