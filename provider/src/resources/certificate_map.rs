//! `CertificateMap`: what a target proxy chooses its certificates from.

use std::sync::LazyLock;

use super::common::{standard_resource, tags, text_output};
use crate::behaviours::{CertificateMap, Resource, UsedBy};
use crate::google::CertificateManager;
use crate::model::{Field, Kind, Spelled};

pub const HTTPS_PROXIES: &[&str] = &["gclbTargets", "targetHttpsProxy"];
pub const SSL_PROXIES: &[&str] = &["gclbTargets", "targetSslProxy"];

pub static RESOURCE: LazyLock<Resource> = LazyLock::new(|| {
    let about = include_str!("docs/certificate_map.md");
    standard_resource("CertificateMap", "certificateMaps", about, fields())
        .with(CertificateMap)
        .with(UsedBy::ListedAt(HTTPS_PROXIES))
        .with(UsedBy::ListedAt(SSL_PROXIES))
        .with(UsedBy::Children("certificateMapEntries"))
        .derive(derive)
});

fn fields() -> Vec<Field> {
    let address = vec![
        text_output("ipAddress", "An external IP address.").required(),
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
    vec![
        tags(),
        Field::output("gclbTargets", Kind::list(target), "The proxies that use the map.")
            .required(),
        text_output(
            "uri",
            "The map's name in the form that a target proxy's `certificateMap` takes.",
        )
        .required(),
    ]
}

fn derive(live: &mut Spelled, id: Option<&str>) {
    live.set("uri", id.map(|id| format!("//{}/{id}", CertificateManager::HOST)));
}
