//! Judges each Delete by its deletion policy, and confirms the reason of one that fails.

use super::sites::{Entry, FrontEnd, Map, Sites};
use super::verdicts::Harm;
use super::{Defect, Meaning, Oracle, Remedy, Rule, advice};
use crate::engine::{Failure, Resource, State};
use crate::program::{HOSTS, Kind, Policy};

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

    /// Judges the pending delete of an object that its resource has taken back since.
    pub fn spared(self, old: &Resource, was_live: bool) {
        self.journal.count("delete: the object was taken back");
        let id = &old.stored.id;
        self.journal.require(
            self.cloud.live(id).is_some() == was_live,
            Rule::NothingIsLost,
            || format!("a pending delete removes {id}, which its resource has taken back"),
        );
    }

    /// The way out, if the Delete of `old` was right to fail. `is_ahead` says that the engine
    /// deletes it to make way for a replacement.
    pub fn remedy_for_delete(
        self,
        failure: &Failure,
        old: &Resource,
        policy: Policy,
        is_ahead: bool,
        state: &State,
    ) -> Option<Remedy> {
        let id = Meaning::of_id(&old.stored.id);
        if policy == Policy::Prevent {
            self.journal.count("delete: prevented");
            return Some(Remedy::PermitDelete);
        }
        if old.slot.kind() != Kind::CertificateMapEntry {
            return self.cloud.is_held_from_outside(&id).then_some(Remedy::Detach);
        }
        // The advice is then about the create that was to follow, and is judged as such.
        if is_ahead && failure.message.starts_with("cannot replace") {
            return None;
        }
        let mut views = vec![Sites::of(self.at_start), Sites::of(&self.cloud.objects())];
        // An entry that is being deleted at the same time cannot be counted on to take over.
        for other in self.deletes.borrow().iter().filter(|other| **other != id) {
            views.extend(Vec::from_iter(views.iter().map(|sites| sites.without(other))));
        }
        let at_risk = |host: &&str| views.iter().any(|sites| self.would_lose(host, &id, sites));
        let at_risk = Vec::from_iter(HOSTS.into_iter().filter(at_risk));
        let any = |holds: &dyn Fn(&str, &Sites) -> bool| {
            at_risk.iter().any(|host| views.iter().any(|sites| holds(host, sites)))
        };
        if any(&|host, sites| is_ahead || self.may_keep(host, sites)) {
            self.journal.count("delete: a host still needs the entry");
        } else if any(&|host, sites| self.may_be_mistaken(host, &id, sites, state)) {
            self.journal.count("unseen: that a deleted entry has no successor");
        } else {
            return None;
        }
        advice::way_out(&failure.message, &id)
    }

    /// Whether the program says that `host` is to stay.
    fn may_keep(self, host: &str, sites: &Sites) -> bool {
        self.consent.entries().iter().any(|declared| {
            // The certificates of a `PRIMARY` entry that the engine skips may be unknown.
            let mut live = sites.entries().filter(|live| live.slot() == Some(declared.slot));
            let may_name_host = |live: &Entry| live.is_meant_for(host);
            declared.is_meant_for(host)
                || (declared.is_primary && (self.has_skipped.get() || live.any(may_name_host)))
        })
    }

    /// Whether the provider could take another live entry for one that is to keep `host`. It cannot
    /// tell whose an entry of the same map is. An entry of another map must not stop a delete while
    /// the engine shows a program that goes on using the deleted entry's map.
    fn may_be_mistaken(self, host: &str, id: &str, sites: &Sites, state: &State) -> bool {
        let is_this_map = |slot| {
            state.current.get(&slot).is_some_and(|map| Meaning::of_id(&map.stored.id) == map_of(id))
        };
        let is_program_shown = self.consent.entries().iter().any(|declared| {
            !self.hidden.from_deletes.contains(&declared.slot)
                && !self.has_skipped.get()
                && declared.map.is_some_and(is_this_map)
        });
        let mut others = sites.entries().filter(|other| other.id != id && other.is_meant_for(host));
        others.any(|other| map_of(&other.id) == map_of(id) || !is_program_shown)
    }

    /// Whether a client of `host` is worse off without the entry `id`.
    fn would_lose(self, host: &str, id: &str, sites: &Sites) -> bool {
        let Some(map) = sites.0.get(map_of(id)) else { return false };
        let (rest, roots) = (map.without(id), self.consent.config.roots());
        let serving = FrontEnd::ALL.map(|front_end| map.entry_for(host, front_end));
        let Some(before) = serving.into_iter().flatten().find(|entry| entry.id == id) else {
            return false;
        };
        let is_worse_in = |map: &Map| {
            FrontEnd::ALL.into_iter().any(|front_end| {
                let after =
                    map.entry_for(host, front_end).map_or(&[][..], |next| &next.certificates);
                Defect::ALL
                    .into_iter()
                    .any(|defect| Harm { defect, host, roots }.is_done(before, after))
            })
        };
        // A map that no proxy uses may have lost its proxy to another map a moment ago.
        is_worse_in(&rest) && (map.is_attached || sites.attached().any(|(_, map)| is_worse_in(map)))
    }
}

fn map_of(entry: &str) -> &str {
    entry.split("/certificateMapEntries/").next().unwrap_or_default()
}
