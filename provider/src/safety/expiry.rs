//! Warnings about certificates that are close to their end, or not valid at all.

use time::OffsetDateTime;

use super::Policy;
use crate::behaviours::pem_fields::PemField;
use crate::kinds::CertificatesFormat;
use crate::pki::Certificate;

/// Looks at a chain's leaf, or at each member of a bundle.
pub fn expiry_warnings(field: &PemField, policy: &Policy, now: OffsetDateTime) -> Vec<String> {
    let count = if field.format == CertificatesFormat::Bundle { usize::MAX } else { 1 };
    let warn = |certificate: &Certificate| {
        let left = certificate.not_after - now;
        let state = if left.is_negative() {
            format!("expired on {}. Renew it", certificate.expires())
        } else if !certificate.is_valid_at(now) {
            format!("is not valid until {}", certificate.starts())
        } else if left < policy.expiry_warning {
            let days = left.whole_days();
            format!("expires in {days} days, on {}. Renew it", certificate.expires())
        } else {
            return None;
        };
        Some(format!("{}: {} {state}", field.path, certificate.title()))
    };
    field.chain.certificates().take(count).filter_map(warn).collect()
}
