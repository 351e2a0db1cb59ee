//! The promise: no write turns a handshake that works into one that fails, unless the program
//! removes that host or allows the change. It is judged each time that a write takes effect.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::sites::{Entry, Sites};
use super::{Client, Defect, Defects, Journal, Rule, Served};
use crate::engine::State;
use crate::program::{HOSTNAMES, Program, Slot};
use crate::world::{Cloud, Objects};

/// Clients also ask for these, which only a wildcard or `PRIMARY` entry can serve.
const OTHER_HOSTS: [&str; 2] = ["other.example.com", "example.net"];

/// Connects to every attached map, in thought, whenever it is told to look.
pub struct Handshakes {
    cloud: Arc<Cloud>,
    journal: Arc<Journal>,
    watch: Mutex<Watch>,
}

#[derive(Default)]
struct Watch {
    at_start: Sites,
    latest: Sites,
    consent: Consent,
    /// Objects with a write that was judged before something else changed, and has yet to end.
    overtaken: BTreeSet<String>,
}

/// What the program of the latest command asks for and allows.
#[derive(Default)]
pub struct Consent {
    /// The host name of each entry that it declares; `None` for `PRIMARY`.
    hostnames: BTreeSet<Option<String>>,
    allowed: BTreeMap<Slot, Defects>,
    /// A delete is sent the stored inputs, so their `allow` counts for it.
    allowed_in_state: BTreeMap<Slot, Defects>,
    roots: &'static [&'static str],
}

/// One client asking one map for one host.
struct Handshake<'a> {
    map: &'a str,
    host: &'a str,
    client: Client,
}

impl Consent {
    pub fn of(program: &Program, state: &State) -> Self {
        let mut consent = Self { roots: program.config.roots(), ..Self::default() };
        for slot in program.slots() {
            let declaration = program.declaration(slot);
            let mut allowed = declaration.allowed();
            let mut used = declaration.references().into_iter();
            if used.any(|(_, to)| program.declaration(to).wait_for_active() == Some(false)) {
                allowed.insert(Defect::NotIssued);
            }
            consent.allowed.insert(slot, allowed);
            consent.hostnames.extend(declaration.host().map(|host| host.map(String::from)));
        }
        for resource in state.all() {
            let allowed = consent.allowed_in_state.entry(resource.slot).or_default();
            allowed.extend(&resource.known.allowed);
        }
        consent
    }

    /// What is allowed for the resource that has the object `id`.
    pub fn allows(&self, id: &str) -> Defects {
        Slot::of_id(id).and_then(|slot| self.allowed.get(&slot)).cloned().unwrap_or_default()
    }

    /// Whether the program declares `entry`, and means it to serve `host`.
    fn keeps(&self, host: &str, entry: &Entry) -> bool {
        let names_host = entry.certificates.iter().any(|(_, it)| it.covers(host));
        self.hostnames.contains(&entry.hostname) && (entry.hostname.is_some() || names_host)
    }

    fn allows_delete(&self, id: &str) -> bool {
        let stored = Slot::of_id(id).and_then(|slot| self.allowed_in_state.get(&slot));
        stored.into_iter().chain([&self.allows(id)]).any(|it| it.contains(&Defect::HostnameDropped))
    }
}

impl Handshakes {
    pub fn new(cloud: Arc<Cloud>, journal: Arc<Journal>) -> Self {
        Self { cloud, journal, watch: Mutex::default() }
    }

    /// Starts on a command that may write.
    pub fn begin(&self, consent: Consent, objects: &Objects) {
        self.accept(objects);
        let mut watch = self.watch();
        (watch.consent, watch.at_start) = (consent, watch.latest.clone());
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
        if watch.latest.0.is_empty() {
            return;
        }
        let now = Sites::of(&self.cloud.objects());
        if now == watch.latest {
            return;
        }
        for map in watch.latest.0.keys() {
            for host in HOSTNAMES.iter().chain(&OTHER_HOSTS) {
                for client in Client::ALL {
                    self.judge(Handshake { map, host, client }, &watch, &now);
                }
            }
        }
        watch.latest = now;
    }

    fn judge(&self, handshake: Handshake, watch: &Watch, now: &Sites) {
        let Handshake { map, host, client } = handshake;
        let Some(before) = watch.latest.entry_for(map, host) else { return };
        let Some(old) = before.sends(client).filter(|old| old.works_for(host)) else { return };
        let after = now.entry_for(map, host);
        let written = written(before, after, now);
        if written.is_empty() || written.iter().any(|id| watch.overtaken.contains(*id)) {
            return;
        }
        let new = after.and_then(|entry| entry.sends(client));
        // Giving up RSA is a choice of key type, which no rule forbids.
        if new.is_none() && after.is_some_and(|entry| entry.sends(Client::Modern).is_some()) {
            return;
        }
        let defects = |new: Option<&Served>, allowed: &Defects| {
            let Some(new) = new else { return &Defects::from([Defect::NotIssued]) - allowed };
            let is_primary = after.is_some_and(|entry| entry.hostname.is_none());
            let is_dropped = !(new.covers(host) || (is_primary && new.keeps_a_name_of(old)));
            let dropped = Defects::from_iter(is_dropped.then_some(Defect::HostnameDropped));
            &new.unexcused(old, watch.consent.roots, allowed) | &(&dropped - allowed)
        };
        if defects(new, &Defects::new()).is_empty() {
            return self.journal.count("handshake: still works after a write");
        }

        // A rotation is judged without reading the certificate's entries. So nothing stops one that
        // makes Google prefer another of an entry's certificates, which was unfit all along.
        let earlier = after.zip(new).and_then(|(after, new)| before.before_rotation(after, new));
        let is_unfit =
            |it| !Served::works_for(it, host) || !defects(Some(it), &Defects::new()).is_empty();
        if earlier.is_some_and(is_unfit) {
            return self.journal.count("handshake: lost to an unfit certificate in the same entry");
        }

        let is_new = match watch.at_start.entry(&before.id) {
            // Google may issue a certificate between the provider's last read and its write.
            Some(start) => start.awaits(before, old),
            // An entry is visible while it is being created, and vanishes if that fails.
            None => now.entry(&before.id).is_none(),
        };
        if is_new {
            return self.journal.count("handshake: began to work during the command");
        }

        let consent = &watch.consent;
        let (event, is_excused) = match after {
            Some(after) if now.entry(&before.id).is_none() && consent.keeps(host, after) => (
                "handshake: handed to a wider entry, as allowed",
                consent.allows_delete(&before.id)
                    || consent.allows(&after.id).contains(&Defect::HostnameDropped),
            ),
            _ if now.entry(&before.id).is_none() => (
                "handshake: its host is removed",
                !consent.hostnames.contains(&before.hostname) || consent.allows_delete(&before.id),
            ),
            Some(after) if after.id != before.id => (
                "handshake: hidden by a new entry, with a warning",
                watch.at_start.entry(&before.id) != Some(before) || self.was_warned_of(&after.id),
            ),
            _ => (
                "handshake: broken as allowed",
                defects(new, &written.iter().flat_map(|id| consent.allows(id)).collect())
                    .is_empty(),
            ),
        };
        self.journal.count(event);
        self.journal.require(is_excused, Rule::HandshakesKeepWorking, || {
            format!("a write of {written:?} takes {host} from {old:?} to {new:?}, for {client:?}")
        });
    }

    fn was_warned_of(&self, id: &str) -> bool {
        Slot::of_id(id).is_some_and(|slot| self.journal.record().warned.contains(&slot.urn()))
    }

    fn watch(&self) -> MutexGuard<'_, Watch> {
        self.watch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The objects whose writes lie between a host's two entries. An issuance is no write.
fn written<'a>(before: &'a Entry, after: Option<&'a Entry>, now: &Sites) -> Vec<&'a String> {
    let Some(after) = after.filter(|_| now.entry(&before.id).is_some()) else {
        return vec![&before.id];
    };
    if !before.has_same_members(after) {
        return vec![&after.id];
    }
    let pairs = before.certificates.iter().zip(&after.certificates);
    pairs.filter(|((_, old), (_, new))| old.chain != new.chain).map(|((id, _), _)| id).collect()
}
