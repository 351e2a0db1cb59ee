//! What the maps and the proxies serve at one moment.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::served::{name_covers, wildcard_of};
use super::{Client, Meaning, Served};
use crate::program::Slot;
use crate::world::{JUST_LEFT, Objects, direct_proxy};

/// Each map by its id. A proxy that holds a certificate directly is like an attached map with one
/// `PRIMARY` entry. It is listed as such, and the proxy's name is the id of both.
#[derive(Clone, Default, PartialEq)]
pub struct Sites(pub BTreeMap<String, Map>);

#[derive(Clone, Default, PartialEq)]
pub struct Map {
    pub is_attached: bool,
    /// Whether a proxy has just left it, so that the lagging front ends still have it.
    pub is_just_left: bool,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub id: String,
    /// `None` for `PRIMARY`.
    pub hostname: Option<String>,
    /// The ids of the `certificates`, in the same order.
    pub certificate_ids: Vec<String>,
    pub certificates: Vec<Served>,
    pub is_pending: bool,
    pub created: Option<OffsetDateTime>,
}

/// Only some of Google's front ends serve a `PENDING` entry, and a client may reach either kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrontEnd {
    UpToDate,
    Lagging,
}

impl FrontEnd {
    pub const ALL: [Self; 2] = [Self::UpToDate, Self::Lagging];
}

impl Sites {
    pub fn of(objects: &Objects) -> Self {
        let mut maps = BTreeMap::<String, Map>::new();
        for (id, object) in objects {
            if let Some((map, _)) = id.split_once("/certificateMapEntries/") {
                maps.entry(map.into()).or_default().entries.push(Entry::of(id, object, objects));
            } else if object.get("gclbTargets").is_some() {
                maps.entry(id.clone()).or_default().is_attached = true;
            } else if object.get(JUST_LEFT).is_some() {
                maps.entry(id.clone()).or_default().is_just_left = true;
            } else if let Some(proxy) = direct_proxy(object) {
                let entry = Entry {
                    id: proxy.into(),
                    certificate_ids: vec![id.clone()],
                    certificates: vec![Served::of_object(object, objects)],
                    ..Entry::default()
                };
                maps.insert(
                    proxy.into(),
                    Map { is_attached: true, is_just_left: false, entries: vec![entry] },
                );
            }
        }
        Self(maps)
    }

    pub fn attached(&self) -> impl Iterator<Item = (&String, &Map)> {
        self.0.iter().filter(|(_, map)| map.is_attached)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values().flat_map(|map| &map.entries)
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.entries().find(|entry| entry.id == id)
    }

    pub fn without(&self, entry: &str) -> Self {
        Self(self.0.iter().map(|(id, map)| (id.clone(), map.without(entry))).collect())
    }
}

impl Map {
    /// The entry that Google picks: the exact name, else its wildcard, else `PRIMARY`.
    pub fn entry_for(&self, host: &str, front_end: FrontEnd) -> Option<&Entry> {
        // Every entry of a map that no proxy uses is `PENDING`.
        let is_known = |entry: &&Entry| {
            front_end == FrontEnd::UpToDate || !entry.is_pending || !self.is_attached
        };
        let wildcard = wildcard_of(host);
        [Some(host), wildcard.as_deref(), None].into_iter().find_map(|name| {
            self.entries.iter().filter(is_known).find(|entry| entry.hostname.as_deref() == name)
        })
    }

    /// Whether clients that reach this kind of front end get their certificates from it.
    pub fn serves(&self, front_end: FrontEnd) -> bool {
        self.is_attached || (self.is_just_left && front_end == FrontEnd::Lagging)
    }

    pub fn without(&self, id: &str) -> Self {
        let entries = self.entries.iter().filter(|entry| entry.id != id).cloned().collect();
        Self { entries, ..*self }
    }
}

impl Entry {
    /// A proxy that has this `certificate` and no map.
    pub fn alone(certificate: &Served) -> Self {
        Self { certificates: vec![certificate.clone()], ..Self::default() }
    }

    pub fn slot(&self) -> Option<Slot> {
        Slot::of_id(&self.id)
    }

    pub fn sends(&self, client: Client) -> Option<&Served> {
        client.gets(&self.certificates)
    }

    /// Whether its host name takes in `host` or, for `PRIMARY`, a certificate's name does.
    pub fn is_meant_for(&self, host: &str) -> bool {
        match &self.hostname {
            Some(name) => name_covers(name, host),
            None => self.certificates.iter().any(|certificate| certificate.covers(host)),
        }
    }

    /// Whether `host` works here for `client`. A lone ECDSA certificate is a choice, and counts too.
    pub fn works_for(&self, host: &str, client: Client) -> bool {
        let mut sent = [client, Client::Modern].into_iter().filter_map(|it| self.sends(it));
        sent.any(|certificate| certificate.works_for(host))
    }

    /// Whether it has something to wait for.
    pub fn is_unfinished(&self) -> bool {
        self.is_pending || self.certificates.iter().any(|certificate| !certificate.is_issued)
    }

    /// Whether it holds an RSA certificate beside an ECDSA one. That shows that some of its clients
    /// take only RSA, which a lone RSA certificate does not.
    pub fn has_both_key_types(&self) -> bool {
        self.sends(Client::RsaOnly).is_some_and(|rsa| self.sends(Client::Modern) != Some(rsa))
    }

    /// The entry as state has `seen` it, with its certificates as they are.
    pub fn as_stored(seen: &Meaning, objects: &Objects) -> Self {
        let certificates = Vec::from_iter(seen.all("certificates"));
        let entry = json!({"hostname": seen.one("hostname"), "certificates": certificates});
        Self::of("", &entry, objects)
    }

    fn of(id: &str, entry: &Value, objects: &Objects) -> Self {
        let ids = entry["certificates"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let served = |id: &str| Some((id.to_owned(), Served::of_object(objects.get(id)?, objects)));
        let (certificate_ids, certificates) = ids.filter_map(served).unzip();
        Self {
            id: id.into(),
            hostname: entry["hostname"].as_str().map(String::from),
            certificate_ids,
            certificates,
            is_pending: entry["state"] == "PENDING",
            created: entry["createTime"]
                .as_str()
                .and_then(|it| OffsetDateTime::parse(it, &Rfc3339).ok()),
        }
    }
}
