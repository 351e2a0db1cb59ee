//! The failures that are right: the oracle confirms the reason, and names the way out.

use super::{Intent, Meaning, Op, Oracle};
use crate::engine::Resource;
use crate::pki::NARROW;
use crate::program::Kind;

/// What the provider says when the engine's copy of an ignored half cannot be written.
const IGNORED_HALF: [&str; 5] = [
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
}

impl Oracle<'_> {
    /// The way out, if `call` was right to fail with `message`.
    pub fn remedy(
        self,
        call: &str,
        message: &str,
        intent: &Intent,
        old: Option<&Resource>,
    ) -> Option<Remedy> {
        let is_planning = matches!(call, "Check" | "Diff");
        let is_entry = intent.declaration.slot.kind() == Kind::CertificateMapEntry;
        let is_narrow = |meaning: &Meaning| meaning.all("selfManaged").any(|name| name == NARROW);
        let is_taken = || self.cloud.foreign().keys().any(|id| message.contains(tail(id)));
        if !is_planning && message.contains("pulumi import") && is_taken() {
            return Some(Remedy::ImportOrRename);
        }
        let mut served = intent.meaning.all("certificates").filter_map(|id| self.cloud.live(id));
        let is_uncovered = message.contains("does not cover");
        if is_uncovered && served.any(|live| is_narrow(&live.meaning)) {
            return Some(Remedy::CoverHostnames);
        }

        let holder = message.split_once(" has the same domain and type");
        let holder = holder.and_then(|(before, _)| self.cloud.live(before.lines().last()?));
        if !is_planning
            && holder.is_some_and(|it| it.meaning.one("domain") == intent.meaning.one("domain"))
        {
            return Some(Remedy::Withdraw);
        }

        let old = old?;
        let changes = intent.changes(&old.known, &old.known.seen);
        let replaces = intent.expected(&old.known) == Op::Replace;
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
        if call == "Diff" && replaces && keeps_domain && is_held {
            Some(Remedy::Withdraw)
        } else if collides && message.contains("in use by") && is_in_use() {
            Some(Remedy::Rename)
        } else if message.contains("hostname-dropped") && is_narrow(&intent.meaning) && is_in_use()
        {
            Some(Remedy::CoverHostnames)
        } else {
            let is_about_pair = IGNORED_HALF.iter().any(|cause| message.contains(cause));
            (is_about_pair && intent.ignores_pair() && needs_pair).then_some(Remedy::StopIgnoring)
        }
    }
}

/// An id from its location on, which is the same however the project is spelled.
fn tail(id: &str) -> &str {
    id.splitn(3, '/').last().unwrap_or(id)
}
