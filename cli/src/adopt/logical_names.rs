//! Chooses each object's name in Pulumi, which is also its variable in the generated code.

use std::collections::HashMap;

use aws_lc_rs::digest::{SHA256, digest};
use gcpcerts::Name;

const HASH_DIGITS: usize = 8;

/// Gives names such as `certificate_web` and `entry_sites_www`. Starting with the kind keeps a name
/// from being a keyword, or starting with a digit.
pub struct LogicalNames {
    /// How many objects and existing resources have a claim to each plain name.
    claims: HashMap<String, usize>,
    shows_project: bool,
}

impl LogicalNames {
    pub fn new<'a>(
        objects: impl Iterator<Item = &'a Name>,
        taken: &[String],
        shows_project: bool,
    ) -> Self {
        let plain_names = objects.map(|name| plain_name(name, shows_project));
        let mut claims = HashMap::new();
        for name in plain_names.chain(taken.iter().map(|name| identifier(name))) {
            *claims.entry(name).or_default() += 1;
        }
        Self { claims, shows_project }
    }

    /// Where a name is contested, every claimant gets a hash of its id, so the order of a list
    /// decides nothing. No plain name has two underscores in a row.
    pub fn of(&self, name: &Name) -> String {
        let plain = plain_name(name, self.shows_project);
        if self.claims.get(&plain).is_none_or(|claims| *claims == 1) {
            return plain;
        }
        let mut hash = hex::encode(digest(&SHA256, name.to_string().as_bytes()));
        hash.truncate(HASH_DIGITS);
        format!("{plain}__{hash}")
    }
}

fn plain_name(name: &Name, shows_project: bool) -> String {
    let kind = match name.collection.as_str() {
        "certificates" => "certificate",
        "certificateMaps" => "map",
        "certificateMapEntries" => "entry",
        "dnsAuthorizations" => "dns_authorization",
        "certificateIssuanceConfigs" => "issuance_config",
        "trustConfigs" => "trust_config",
        other => other,
    };
    let project = if shows_project { name.project.as_str() } else { "" };
    let location = if name.location == "global" { "" } else { &name.location };
    let map = name.parent.as_ref().map_or("", |(_, map)| map);
    identifier(&[kind, project, location, map, &name.id].join("_"))
}

fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_ascii_lowercase()
}
