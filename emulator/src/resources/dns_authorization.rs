//! DNS authorizations, and the record that each asks for.

use std::time::Duration;

use serde_json::json;

use super::{check_quota, domain};
use crate::clock::from_ms;
use crate::error::{ApiError, Result, require};
use crate::names::Name;
use crate::pki::hex_sha256;
use crate::wire::{Read, set};
use crate::{Fields, State};

pub(super) fn create(state: &mut State, name: &Name, fields: &mut Fields) -> Result<()> {
    let parent = &name.parent;
    if !fields.has("type") {
        set(fields, "type", if parent.is_global() { "FIXED_RECORD" } else { "PER_PROJECT_RECORD" });
    }
    let (max_length, suffix) = match fields.text("type") {
        "FIXED_RECORD" => (237, String::new()),
        _ => (220, format!("_{:.16}", hex_sha256(&parent.number.to_be_bytes()))),
    };
    let domain = domain::normalize("domain", fields.text("domain"), max_length)?;
    require(!domain.starts_with('*'), "domain", "domain must not be a wildcard")?;

    // Guess: the target is new for each authorization, even one that reuses a name.
    let seed = name.key() + &state.clock.stamp(state.clock.now());
    let mut digits = hex_sha256(seed.as_bytes()).into_bytes().into_iter().map(char::from);
    let uuid = [8, 4, 4, 4, 12].map(|n| digits.by_ref().take(n).collect::<String>()).join("-");
    let region = if parent.is_global() { String::new() } else { format!("{}.", parent.location) };
    let record = json!({
        "name": format!("_acme-challenge{suffix}.{domain}."),
        "type": "CNAME",
        "data": format!("{uuid}.1.{region}authorize.certificatemanager.goog."),
    });
    set(fields, "dnsResourceRecord", record);
    set(fields, "domain", domain);
    check_unique(state, name, fields)?;
    check_quota(&state.store, name, "DnsAuthorizations", (1000, 300), |_| true)
}

/// Keeps the domain of an authorization that is deleted at `at` taken, for as long as is set.
pub(super) fn linger(state: &mut State, name: &Name, at: Duration) {
    let Ok(deleted) = state.store.get(name) else { return };
    let until = at + from_ms(state.options.authorization_linger_ms);
    state.store.lingering_claims.insert(claim(name, &deleted.fields), until);
    state.store.lingering_claims.retain(|_, until| *until > at);
}

/// The status and the message are from a public report. Guess: how the tuple is spelt.
fn check_unique(state: &State, name: &Name, fields: &Fields) -> Result<()> {
    let (domain, kind) = (fields.text("domain"), fields.text("type"));
    let is_held = (state.store.under(&name.parent))
        .any(|other| other.fields.text("domain") == domain && other.fields.text("type") == kind);
    let lingers = (state.store.lingering_claims.get(&claim(name, fields)))
        .is_some_and(|until| state.clock.now() < *until);
    if is_held || lingers {
        let tuple = format!("({}, {domain}, {kind})", name.parent.number);
        let message = format!("DNS authorization for the tuple {tuple} already exists");
        return Err(ApiError::new(400, message));
    }
    Ok(())
}

/// What two authorizations may not share.
///
/// Guess: the location is part of it, or a domain could have certificates in one region only.
fn claim(Name { parent, .. }: &Name, fields: &Fields) -> String {
    let (domain, kind) = (fields.text("domain"), fields.text("type"));
    format!("{}/{}/{domain}/{kind}", parent.number, parent.location)
}
