//! What a resource means, with no spelling left in it.
//!
//! A program's meaning is known because its text is generated from it. A live object's is read off
//! the emulator, which keeps one spelling of everything. So comparing the two takes only `==`.

use std::collections::{BTreeMap, BTreeSet};

use gcpcerts_emulator::project_number;
use serde_json::Value;

use crate::pki::PKI;

pub const CA_POOL: &str = "certificateAuthorityConfig.certificateAuthorityServiceConfig.caPool";

/// Fields whose live value is their meaning.
const LITERAL: [&str; 15] = [
    "description",
    "scope",
    "managed.domains",
    "managed.dnsAuthorizations",
    "managed.issuanceConfig",
    "managedIdentity.identity",
    "domain",
    "type",
    "lifetime",
    "rotationWindowPercentage",
    "keyAlgorithm",
    CA_POOL,
    "certificates",
    "hostname",
    "matcher",
];
/// A trust config's lists of certificates.
const TRUSTED: [&str; 4] = [
    "trustStores.trustAnchors",
    "trustStores.intermediateCas",
    "spiffeTrustStores",
    "allowlistedCertificates",
];

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meaning {
    /// No set is empty. Certificates go by their names in [`PKI`], and projects by number.
    fields: BTreeMap<&'static str, BTreeSet<String>>,
    pub labels: Labels,
}

impl Meaning {
    pub fn of_object(object: &Value) -> Self {
        let mut meaning = Self::default();
        let id = Self::of_id(object["name"].as_str().unwrap_or_default());
        let segments: Vec<_> = id.split('/').collect();
        meaning.add("project", [segments[1]]);
        meaning.add("location", [segments[3]]);
        meaning.add("map", (segments.len() == 8).then(|| segments[..6].join("/")));
        meaning.add("name", segments.last());
        for field in LITERAL {
            meaning.add(field, leaves(object, field));
        }
        let uploaded = object.get("selfManaged").map(|_| ("selfManaged", "pemCertificate"));
        for (field, path) in TRUSTED.map(|field| (field, field)).into_iter().chain(uploaded) {
            for pem in leaves(object, path) {
                meaning.add(field, PKI.names_in(&pem));
            }
        }
        let labels = object["labels"].as_object().into_iter().flatten();
        meaning.labels =
            labels.map(|(key, value)| (key.clone(), leaves(value, "").concat())).collect();
        meaning
    }

    /// The id with its project as a number. Anything else stands for an id not yet known.
    pub fn of_id(id: &str) -> String {
        match id.strip_prefix("projects/").and_then(|rest| rest.split_once('/')) {
            Some((project, rest)) => format!("projects/{}/{rest}", project_number(project)),
            None => "unknown".into(),
        }
    }

    /// The same, with the name that the provider chose for the object `id`.
    pub fn placed_at(mut self, id: &str) -> Self {
        self.fields.remove("name");
        self.add("name", id.rsplit('/').next());
        self
    }

    /// Whether the API can change the field in place.
    pub fn is_updatable(field: &str) -> bool {
        TRUSTED.contains(&field) || ["description", "selfManaged", "certificates"].contains(&field)
    }

    pub fn add(&mut self, field: &'static str, values: impl IntoIterator<Item: ToString>) {
        for value in values {
            self.fields.entry(field).or_default().insert(value.to_string());
        }
    }

    pub fn all(&self, field: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.fields.get(field).into_iter().flatten().map(String::as_str)
    }

    pub fn one(&self, field: &str) -> Option<&str> {
        self.all(field).next()
    }

    /// Which key the uploaded leaf certifies.
    pub fn key(&self) -> Option<usize> {
        self.all("selfManaged").find_map(|name| PKI.certificate(name).facts.key)
    }

    /// The fields that differ. Tags are not among them, since the API never returns those.
    pub fn differences(&self, other: &Self) -> BTreeSet<&'static str> {
        let fields = self.fields.keys().chain(other.fields.keys()).copied();
        let differs = |field: &&str| self.fields.get(field) != other.fields.get(field);
        fields.filter(|field| *field != "tags").filter(differs).collect()
    }
}

/// The texts and numbers at or below a dotted path, which passes through lists.
fn leaves(value: &Value, path: &str) -> Vec<String> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(|item| leaves(item, path)).collect(),
        _ if !key.is_empty() => leaves(&value[key], rest),
        Value::Object(fields) => fields.values().flat_map(|field| leaves(field, "")).collect(),
        Value::String(text) => vec![text.clone()],
        other => vec![other.to_string()],
    }
}
