//! One declaration for each resource. Nothing here compares, calls or stores anything.

mod certificate;
mod certificate_map;
mod certificate_map_entry;
mod common;
mod dns_authorization;
mod issuance;
mod issuance_config;
mod lookups;
mod package;
mod trust_config;

pub use lookups::LOOKUPS;
pub use package::schema;

use crate::behaviours::Resource;

/// Every resource.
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

/// The resource with this type token, which may also be its token in pulumi-gcp.
pub fn by_token(token: &str) -> Option<&'static Resource> {
    let has_token = |resource: &&Resource| {
        resource.token() == token
            || resource.pulumi_gcp.is_some_and(|it| it.token(resource) == token)
    };
    all().into_iter().find(has_token)
}
