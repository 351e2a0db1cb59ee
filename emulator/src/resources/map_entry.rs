//! Entries of a certificate map.

use super::{check_quota, domain, resolve};
use crate::Fields;
use crate::error::{ApiError, Result, require, require_explained};
use crate::names::{Collection, Name};
use crate::pki::Certificate;
use crate::store::Store;
use crate::wire::{Read, set};

const CERTIFICATES: &str = "certificates";
const MAX_USERS_OF_A_CERTIFICATE: usize = 100;

pub(super) fn create(store: &Store, name: &Name, fields: &mut Fields) -> Result<()> {
    let one_match = fields.has("hostname") != fields.has("matcher");
    require(one_match, "hostname", "exactly one of hostname and matcher must be set")?;
    if fields.has("hostname") {
        let hostname = domain::normalize("hostname", fields.text("hostname"), 253)?;
        set(fields, "hostname", hostname);
    }
    // Guess: a map has one entry for each hostname and one PRIMARY, and a second gets a 409.
    let hostname = fields.text("hostname");
    if let Some(rival) = store.under(&name.parent).find(|it| it.fields.text("hostname") == hostname)
    {
        let taken = if hostname.is_empty() { "PRIMARY" } else { hostname };
        let message = format!("map entry for \"{taken}\" already exists: {}", rival.name.key());
        return Err(ApiError::new(409, message));
    }
    link(store, name, fields)?;
    check_quota(store, name, "CertificateMapEntries", (5000, 0), |_| true)
}

/// Checks the entry's certificates, and rewrites their names with the project's number.
pub(super) fn link(store: &Store, name: &Name, fields: &mut Fields) -> Result<()> {
    let count = fields.list(CERTIFICATES).len();
    require((1..=4).contains(&count), CERTIFICATES, "a map entry must have 1 to 4 certificates")?;
    let (own_key, hostname) = (name.key(), fields.text("hostname"));
    let mut keys = Vec::new();
    for reference in fields.texts(CERTIFICATES) {
        let kind = (CERTIFICATES, "certificate", Collection::Certificates);
        let certificate = resolve(store, name, kind, reference)?;
        let key = certificate.name.key();
        let message = format_args!("certificate \"{key}\" must have the DEFAULT scope");
        require(!certificate.fields.has("scope"), CERTIFICATES, message)?;

        let covered = hostname.is_empty()
            || (alternative_names(&certificate.fields).iter())
                .any(|each| domain::covers(each, hostname));
        // A public report quotes this message.
        let message =
            format_args!("certificate \"{key}\" does not cover map entry hostname \"{hostname}\"");
        require_explained(covered, CERTIFICATES, message)?;

        let other_users = store.holders(&key).filter(|&holder| *holder != own_key).count();
        if other_users >= MAX_USERS_OF_A_CERTIFICATE {
            let (quota, limit) = ("ResourcesPerCertificate", MAX_USERS_OF_A_CERTIFICATE);
            return Err(ApiError::quota_exhausted(quota, limit, name.parent.number));
        }
        keys.push(key);
    }
    set(fields, CERTIFICATES, keys);
    Ok(())
}

/// Unlike `sanDnsnames`, these never include the common name.
fn alternative_names(certificate: &Fields) -> Vec<String> {
    match Certificate::parse_all(certificate.text("pemCertificate")) {
        Some(chain) => chain.into_iter().take(1).flat_map(|leaf| leaf.dns_names).collect(),
        None => certificate.texts("sanDnsnames").map(str::to_owned).collect(),
    }
}
