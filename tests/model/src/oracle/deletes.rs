//! Judges each Delete by its deletion policy, and confirms the reason of one that fails.

use super::{Meaning, Oracle, Remedy, Rule};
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
                && other.one("hostname") == seen.one("hostname")
        };
        let has_moved = state.current.values().any(|other| is_successor(&other.known.seen));
        let is_right = has_moved && self.cloud.is_in_use(id) && message.contains("proxy");
        is_right.then(|| {
            self.journal.count("delete: the proxy has not moved yet");
            Remedy::Detach
        })
    }
}
