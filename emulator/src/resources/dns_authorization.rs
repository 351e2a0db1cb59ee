//! DNS authorizations, and the record that each asks for.

use serde_json::json;

use super::{check_quota, domain};
use crate::error::{Result, require};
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
    check_quota(&state.store, name, "DnsAuthorizations", (1000, 300), |_| true)
}
