//! The promise when a proxy moves to another map. The provider never sees that write, but it
//! decides when the entries that the proxy waits for are done.

use super::excuses::{BEGAN_TO_WORK, Change};
use super::handshakes::{Handshake, Watch};
use super::sites::{Entry, FrontEnd, Sites};
use super::{Client, Defects, Handshakes, Meaning, Rule};
use crate::program::HOSTS;
use crate::world::{Objects, Source};

/// A proxy that has just gone from a map, or from a classic certificate, to the map `to`.
struct Move<'a> {
    from: &'a Source,
    to: &'a str,
    earlier: &'a Sites,
    now: &'a Sites,
    watch: &'a Watch,
}

impl Handshakes {
    /// Judges the move that has just been made. `earlier` is the cloud before it.
    pub fn judge_move(&self, earlier: &Objects, from: &Source, to: &str) {
        let (earlier, now) = (&Sites::of(earlier), Sites::of(&self.cloud.objects()));
        let mut watch = self.watch();
        let moved = Move { from, to: &Meaning::of_id(to), earlier, now: &now, watch: &watch };
        self.journal.count(match from {
            Source::Map(_) => "proxy: moves from a map",
            Source::Classic(_) => "proxy: moves from a classic certificate",
            Source::Nothing => "proxy: gets its first map",
        });
        for handshake in moved.handshakes() {
            let Some(before) = &moved.working_entry(handshake, earlier) else { continue };
            match moved.excuse(handshake, before) {
                Some(event) => self.journal.count(event),
                None => self.journal.require(false, Rule::HandshakesKeepWorking, || {
                    let new = handshake.entry(&now).and_then(|entry| entry.sends(handshake.client));
                    format!("a move from {from:?} takes {handshake:?} to {new:?}")
                }),
            }
        }
        watch.latest = now;
    }

    /// Judges a move that an error has advised. It must keep every handshake that has worked since
    /// that command began, whatever the program allows.
    pub fn judge_advised_move(&self, earlier: &Objects, from: &Source, to: &str) {
        self.journal.count("proxy: moves as advised");
        self.accept(&self.cloud.objects());
        let (watch, earlier, to) = (&*self.watch(), &Sites::of(earlier), &Meaning::of_id(to));
        let moved = Move { from, to, earlier, now: &watch.latest, watch };
        for handshake in moved.handshakes() {
            let (Some(first), Some(last)) = (
                moved.working_entry(handshake, &watch.at_start),
                moved.working_entry(handshake, earlier),
            ) else {
                continue;
            };
            let now = moved.now;
            // A rotation of that command was judged by itself, and has changed both maps alike.
            if handshake.entry(now).is_some_and(|it| it.certificate_ids == first.certificate_ids) {
                continue;
            }
            // A delete of that command may have given the host another certificate for a moment.
            let works = [first, last].iter().any(|before| {
                let written = Vec::new();
                let change = Change { handshake, before, written, watch, now, reads_lag: false };
                change.works(handshake, before, &Defects::new())
            });
            self.journal.require(works, Rule::HandshakesKeepWorking, || {
                let new = handshake.entry(now).and_then(|entry| entry.sends(handshake.client));
                format!("following the advice to move the proxy takes {handshake:?} to {new:?}")
            });
        }
    }
}

impl Move<'_> {
    /// Each host and client, with the map that the proxy has now.
    fn handshakes(&self) -> Vec<Handshake<'_>> {
        let (map, front_end) = (self.to, FrontEnd::UpToDate);
        let of_host = |host| Client::ALL.map(|client| Handshake { map, host, client, front_end });
        HOSTS.into_iter().flat_map(of_host).collect()
    }

    /// What the proxy had for this handshake in `sites`, if that worked.
    fn working_entry(&self, handshake: Handshake, sites: &Sites) -> Option<Entry> {
        match self.from {
            Source::Map(map) => Handshake { map, ..handshake }.working_entry(sites).cloned(),
            Source::Classic(certificate) => Some(Entry::alone(certificate)).filter(|entry| {
                entry.sends(handshake.client).is_some_and(|it| it.works_for(handshake.host))
            }),
            Source::Nothing => None,
        }
    }

    fn excuse(&self, handshake: Handshake, before: &Entry) -> Option<&'static str> {
        let Self { watch, now, .. } = *self;
        let after = handshake.entry(now).filter(|after| after.is_meant_for(handshake.host));
        let written = Vec::from_iter(after.map(|after| &after.id));
        let change = Change { handshake, before, written, watch, now, reads_lag: false };
        if change.works(handshake, before, &Defects::new()) {
            return Some("handshake: still works after a move");
        }
        let Some(after) = after else { return Some("unseen: a forgotten host") };
        let as_it_was = watch.at_start.entry(&after.id);
        let at_start = self.working_entry(handshake, &watch.at_start);
        if change.is_allowed() {
            Some("handshake: broken as allowed")
        } else if as_it_was.is_some_and(|old| old.certificate_ids == after.certificate_ids) {
            Some("unseen: a move to an entry that the run did not write")
        } else if self.earlier.0.get(self.to).is_some_and(|map| map.is_attached) {
            Some("unseen: a move to a map that another proxy uses")
        } else if matches!(self.from, Source::Classic(_)) && watch.hidden.classic_certificates {
            Some("unseen: classic certificates whose list is denied")
        } else {
            let is_new =
                at_start.is_none_or(|start| change.works(handshake, &start, &Defects::new()));
            is_new.then_some(BEGAN_TO_WORK)
        }
    }
}
