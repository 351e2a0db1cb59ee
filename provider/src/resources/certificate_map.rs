//! `CertificateMap`: what a target proxy chooses its certificates from.

use std::sync::LazyLock;

use super::common::{SERVICE, tags, text_output, with_common};
use crate::model::{Field, Holder, Kind, Resource, Value};

pub const HTTPS_PROXIES: &[&str] = &["gclbTargets", "targetHttpsProxy"];
pub const SSL_PROXIES: &[&str] = &["gclbTargets", "targetSslProxy"];

pub static RESOURCE: LazyLock<Resource> = LazyLock::new(|| Resource {
    derive,
    holders: &[
        Holder::Named(HTTPS_PROXIES),
        Holder::Named(SSL_PROXIES),
        Holder::Children("certificateMapEntries"),
    ],
    ..Resource::new(
        "CertificateMap",
        "certificateMaps",
        include_str!("docs/certificate_map.md"),
        fields(),
    )
});

fn fields() -> Vec<Field> {
    let address = vec![
        text_output("ipAddress", "An external IP address."),
        Field::output("ports", Kind::list(Kind::Integer), "Its ports."),
    ];
    let address =
        Kind::block("CertificateMapGclbTargetIpConfig", "Where a proxy listens.", address);
    let target = vec![
        text_output("targetHttpsProxy", "The proxy's full name, if it is an HTTPS proxy."),
        text_output("targetSslProxy", "The proxy's full name, if it is an SSL proxy."),
        Field::output("ipConfigs", Kind::list(address), "Where the proxy listens."),
    ];
    let target = Kind::block("CertificateMapGclbTarget", "A proxy that uses a map.", target);
    with_common(vec![
        tags(),
        Field::output("gclbTargets", Kind::list(target), "The proxies that use the map.")
            .required(),
        text_output(
            "uri",
            "The map's name in the form that a target proxy's `certificateMap` takes.",
        )
        .required(),
    ])
}

fn derive(live: &mut Value, id: Option<&str>) {
    live.set("uri", id.map(|id| format!("//{SERVICE}/{id}")));
}
