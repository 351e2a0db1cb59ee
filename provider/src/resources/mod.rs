//! One declaration for each resource. Nothing here compares, calls or stores anything.

mod certificate;
mod certificate_map;
mod certificate_map_entry;
mod common;
mod dns_authorization;
mod issuance;
mod issuance_config;
mod lookups;
mod trust_config;

pub use common::deletion_policy;
pub use lookups::LOOKUPS;

use crate::model::Resource;

pub fn all() -> Vec<&'static Resource> {
    vec![
        &certificate::RESOURCE,
        &certificate_map::RESOURCE,
        &certificate_map_entry::RESOURCE,
        &dns_authorization::RESOURCE,
        &issuance_config::RESOURCE,
        &trust_config::RESOURCE,
    ]
}
