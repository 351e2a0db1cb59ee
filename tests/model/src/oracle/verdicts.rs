//! Confirms a refusal that names a kind of harm. A false one stops a renewal, so it is a fault too.

use super::{Client, Defect, Defects, Intent, Meaning, Oracle, Served};
use crate::engine::{Resource, State};
use crate::pki::PKI;
use crate::program::Kind;
use crate::world::Objects;

/// A refused change of one resource.
pub struct Change<'a> {
    pub intent: &'a Intent,
    pub old: &'a Resource,
    pub state: &'a State,
}

impl Oracle<'_> {
    /// Whether the change would do the harm of each of the `kinds`.
    pub(super) fn confirms(self, change: &Change, kinds: &Defects) -> bool {
        let objects = self.cloud.objects();
        kinds.iter().all(|&kind| match change.old.slot.kind() {
            Kind::Certificate => change.harms_certificate(kind, &objects),
            Kind::CertificateMapEntry => change.harms_entry(kind, &objects),
            _ => false,
        })
    }
}

impl Change<'_> {
    /// A plan is judged against what state has seen, and a write against what is live.
    fn harms_certificate(&self, kind: Defect, objects: &Objects) -> bool {
        let new = Served::of_meaning(&self.intent.meaning);
        let new = new.with_chain(PKI.names_within(&self.intent.pair.to_string()));
        let ignores_scope = self.intent.declaration.ignored().contains(&"scope");
        // Until a successor is issued, the certificates that it replaces serve in its place.
        let copies = self.state.all().filter(|it| it.slot == self.old.slot);
        copies.chain([self.old]).any(|old| {
            let id = Meaning::of_id(&old.stored.id);
            let live = objects.get(&id).map(Meaning::of_object);
            live.iter().chain([&old.known.seen]).map(Served::of_meaning).any(|old| match kind {
                Defect::HostnameDropped => drops_host(&id, &old, &new, objects),
                _ if ignores_scope && new.in_scope_of(&old).is_worse(&old, kind, self.roots()) => {
                    true
                }
                _ => new.is_worse(&old, kind, self.roots()),
            })
        })
    }

    /// The entry is judged as it is and as state has seen it, and its new certificates as they are
    /// and as this run plans them to be.
    fn harms_entry(&self, kind: Defect, objects: &Objects) -> bool {
        let seen = &self.old.known.seen;
        let map = seen.one("map").and_then(|id| objects.get(id));
        if map.is_none_or(|map| map.get("gclbTargets").is_none()) {
            return false;
        }
        let served = |entry: &Meaning| {
            let found = entry.all("certificates").filter_map(|id| objects.get(id));
            Vec::from_iter(found.map(|certificate| Served::of_object(certificate, objects)))
        };
        let live = objects.get(&Meaning::of_id(&self.old.stored.id)).map(Meaning::of_object);
        let planned = self.intent.declaration.references().into_iter().filter_map(|(field, to)| {
            let resource = self.state.current.get(&to).filter(|_| field == "certificates")?;
            let chain = PKI.names_within(&resource.stored.inputs["selfManaged"].to_string());
            Some(Served::of_meaning(&resource.known.seen).with_chain(chain))
        });
        let harms = |old: &Served, new: &Served| match (kind, seen.one("hostname")) {
            (Defect::HostnameDropped, Some(host)) => old.covers(host) && !new.covers(host),
            (Defect::HostnameDropped, None) => !new.keeps_a_name_of(old),
            _ => new.is_worse(old, kind, self.roots()),
        };
        let is_worse = |client: Client, before: &[Served], after: &[Served]| {
            let is_unserved = kind == Defect::NotIssued && Client::Modern.gets(after).is_none();
            let after = client.may_get(after);
            let mut before = client.may_get(before).into_iter();
            before.any(|old| is_unserved || after.iter().any(|new| harms(old, new)))
        };
        let afters = [served(&self.intent.meaning), Vec::from_iter(planned)];
        live.iter().chain([seen]).map(served).any(|before| {
            let is_worse =
                |after: &Vec<_>| Client::ALL.iter().any(|&it| is_worse(it, &before, after));
            afters.iter().any(is_worse)
        })
    }

    fn roots(&self) -> &'static [&'static str] {
        self.state.config.roots()
    }
}

/// Whether an entry that uses the certificate `id` would lose its host, or `PRIMARY` every name.
fn drops_host(id: &str, old: &Served, new: &Served, objects: &Objects) -> bool {
    let entries = objects.values().filter(|object| object.get("certificates").is_some());
    let mut users =
        entries.map(Meaning::of_object).filter(|it| it.all("certificates").any(|it| it == id));
    users.any(|entry| match entry.one("hostname") {
        Some(host) => old.covers(host) && !new.covers(host),
        None => !new.keeps_a_name_of(old),
    })
}
