//! The failures that are right: the oracle confirms the reason, and names the way out.

use super::verdicts::Change;
use super::{Defect, Intent, Meaning, Op, Oracle, Served};
use crate::engine::{Resource, State};
use crate::pki::PKI;
use crate::program::{Kind, Policy};

/// What the provider says when the engine's copy of an ignored half cannot be written.
const IGNORED_HALF: [&str; 6] = [
    "take it out of ignoreChanges for this `up`",
    "is required to create, replace or rotate",
    "is required. Set it to the PEM chain",
    "is the fingerprint of a key",
    "does not match the certificate",
    "are both set",
];

/// What a user does about a refusal that is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The ignored half of a pair is needed for a write.
    StopIgnoring,
    /// The replacement needs the id of an object that is in use.
    Rename,
    /// An authorization's domain and type are held by an object of ours that is still needed.
    Withdraw,
    /// Someone else has the name.
    ImportOrRename,
    /// A certificate does not cover an entry's host name.
    CoverHostnames,
    /// The change does harm of these kinds, as a mask of [`Defect::bit`], and the user allows it.
    Allow(u8),
    /// The deletion policy is in the way.
    PermitDelete,
    /// A proxy, or an object that is not ours, holds on to the old object or to its host name.
    Detach,
}

impl Oracle<'_> {
    /// The way out, if `call` was right to fail with `message`.
    pub fn remedy(
        self,
        call: &str,
        message: &str,
        intent: &Intent,
        old: Option<&Resource>,
        state: &State,
    ) -> Option<Remedy> {
        let is_planning = matches!(call, "Check" | "Diff");
        let is_entry = intent.declaration.slot.kind() == Kind::CertificateMapEntry;
        let is_taken = || self.cloud.foreign().keys().any(|id| message.contains(tail(id)));
        if !is_planning && message.contains("pulumi import") && is_taken() {
            return Some(Remedy::ImportOrRename);
        }
        if is_entry && message.contains("does not cover") && self.is_uncovered(intent, state) {
            return Some(Remedy::CoverHostnames);
        }
        if is_entry && call == "Create" && self.is_host_taken(&intent.meaning) {
            return Some(Remedy::Detach);
        }

        let holder = message.split_once(" has the same domain and type");
        let holder = holder.and_then(|(before, _)| self.cloud.live(before.lines().last()?));
        if !is_planning
            && holder.is_some_and(|it| it.meaning.one("domain") == intent.meaning.one("domain"))
        {
            return Some(Remedy::Withdraw);
        }

        let old = old?;
        let kinds = &Defect::advised_in(message) - &intent.declaration.allowed();
        if !kinds.is_empty() {
            let is_right = self.confirms(&Change { intent, old, state }, &kinds);
            kinds.iter().filter(|_| is_right).for_each(|kind| self.journal.count(kind.event()));
            return is_right.then(|| Remedy::Allow(kinds.iter().map(|kind| kind.bit()).sum()));
        }

        let changes = intent.changes(&old.known, &old.known.seen);
        let replaces = intent.is_forced
            || intent.may_replace_failed(&old.known, old.is_partial)
            || intent.expected(&old.known) == Op::Replace;
        let needs_pair = match call {
            "Update" => old.is_partial,
            _ => is_planning && (replaces || changes.fields.contains("selfManaged")),
        };
        let keeps_id = intent.meaning.one("name").is_some()
            && ["name", "project", "location"].iter().all(|field| !changes.fields.contains(field));
        let collides = call == "Diff" && replaces && (keeps_id || is_entry);
        let is_in_use = || self.cloud.is_in_use(&old.stored.id);
        let keeps_domain = intent.declaration.slot.kind() == Kind::DnsAuthorization
            && ["domain", "type"].iter().all(|field| !changes.fields.contains(field));
        let is_held = message.contains("domain and type stay the same") && is_in_use();
        let is_kept = match old.known.policy {
            Policy::Delete => false,
            Policy::Prevent => is_planning && replaces,
            Policy::Abandon => collides,
        };
        if is_kept && message.contains("deletionPolicy is") {
            Some(Remedy::PermitDelete)
        } else if call == "Diff" && replaces && keeps_domain && is_held {
            Some(Remedy::Withdraw)
        } else if collides && message.contains("in use by") && is_in_use() {
            Some(if is_entry { Remedy::Detach } else { Remedy::Rename })
        } else {
            let is_about_pair = IGNORED_HALF.iter().any(|cause| message.contains(cause));
            (is_about_pair && intent.ignores_pair() && needs_pair).then_some(Remedy::StopIgnoring)
        }
    }

    /// Whether a certificate of the entry lacks its host, as it is or as this run plans it.
    fn is_uncovered(self, intent: &Intent, state: &State) -> bool {
        let Some(host) = intent.meaning.one("hostname") else { return false };
        let objects = self.cloud.objects();
        let references = intent.declaration.references().into_iter();
        references.filter(|(field, _)| *field == "certificates").any(|(_, slot)| {
            let stored = &state.current[&slot].stored;
            let Some(live) = objects.get(&Meaning::of_id(&stored.id)) else { return false };
            let live = Served::of_object(live, &objects);
            let chain = PKI.names_within(&stored.inputs["selfManaged"].to_string());
            !live.covers(host) || !live.with_chain(chain).covers(host)
        })
    }

    /// Whether an entry that is not ours has the host of `entry` in its map.
    fn is_host_taken(self, entry: &Meaning) -> bool {
        let (objects, foreign) = (self.cloud.objects(), self.cloud.foreign());
        let mut theirs = foreign.keys().filter_map(|id| objects.get(id)).map(Meaning::of_object);
        theirs.any(|it| ["map", "hostname"].iter().all(|field| it.one(field) == entry.one(field)))
    }
}

/// An id from its location on, which is the same however the project is spelled.
fn tail(id: &str) -> &str {
    id.splitn(3, '/').last().unwrap_or(id)
}
