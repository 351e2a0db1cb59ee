//! Judges each call about one resource, and keeps what is [`Known`] of it up to date.

use super::plans::ignores;
use super::{Intent, Journal, Known, Meaning, Op, Rule};
use crate::engine::Resource;
use crate::pki::NARROW;
use crate::program::Kind;
use crate::world::{Cloud, Live, SERVER_LABEL};

#[derive(Clone, Copy)]
pub struct Oracle<'a> {
    pub journal: &'a Journal,
    pub cloud: &'a Cloud,
}

/// What a user does about a refusal that is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The ignored half of a pair is needed for a write.
    StopIgnoring,
    /// The replacement needs the id of an object that is in use.
    Rename,
    /// Someone else has the name.
    ImportOrRename,
    /// A certificate does not cover an entry's host name.
    CoverHostnames,
}

impl Oracle<'_> {
    /// Judges the step that the engine chose for `old`.
    pub fn planned(self, intent: &Intent, old: &Resource, op: Op) {
        let floor = if old.is_partial { Op::Update } else { Op::Same };
        let expected = intent.expected(&old.known);
        let detail = || {
            let changes = intent.changes(&old.known, &old.known.seen);
            format!(
                "the plan for {:?} is {op:?}, and should be {expected:?}: {changes:?}",
                old.slot
            )
        };
        self.journal.require(op >= expected, Rule::NoChangeIsMissed, detail);
        self.journal.require(op <= expected.max(floor), Rule::RespellingIsNoChange, detail);
    }

    /// Judges a request to delete `old` before its successor exists.
    pub fn deletes_first(self, old: &Resource) {
        let id = &old.stored.id;
        let is_free = self.cloud.live(id).is_none() || !self.cloud.is_in_use(id);
        self.journal.require(is_free, Rule::EntriesKeepTheirCertificates, || {
            format!("{id} is in use, and is to be deleted before its replacement")
        });
    }

    /// Whether traffic depends on `old`, or on a predecessor that it has yet to relieve.
    pub fn is_serving(self, old: &Resource) -> bool {
        let serves = |live: Live| match live.meaning.one("selfManaged") {
            Some(_) => self.cloud.is_in_use(&old.stored.id),
            None => live.is_active,
        };
        old.slot.kind() == Kind::Certificate
            && (old.known.owes_issuance || self.cloud.live(&old.stored.id).is_some_and(serves))
    }

    /// Judges a Create or an Update that left `new` in state, and records what it saw.
    ///
    /// `new.known` is that of the resource before the call, and `before` its object then.
    pub fn written(self, intent: &Intent, new: &mut Resource, before: Option<&Live>) {
        let (id, known) = (&new.stored.id, &mut new.known);
        let live = self.cloud.live(id);
        let wait = intent.declaration.wait_for_active();
        known.owes_issuance &= intent.declaration.can_wait() && wait != Some(false);
        if !new.is_partial {
            let is_issued = live.as_ref().is_some_and(|live| live.is_active);
            let is_due = known.owes_issuance || wait == Some(true);
            self.journal.require(is_issued || !is_due, Rule::EntriesKeepTheirCertificates, || {
                format!("{id} is reported ready, and is not ACTIVE")
            });
            known.owes_issuance = false;
            self.journal.require(live.is_some(), Rule::WritesDoWhatWasPlanned, || {
                format!("{id} is reported written, and we have no such object")
            });
        }
        if let Some(live) = live.as_ref().filter(|_| !new.is_partial) {
            self.made_changes(intent, known, before, live);
        }
        known.is_stillborn =
            live.is_none() && (known.is_stillborn || known.seen == Meaning::default());
        known.seen_failed = live.as_ref().is_some_and(|live| live.has_failed);
        known.seen = live.map_or_else(|| intent.meaning.clone().placed_at(id), |live| live.meaning);
    }

    /// Judges a refresh of `old` into `new`, which the reversed Diff called changed or not.
    pub fn refreshed(self, old: &Resource, new: Option<&mut Resource>, is_changed: bool) {
        let (id, live) = (&old.stored.id, self.cloud.live(&old.stored.id));
        let is_clean = new.as_ref().is_none_or(|new| !new.is_partial);
        let is_relieved = !old.known.owes_issuance || live.as_ref().is_some_and(|it| it.is_active);
        self.journal.require(is_relieved || !is_clean, Rule::EntriesKeepTheirCertificates, || {
            format!("a refresh ends the wait for {id}, which is not ACTIVE")
        });
        if !is_relieved {
            self.journal.count("refresh: a wait goes on");
        }
        let Some(new) = new else { return };
        self.journal.require(live.is_some() || !is_clean, Rule::NoChangeIsMissed, || {
            format!("a refresh keeps {id}, which is gone")
        });
        let Some(live) = live else { return };
        if old.known.is_in_step && !old.is_partial {
            let mut drift = old.known.seen.differences(&live.meaning);
            drift.retain(|field| !ignores(old.ignored, field));
            self.journal.require(is_changed || drift.is_empty(), Rule::NoChangeIsMissed, || {
                format!("a refresh of {id} misses the drift in {drift:?}")
            });
            let has_drifted = old.known.seen != live.meaning;
            self.journal.require(has_drifted || !is_changed, Rule::RespellingIsNoChange, || {
                format!("a refresh of {id} shows a change, and nothing has drifted")
            });
        }
        let known = &mut new.known;
        (known.seen, known.seen_failed, known.is_in_step) = (live.meaning, live.has_failed, true);
        known.owes_issuance &= !is_clean;
    }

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
        if !is_planning && served.any(|live| is_narrow(&live.meaning)) {
            return Some(Remedy::CoverHostnames);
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
        if collides && message.contains("in use by") && is_in_use() {
            Some(Remedy::Rename)
        } else if message.contains("hostname-dropped") && is_narrow(&intent.meaning) && is_in_use()
        {
            Some(Remedy::CoverHostnames)
        } else {
            (intent.ignores_pair() && needs_pair).then_some(Remedy::StopIgnoring)
        }
    }

    fn made_changes(self, intent: &Intent, known: &Known, before: Option<&Live>, live: &Live) {
        let mut left = intent.changes(known, &live.meaning);
        left.fields.remove("tags");
        left.labels.remove(SERVER_LABEL);
        if let Some(before) = before.filter(|before| before.born == live.born) {
            let planned = intent.changes(known, &known.seen);
            left.fields.retain(|field| planned.fields.contains(field));
            left.labels.retain(|key| planned.labels.contains(key));

            let due = intent.changes(known, &before.meaning).fields;
            let touched = &before.meaning.differences(&live.meaning) - &due;
            self.journal.require(touched.is_empty(), Rule::WritesDoWhatWasPlanned, || {
                format!("an update wrote {touched:?}, which the program does not ask for")
            });
            for (key, value) in &before.meaning.labels {
                let is_kept = live.meaning.labels.get(key) == Some(value);
                let may_go = intent.manages_label(key, known);
                self.journal.require(is_kept || may_go, Rule::NothingForeignIsTouched, || {
                    format!("an update changed the label {key}, which is not its own")
                });
            }
        }
        self.journal.require(left.is_empty(), Rule::WritesDoWhatWasPlanned, || {
            format!("a write of {:?} succeeded without {left:?}", intent.declaration.slot)
        });
    }
}

/// An id from its location on, which is the same however the project is spelled.
fn tail(id: &str) -> &str {
    id.splitn(3, '/').last().unwrap_or(id)
}
