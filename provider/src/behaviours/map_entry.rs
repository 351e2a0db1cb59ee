//! Certificate maps, and the entries that say which certificates a map serves for which host.

use std::fmt;

use super::{Behaviour, Resource};
use crate::google::Name;
use crate::model::{Canonical, Form, Value, Wire};

/// The resource is a certificate map, which serves its entries while a proxy is attached to it.
#[derive(Clone, Copy)]
pub struct CertificateMap;

/// The resource is an entry of a certificate map.
#[derive(Clone, Copy)]
pub struct MapEntry {
    /// The resource that its `certificates` refer to.
    pub certificate: fn() -> &'static Resource,
}

/// Which clients an entry serves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Host {
    /// Those that ask for this name, which may be a wildcard.
    Name(String),
    /// Those that no other entry of the map serves.
    Primary,
}

impl Behaviour for CertificateMap {
    fn attach(self, resource: &mut Resource) {
        resource.certificate_map = Some(self);
    }
}

impl Behaviour for MapEntry {
    fn attach(self, resource: &mut Resource) {
        resource.map_entry = Some(self);
    }
}

impl CertificateMap {
    pub const COLLECTION: &str = "certificateMaps";

    /// Whether a proxy uses the map.
    pub fn is_attached(map: &Wire) -> bool {
        !map.get("gclbTargets").is_unset()
    }
}

impl MapEntry {
    pub const COLLECTION: &str = "certificateMapEntries";
    pub const CERTIFICATES: &str = "certificates";
    pub const MOST_CERTIFICATES: usize = 4;

    /// The host of an entry, if it is known.
    pub fn host<F: Form>(entry: &Value<F>) -> Option<Host> {
        let hostname = entry.get("hostname").text().map(|name| Host::Name(name.to_owned()));
        hostname.or_else(|| entry.get("matcher").text().map(|_| Host::Primary))
    }

    /// The known certificates of the entry `name`. They are in its project, so they get its
    /// spelling of that project.
    pub fn certificates<F: Form>(name: &Name, entry: &Value<F>) -> Vec<Name> {
        let names = entry.texts_under(&[Self::CERTIFICATES]).into_iter().filter_map(Name::parse);
        names.map(|certificate| Name { project: name.project.clone(), ..certificate }).collect()
    }

    /// Adds `certificates` to an entry's inputs.
    pub fn add_certificates(inputs: &mut Canonical, certificates: &[Name]) {
        let mut all = inputs.get(Self::CERTIFICATES).items().to_vec();
        all.extend(certificates.iter().map(|name| name.to_string().into()));
        inputs.set(Self::CERTIFICATES, all);
    }
}

impl Host {
    /// The entries that serve this host while it has none of its own, in the order that Google
    /// tries them.
    pub fn fallbacks(&self) -> Vec<Self> {
        let Self::Name(name) = self else { return Vec::new() };
        let parent = name.split_once('.').filter(|(first, _)| *first != "*");
        let wildcard = parent.map(|(_, parent)| Self::Name(format!("*.{parent}")));
        wildcard.into_iter().chain([Self::Primary]).collect()
    }

    /// Whether `wider` is among this host's [fallbacks](Self::fallbacks).
    pub fn falls_back_to(&self, wider: &Self) -> bool {
        self.fallbacks().contains(wider)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Name(name) = self { name } else { "PRIMARY" })
    }
}
