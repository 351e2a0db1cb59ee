//! The promise: no `up` turns a handshake that works into one that fails, unless the program
//! removes that host or allows the change. It is judged each time that a write takes effect.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::excuses::Change;
use super::sites::{Entry, FrontEnd, Sites};
use super::{Client, Consent, Journal, Rule};
use crate::program::{HOSTS, Slot};
use crate::world::{Cloud, Objects};

/// Connects to every proxy, in thought, whenever it is told to look.
pub struct Handshakes {
    pub(super) cloud: Arc<Cloud>,
    pub(super) journal: Arc<Journal>,
    watch: Mutex<Watch>,
}

/// What the engine keeps from the provider during one command.
#[derive(Clone, Default)]
pub struct Hidden {
    /// The declared resources that the process which gets the deletes is not shown.
    pub from_deletes: BTreeSet<Slot>,
    /// Whether the certificate that a proxy holds is replaced, or has been, with no sign of that.
    pub replaces_unseen: bool,
    /// Whether the provider has been denied their list.
    pub classic_certificates: bool,
}

#[derive(Default)]
pub(super) struct Watch {
    pub at_start: Sites,
    pub latest: Sites,
    pub consent: Consent,
    pub hidden: Hidden,
    /// Objects with a write that was judged before something else changed, and has yet to end.
    pub overtaken: BTreeSet<String>,
    /// The entries whose Delete has been called in this command.
    pub deletes: BTreeSet<String>,
    /// Those among them that their resource has taken back.
    pub taken_back: BTreeSet<String>,
}

/// One client asking one map for one host.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handshake<'a> {
    pub map: &'a str,
    pub host: &'a str,
    pub client: Client,
    pub front_end: FrontEnd,
}

impl Handshakes {
    pub fn new(cloud: Arc<Cloud>, journal: Arc<Journal>) -> Self {
        Self { cloud, journal, watch: Mutex::default() }
    }

    /// Starts on a command that may write.
    pub fn begin(&self, consent: Consent, hidden: Hidden, objects: &Objects) {
        self.accept(objects);
        let mut watch = self.watch();
        (watch.consent, watch.hidden, watch.at_start) = (consent, hidden, watch.latest.clone());
        (watch.deletes, watch.taken_back) = Default::default();
    }

    pub fn note_delete(&self, entry: &str, is_taken_back: bool) {
        self.watch().deletes.insert(entry.into());
        self.watch().taken_back.extend(is_taken_back.then(|| entry.into()));
    }

    pub fn hide_classic_certificates(&self) {
        self.watch().hidden.classic_certificates = true;
    }

    /// Takes what is served now as given, since the provider did not bring it about.
    pub fn accept(&self, objects: &Objects) {
        let mut watch = self.watch();
        watch.latest = Sites::of(objects);
        watch.overtaken = self.cloud.busy();
    }

    /// Judges what has changed since the last look.
    pub fn look(&self) {
        let mut watch = self.watch();
        if watch.latest.attached().next().is_none() {
            return;
        }
        let now = Sites::of(&self.cloud.objects());
        let serving = now.0.iter().filter(|(_, map)| map.serves(FrontEnd::Lagging));
        for (map, _) in serving.filter(|(id, map)| watch.latest.0.get(*id) != Some(map)) {
            for host in HOSTS {
                for client in Client::ALL {
                    for front_end in FrontEnd::ALL {
                        self.judge(Handshake { map, host, client, front_end }, &watch, &now);
                    }
                }
            }
        }
        watch.latest = now;
    }

    fn judge(&self, handshake: Handshake, watch: &Watch, now: &Sites) {
        let Some(before) = handshake.working_entry(&watch.latest) else { return };
        let after = handshake.entry(now);
        let written = written(before, after, &watch.latest, now);
        // An entry that was `PENDING` at the last look has taken over by itself since then.
        let arriving =
            Handshake { front_end: FrontEnd::UpToDate, ..handshake }.entry(&watch.latest);
        let has_arrived = arriving.zip(after).is_some_and(|(arriving, after)| {
            arriving.id != before.id
                && arriving.id == after.id
                && arriving.certificates == after.certificates
        });
        if written.is_empty() || has_arrived {
            return;
        }
        let reads_lag = self.cloud.setup.reads_lag;
        let change = Change { handshake, before, written, watch, now, reads_lag };
        match change.excuse() {
            Some(event) => self.journal.count(event),
            None => self.journal.require(false, Rule::HandshakesKeepWorking, || {
                let [old, new] = [Some(before), after].map(|entry| entry?.sends(handshake.client));
                format!(
                    "a write of {:?} takes {handshake:?} from {old:?} to {new:?}",
                    change.written
                )
            }),
        }
    }

    pub(super) fn watch(&self) -> MutexGuard<'_, Watch> {
        self.watch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handshake<'_> {
    pub fn entry(self, sites: &Sites) -> Option<&Entry> {
        sites
            .0
            .get(self.map)
            .filter(|map| map.serves(self.front_end))?
            .entry_for(self.host, self.front_end)
    }

    pub fn working_entry(self, sites: &Sites) -> Option<&Entry> {
        let entry = self.entry(sites)?;
        entry.sends(self.client)?.works_for(self.host).then_some(entry)
    }
}

/// The objects whose writes lie between a host's two entries. Neither an issuance nor the end of
/// `PENDING` is a write.
fn written<'a>(
    before: &'a Entry,
    after: Option<&'a Entry>,
    latest: &Sites,
    now: &Sites,
) -> Vec<&'a String> {
    let Some(after) = after.filter(|_| now.entry(&before.id).is_some()) else {
        return vec![&before.id];
    };
    if after.id != before.id {
        return Vec::from_iter(latest.entry(&after.id).is_none().then_some(&after.id));
    }
    // A rotation may take effect in the same instant as a write of the entry.
    let repointed = (after.certificate_ids != before.certificate_ids).then_some(&after.id);
    let olds = || before.certificate_ids.iter().zip(&before.certificates);
    let news = after.certificate_ids.iter().zip(&after.certificates);
    let rotated =
        news.filter(|(id, new)| olds().any(|(it, old)| it == *id && old.chain != new.chain));
    repointed.into_iter().chain(rotated.map(|(id, _)| id)).collect()
}
