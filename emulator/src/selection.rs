//! Which of a map's certificates a client gets, after Google's page on certificate selection.

use rustls::pki_types::CertificateDer;
use rustls::sign::CertifiedKey;
use rustls::{SignatureAlgorithm, SignatureScheme};

use crate::pki::blocks;
use crate::store::{Object, Store};
use crate::wire::Read;

/// The chain and key for a client that asks for `hostname` and takes signatures in `schemes`.
///
/// Within an entry ECDSA wins over RSA, and then the smaller certificate. Guess: the names and
/// dates of a certificate play no part, and an entry with nothing to serve fails the handshake
/// rather than passing it on to a wildcard or to `PRIMARY`.
pub(crate) fn select(
    store: &Store,
    map: &Object,
    hostname: Option<&str>,
    schemes: &[SignatureScheme],
) -> Option<CertifiedKey> {
    (entry_for(store, map, hostname)?.fields.texts("certificates"))
        .filter_map(|key| servable(store.find(key)?))
        .filter(|certificate| certificate.key.choose_scheme(schemes).is_some())
        .min_by_key(|certificate| {
            let is_rsa = certificate.key.algorithm() == SignatureAlgorithm::RSA;
            (is_rsa, certificate.cert.first().map(|leaf| leaf.len()))
        })
}

/// The entry with the exact name, or else the wildcard one level up, or else `PRIMARY`.
fn entry_for<'a>(store: &'a Store, map: &Object, hostname: Option<&str>) -> Option<&'a Object> {
    let entries = || store.holders(&map.name.key()).filter_map(|key| store.find(key));
    let named = |name: &str| {
        entries().find(|entry| entry.fields.text("hostname").eq_ignore_ascii_case(name))
    };
    (hostname.and_then(named))
        .or_else(|| named(&format!("*.{}", hostname?.split_once('.')?.1)))
        .or_else(|| entries().find(|entry| entry.fields.has("matcher")))
}

/// The chain exactly as it is stored, however bad: judging it is the client's job.
///
/// Guess: a managed certificate is served only while it is ACTIVE.
fn servable(certificate: &Object) -> Option<CertifiedKey> {
    let is_active = |block| certificate.fields.field(block).text("state") == "ACTIVE";
    if !(certificate.fields.has("selfManaged") || is_active("managed")) {
        return None;
    }
    let chain = blocks(certificate.fields.text("pemCertificate"))?;
    let chain = chain.into_iter().map(|(_, der)| CertificateDer::from(der)).collect();
    Some(CertifiedKey::new(chain, certificate.private_key.as_ref()?.signer()?))
}
