//! Judges each Delete by its deletion policy, and confirms the reason of one that fails.

use super::served::wildcard_of;
use super::sites::Sites;
use super::{Defect, Meaning, Oracle, Remedy, Rule, Served};
use crate::engine::{Resource, State};
use crate::program::{Kind, Policy};

impl Oracle<'_> {
    /// The policy for deleting `old`. The inputs of a replaced copy can no longer be edited, so its
    /// `PREVENT` gives way to the policy of a `successor` that the program still declares.
    pub fn policy_for(old: &Resource, successor: Option<&Resource>) -> Policy {
        let successor = successor.filter(|_| old.known.policy == Policy::Prevent);
        successor.unwrap_or(old).known.policy
    }

    /// Judges a Delete of `old` that succeeded. `was_live` says whether there was an object.
    pub fn deleted(self, old: &Resource, policy: Policy, was_live: bool) {
        let id = &old.stored.id;
        let is_live = self.cloud.live(id).is_some();
        let holds = match policy {
            Policy::Delete => !is_live,
            Policy::Prevent => false,
            Policy::Abandon => is_live == was_live,
        };
        self.journal.require(holds, Rule::DeletionPoliciesHold, || {
            let fate = if is_live { "live" } else { "gone" };
            format!("the delete of {id} succeeds under {policy:?}, and the object is {fate}")
        });
        if policy == Policy::Abandon && is_live {
            self.journal.count("delete: abandoned");
            self.cloud.abandon(id);
        }
    }

    /// The way out, if the Delete of `old` was right to fail with `message`.
    pub fn remedy_for_delete(
        self,
        message: &str,
        old: &Resource,
        policy: Policy,
        state: &State,
    ) -> Option<Remedy> {
        let id = &old.stored.id;
        if policy == Policy::Prevent && message.contains("PREVENT") {
            self.journal.count("delete: prevented");
            return Some(Remedy::PermitDelete);
        }
        if old.slot.kind() != Kind::CertificateMapEntry {
            let is_held = message.contains("in use by") && self.cloud.is_held_from_outside(id);
            return is_held.then_some(Remedy::Detach);
        }
        let seen = &old.known.seen;
        let is_successor = |other: &Meaning| {
            other.one("map").is_some_and(|map| Some(map) != seen.one("map"))
                && (takes_from(other, seen) || takes_from(seen, other))
        };
        let is_wider =
            |other: &Meaning| other.one("map") == seen.one("map") && takes_from(other, seen);
        let mut wider =
            state.current.values().filter(|it| it.stored.id != *id && is_wider(&it.known.seen));
        if message.contains("does not work for it yet") {
            let is_right =
                self.cloud.is_in_use(id) && wider.any(|heir| self.serves_worse(heir, old, state));
            return is_right.then(|| {
                self.journal.count("delete: a wider entry does not work yet");
                Remedy::Detach
            });
        }
        let has_moved = state.current.values().any(|other| is_successor(&other.known.seen));
        let is_right = has_moved && self.cloud.is_in_use(id) && message.contains("proxy");
        is_right.then(|| {
            self.journal.count("delete: the proxy has not moved yet");
            Remedy::Detach
        })
    }

    /// Whether some host that the entry `old` serves may fail with the certificates of `heir`.
    fn serves_worse(self, heir: &Resource, old: &Resource, state: &State) -> bool {
        let sites = Sites::of(&self.cloud.objects());
        let served = |it: &Resource| {
            let entry =
                sites.0.values().flatten().find(|entry| Meaning::of_id(&it.stored.id) == entry.id);
            Vec::from_iter(entry.into_iter().flat_map(|it| &it.certificates))
        };
        let (before, after) = (served(old), served(heir));
        // Google may issue a certificate between the provider's read and its refusal.
        let was_issued = |(id, it): &&(String, Served)| {
            !it.chain.is_empty() || self.issued_at_start.contains(id)
        };
        let roots = state.config.roots();
        let is_worse = |old: &Served, new: &Served| {
            old.hostnames.iter().any(|host| !new.covers(host))
                || Defect::ALL.into_iter().any(|defect| new.is_worse(old, defect, roots))
        };
        let mut offered = after.iter().filter(|(_, it)| it.is_issued);
        !after.iter().any(was_issued)
            || offered.any(|(_, new)| before.iter().any(|(_, old)| is_worse(old, new)))
    }
}

/// Whether the clients of the entry `own` would go to `other`, if `own` were not there.
fn takes_from(other: &Meaning, own: &Meaning) -> bool {
    let is_entry = other.one("map").is_some();
    is_entry
        && other.one("hostname").is_none_or(|wider| {
            own.one("hostname")
                .is_some_and(|host| host == wider || wildcard_of(host).as_deref() == Some(wider))
        })
}
