//! `CertificateMapEntry`: the certificates that a map serves for one host name.

use std::sync::LazyLock;

use super::certificate_map::{HTTPS_PROXIES, SSL_PROXIES};
use super::common::{at_most, reference, same_place, text_output, with_common};
use crate::model::{Field, Holder, Kind, Parent, Problem, Resource, Value};

const MATCHERS: &[(&str, &str)] = &[("PRIMARY", "Serves clients whose name no other entry has.")];

pub static RESOURCE: LazyLock<Resource> = LazyLock::new(|| Resource {
    parent: Some(Parent { field: "map", collection: "certificateMaps" }),
    one_of: &["hostname", "matcher"],
    unique: &["hostname", "matcher"],
    rules,
    operation_is_complete: true,
    holders: &[Holder::NamedByParent(HTTPS_PROXIES), Holder::NamedByParent(SSL_PROXIES)],
    ..Resource::new(
        "CertificateMapEntry",
        "certificateMapEntries",
        include_str!("docs/certificate_map_entry.md"),
        fields(),
    )
});

fn fields() -> Vec<Field> {
    with_common(vec![
        Field::identity(
            "map",
            reference("certificateMaps"),
            "The `CertificateMap`, by name or id.",
        )
        .required(),
        Field::input(
            "certificates",
            Kind::set(reference("certificates")),
            "One to four global `Certificate`s of the same project, by id or name.",
        )
        .required()
        .rule(|certificates| at_most(4, certificates.items().len(), "certificates")),
        Field::input(
            "hostname",
            Kind::Domain,
            "The name to serve: `www.example.com` or `*.example.com`.",
        )
        .immutable(),
        Field::input(
            "matcher",
            Kind::Enum("CertificateMapEntryMatcher", MATCHERS),
            "`PRIMARY`, in place of a `hostname`, for the map's fallback entry.",
        )
        .immutable(),
        text_output("state", "`ACTIVE` once it is served, otherwise `PENDING`.")
            .required()
            .volatile(),
    ])
}

fn rules(inputs: &Value) -> Vec<Problem> {
    ["map", "certificates"].iter().filter_map(|key| same_place(inputs, &[key])).collect()
}
