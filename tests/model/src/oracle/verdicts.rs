//! Confirms a refusal that names a kind of harm. A false one stops a renewal, so it is a fault too.
//!
//! The provider reads the cloud at some moment of the command, and a preview goes by state and by
//! what the run has planned. A refusal is right if any of those views shows the harm.

use super::Defect::{self, HostnameDropped, NotIssued, Untrusted};
use super::sites::{Entry, FrontEnd, Sites};
use super::{Allow, Client, Intent, Meaning, Oracle, Permit, Served};
use crate::engine::{Resource, State};
use crate::program::{HOSTS, Kind, Slot};
use crate::world::{Objects, direct_proxy};

/// A refused write of one resource.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub intent: &'a Intent,
    pub old: Option<&'a Resource>,
    pub state: &'a State,
    /// A new certificate that a preview takes for the entry's, since it does not know their ids.
    pub guess: Option<Slot>,
}

/// One kind of harm, to the clients of one host.
#[derive(Clone, Copy)]
pub struct Harm<'a> {
    pub defect: Defect,
    pub host: &'a str,
    pub roots: &'a [&'a str],
}

impl Oracle<'_> {
    /// Whether the refusal that gives the `advised` list is right. A preview may name the harm of
    /// another new certificate than the entry's, as long as the entry's own does some harm too.
    pub(super) fn confirms(self, write: &Write, advised: &Allow) -> bool {
        let is_unknown = write.intent.meaning.all("certificates").any(|id| id == "unknown");
        let does = |defect| self.does_all(write, &Allow([Permit { defect, host: None }].into()));
        let explains = |slot| self.does_all(&Write { guess: Some(slot), ..*write }, advised);
        self.does_all(write, advised)
            || (is_unknown
                && Defect::ALL.into_iter().any(does)
                && Slot::ALL.into_iter().any(explains))
    }

    /// Whether the write would do each harm that the `advised` list names.
    fn does_all(self, write: &Write, advised: &Allow) -> bool {
        let views = [self.at_start, &self.cloud.objects()];
        let classic = &self.cloud.proxies().classic.clone();
        let is_done = |harm: Harm, objects| match write.intent.declaration.slot.kind() {
            Kind::Certificate => {
                write.harms_by_certificate(harm, objects) || write.harms_a_namesake(harm, objects)
            }
            Kind::CertificateMapEntry => {
                write.harms_by_entry(harm, objects)
                    || write.harms_by_takeover(harm, objects, classic)
            }
            Kind::TrustConfig => harm.defect == Untrusted && write.locks_clients_out(objects),
            _ => false,
        };
        advised.0.iter().all(|permit @ &Permit { defect, .. }| {
            let hosts = HOSTS.into_iter().filter(|host| permit.applies_to(host));
            let mut harms =
                hosts.map(|host| Harm { defect, host, roots: self.consent.config.roots() });
            harms.any(|harm| views.iter().any(|objects| is_done(harm, objects)))
        })
    }
}

impl Write<'_> {
    /// Whether a certificate of the entry lacks its host, as it is or as this run plans it.
    pub(super) fn leaves_host_uncovered(&self, objects: &Objects) -> bool {
        let Some(host) = self.intent.meaning.one("hostname") else { return false };
        self.certificate_lists(objects).iter().flatten().any(|new| !new.covers(host))
    }

    fn harms_by_certificate(&self, harm: Harm, objects: &Objects) -> bool {
        let (new, slot) = (self.intent.certificate(), self.intent.declaration.slot);
        let ignores_scope = self.intent.declaration.ignored().contains(&"scope");
        let sites = Sites::of(objects);
        // Until a successor is issued, the certificates that it replaces serve in its place.
        self.state.all().filter(|copy| copy.slot == slot).chain(self.old).any(|copy| {
            let (id, seen) = (Meaning::of_id(&copy.stored.id), &copy.known.seen);
            let object = objects.get(&id);
            let may_be_held = object.and_then(direct_proxy).is_some()
                || seen.one("location") != Some("global")
                || seen.one("scope").is_some();
            let is_worse = |old: Served| match harm.defect {
                HostnameDropped => may_be_held && old.covers(harm.host) && !new.covers(harm.host),
                NotIssued => may_be_held && old.covers(harm.host) && new.chain.is_empty(),
                defect => {
                    new.is_worse(&old, defect, harm.roots)
                        || (ignores_scope
                            && new.in_scope_of(&old).is_worse(&old, defect, harm.roots))
                }
            };
            // Only a rotation changes what an entry serves. A replacement is judged at the entry.
            let tips = |entry: &Entry| {
                let Some(at) = entry.certificate_ids.iter().position(|used| *used == id) else {
                    return false;
                };
                let mut after = entry.certificates.clone();
                let old = std::mem::replace(&mut after[at], new.clone());
                old.has_names_of(&new) && harm.is_done(entry, &after)
            };
            let live = object.map(|object| Served::of_object(object, objects));
            live.into_iter().chain([Served::of_meaning(seen)]).any(is_worse)
                || sites.attached().flat_map(|(_, map)| &map.entries).any(tips)
        })
    }

    /// Whether a proxy that may hold another certificate would be worse off with this one.
    fn harms_a_namesake(&self, harm: Harm, objects: &Objects) -> bool {
        let (new, wanted) = (self.intent.certificate(), &self.intent.meaning);
        let slot = self.intent.declaration.slot;
        let mut certificates = objects.iter().filter(|(id, _)| id.contains("/certificates/"));
        certificates.any(|(id, object)| {
            let other = Meaning::of_object(object);
            let is_beside =
                ["project", "location", "scope"].iter().all(|it| other.one(it) == wanted.one(it));
            let may_be_held = direct_proxy(object).is_some()
                || other.one("location") != Some("global")
                || other.one("scope").is_some();
            let old = Served::of_object(object, objects);
            // A copy that has left the state looks like one that a forced replacement has left behind.
            let may_be_replaced =
                slot.has_generated(id) && (self.old.is_some() || old.shares_a_host_with(&new));
            let is_taken = may_be_replaced || new.covers(harm.host);
            let new = [new.clone().before_issuance().unwrap_or(new.clone())];
            is_beside && may_be_held && is_taken && harm.is_done(&Entry::alone(&old), &new)
        })
    }

    /// Whether the clients of another load balancer would suffer if it took the entry's map, which no
    /// proxy uses yet.
    fn harms_by_takeover(&self, harm: Harm, objects: &Objects, classic: &[Served]) -> bool {
        let (meaning, sites) = (&self.intent.meaning, Sites::of(objects));
        if meaning.one("map").and_then(|id| sites.0.get(id)).is_some_and(|map| map.is_attached) {
            return false;
        }
        let in_maps = sites.attached().flat_map(|(_, map)| {
            FrontEnd::ALL.into_iter().filter_map(|front_end| map.entry_for(harm.host, front_end))
        });
        let today = Vec::from_iter(in_maps.cloned().chain(classic.iter().map(Entry::alone)));
        self.certificate_lists(objects).into_iter().any(|certificates| {
            let hostname = meaning.one("hostname").map(String::from);
            let new = Entry { hostname, certificates, ..Entry::default() };
            new.is_meant_for(harm.host)
                && today.iter().any(|old| harm.is_done(old, &new.certificates))
        })
    }

    fn harms_by_entry(&self, harm: Harm, objects: &Objects) -> bool {
        let (meaning, sites) = (&self.intent.meaning, Sites::of(objects));
        let map = meaning.one("map").and_then(|id| sites.0.get(id));
        let Some(map) = map.filter(|map| map.is_attached) else { return false };
        let hostname = meaning.one("hostname").map(String::from);
        let mut after = map.clone();
        after.entries.retain(|entry| entry.hostname != hostname);
        after.entries.push(Entry { hostname: hostname.clone(), ..Entry::default() });
        let lists = self.certificate_lists(objects);
        let stored = self.old.map(|old| Entry::as_stored(&old.known.seen, objects));
        FrontEnd::ALL.into_iter().any(|front_end| {
            let taker = after.entry_for(harm.host, front_end);
            let stored = stored.iter().filter(|stored| stored.hostname == hostname);
            let mut befores = map.entry_for(harm.host, front_end).into_iter().chain(stored);
            taker.is_some_and(|taker| taker.hostname == hostname)
                && befores.any(|before| lists.iter().any(|new| harm.is_done(before, new)))
        })
    }

    /// The entry's new certificates, in each mixture of how they are and how the run plans them.
    fn certificate_lists(&self, objects: &Objects) -> Vec<Vec<Served>> {
        let references = self.intent.declaration.references().into_iter().map(|(_, to)| to);
        let slots = self.guess.map_or_else(|| Vec::from_iter(references), |guess| vec![guess]);
        let mut lists = vec![Vec::new()];
        for slot in slots.into_iter().filter(|slot| slot.kind() == Kind::Certificate) {
            let Some(resource) = self.state.current.get(&slot) else { continue };
            let live = objects.get(&Meaning::of_id(&resource.stored.id));
            let live = live.map(|object| Served::of_object(object, objects));
            let planned = resource.known.planned.clone();
            let unissued = planned.clone().and_then(Served::before_issuance);
            let forms = live.into_iter().chain(planned).chain(unissued);
            let extend = |form: Served| {
                lists.iter().map(move |list| [&list[..], std::slice::from_ref(&form)].concat())
            };
            lists = forms.flat_map(extend).collect();
        }
        lists
    }
}

impl Harm<'_> {
    /// Whether some client suffers it when the certificates `after` take over from `before`.
    pub fn is_done(self, before: &Entry, after: &[Served]) -> bool {
        let awaited = || after.iter().filter(|new| !new.is_issued);
        Client::ALL.into_iter().any(|client| {
            let mut olds = client.may_get(&before.certificates);
            olds.retain(|old| old.covers(self.host));
            let news = client.may_get(after);
            let in_time = || news.iter().copied().chain(awaited());
            let is_unserved = news.is_empty()
                && (Client::Modern.gets(after).is_none() || before.has_both_key_types());
            olds.iter().any(|old| match self.defect {
                // Until a private CA has issued a certificate, its root is not known.
                NotIssued => awaited().any(|new| is_unserved || !new.is_public),
                HostnameDropped => is_unserved || in_time().any(|new| !new.covers(self.host)),
                defect => in_time().any(|new| new.is_worse(old, defect, self.roots)),
            })
        })
    }
}
