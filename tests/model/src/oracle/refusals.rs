//! The failures that are right. The oracle finds the obstacle in the cloud and in the program,
//! whatever the provider's words, and names the way out.
//!
//! A call may fail for one reason while another obstacle exists too. Once the user has removed that
//! obstacle, the first reason stands alone and is judged.

use super::verdicts::Write;
use super::{Allow, Intent, Meaning, Op, Oracle};
use crate::engine::{Failure, Resource, State};
use crate::program::{Kind, Policy, Slot};

/// What a user does about a refusal that is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The ignored half of a pair is needed for a write.
    StopIgnoring,
    /// The replacement needs the id of an object that is in use.
    Rename,
    /// An authorization's domain and type are held by an object of ours that is still needed.
    Withdraw,
    /// Someone else has the name.
    ImportOrRename,
    /// The resource left the state while its old object, with this id, awaited its delete. That
    /// object has the place that the resource now needs again.
    Import(String),
    /// The program has gone only part of the way back from a half-finished change.
    Revert,
    /// A certificate does not cover an entry's host name.
    CoverHostnames,
    /// The change does harm, and the user adds the advised items to `allow`.
    Allow(Allow),
    /// The delete of the entry `id` does harm, and the user adds the advised items to the `allow` of
    /// each resource that the error names. `None` is the deleted entry itself.
    AllowDelete { id: String, advised: Vec<(Option<Slot>, Allow)> },
    /// The user points the proxy of one map at another, as the error says.
    MoveProxy { from: String, to: String },
    /// The user's own `refuse` lists a kind of change that does no harm.
    StopRefusing,
    /// The deletion policy is in the way.
    PermitDelete,
    /// A proxy, or an object that is not ours, holds on to the old object or to its host name.
    Detach,
}

impl Oracle<'_> {
    /// The way out, if the call was right to fail.
    pub fn remedy(
        self,
        failure @ Failure { call, message, .. }: &Failure,
        intent: &Intent,
        old: Option<&Resource>,
        state: &State,
    ) -> Option<Remedy> {
        let write = Write { intent, old, state, guess: None };
        if write.leaves_host_uncovered(&self.cloud.objects()) {
            self.journal.count("refused: an entry's host is not covered");
            return Some(Remedy::CoverHostnames);
        }
        let is_planning = matches!(*call, "Check" | "Diff");
        if message.contains("refused by gcpcerts:refuse") {
            self.journal.count("refused: by the stack's own list");
            return self.consent.config.refuses_harmless_changes().then_some(Remedy::StopRefusing);
        }
        let advised = &failure.advised();
        if !advised.is_empty() {
            // The advice repeats what is allowed already.
            let added = Allow(&advised.0 - &intent.declaration.allowed().0);
            // A verdict in Check or Diff would stop the other resources' writes too.
            (!added.is_empty() && !is_planning && self.confirms(&write, &added)).then_some(())?;
            added.0.iter().for_each(|permit| self.journal.count(permit.defect.event()));
            return Some(Remedy::Allow(added));
        }
        let of_old = old.and_then(|old| {
            let obstacle = self.obstacle_to_replacing(intent, old).filter(|_| !is_planning);
            obstacle.or_else(|| needs_ignored_pair(intent, old).then_some(Remedy::StopIgnoring))
        });
        let of_others = || self.rival(intent, old).or_else(|| self.left_behind(intent, state));
        of_old.or_else(|| of_others().filter(|_| !is_planning))
    }

    /// What keeps `old` from being replaced, if the program calls for that.
    pub(super) fn obstacle_to_replacing(self, intent: &Intent, old: &Resource) -> Option<Remedy> {
        replaces(intent, old).then_some(())?;
        let changed = intent.changes(&old.known, &old.known.seen).fields;
        let keeps = |fields: &[&str]| fields.iter().all(|field| !changed.contains(field));
        // A map whose id is unknown in a preview may turn out to be the same one.
        let stays = keeps(&["project", "location"])
            && (keeps(&["map"]) || intent.meaning.one("map") == Some("unknown"));
        let keeps_name = intent.meaning.one("name").is_some() && keeps(&["name"]);
        let (collides, way_out) = match old.slot.kind() {
            Kind::CertificateMapEntry => {
                (keeps_name || keeps(&["hostname", "matcher"]), Remedy::Detach)
            }
            Kind::DnsAuthorization if keeps(&["domain", "type"]) => (true, Remedy::Withdraw),
            _ => (keeps_name, Remedy::Rename),
        };
        match old.known.policy {
            Policy::Prevent => Some(Remedy::PermitDelete),
            _ if !(stays && collides) => None,
            Policy::Abandon => Some(Remedy::PermitDelete),
            Policy::Delete => self.cloud.is_in_use(&old.stored.id).then_some(way_out),
        }
    }

    /// The way past an old copy that is in the way, and that the provider cannot take back. Only a
    /// current resource keeps the record of such copies.
    fn left_behind(self, intent: &Intent, state: &State) -> Option<Remedy> {
        let slot = intent.declaration.slot;
        let mut copies = state.superseded.iter().filter(|copy| copy.slot == slot);
        let is_in_the_way = |copy: &&Resource| {
            let Some(live) = self.cloud.live(&copy.stored.id) else { return false };
            let shares = |field| live.meaning.one(field) == intent.meaning.one(field);
            let has_host = slot.kind() == Kind::CertificateMapEntry && shares("hostname");
            ["project", "location", "map"].into_iter().all(shares) && (has_host || shares("name"))
        };
        let copy = copies.find(is_in_the_way)?;
        if !state.current.contains_key(&slot) {
            self.journal.count("unseen: that an object in the way is the resource's own");
            return Some(Remedy::Import(copy.stored.id.clone()));
        }
        let has_name =
            intent.meaning.one("name").is_some_and(|name| copy.stored.id.ends_with(name));
        let way_out = if has_name { Remedy::Rename } else { Remedy::Revert };
        // The program asks for something else than the old copy, in the old copy's place.
        (intent.expected(&copy.known) == Op::Replace).then_some(way_out)
    }

    /// The way past another object that has the name, the host or the domain that `intent` needs.
    fn rival(self, intent: &Intent, old: Option<&Resource>) -> Option<Remedy> {
        let (objects, own) = (self.cloud.objects(), old.map(|old| Meaning::of_id(&old.stored.id)));
        objects.iter().find_map(|(id, object)| {
            let (other, is_foreign) =
                (Meaning::of_object(object), self.cloud.foreign().contains_key(id));
            let shares = |fields: &[&str]| {
                let mut fields = fields.iter().chain(&["project", "location", "map"]);
                fields.all(|field| other.one(field) == intent.meaning.one(field))
            };
            match intent.declaration.slot.kind() {
                _ if is_foreign && shares(&["name"]) => Some(Remedy::ImportOrRename),
                Kind::CertificateMapEntry if is_foreign && shares(&["hostname"]) => {
                    Some(Remedy::Detach)
                }
                Kind::DnsAuthorization if Some(id) != own.as_ref() && shares(&["domain"]) => {
                    Some(Remedy::Withdraw)
                }
                _ => None,
            }
        })
    }
}

pub(super) fn replaces(intent: &Intent, old: &Resource) -> bool {
    intent.is_forced
        || intent.may_replace_failed(&old.known, old.is_partial)
        || intent.expected(&old.known) == Op::Replace
}

/// Whether the write has to send a pair of which the engine passes on a stored half.
fn needs_ignored_pair(intent: &Intent, old: &Resource) -> bool {
    let rotates = intent.changes(&old.known, &old.known.seen).fields.contains("selfManaged");
    intent.ignores_pair() && (rotates || old.is_partial || replaces(intent, old))
}
