//! The root CAs that chains are verified against.

use rustls::pki_types::TrustAnchor;
use time::OffsetDateTime;

use super::Certificate;

/// Mozilla's roots, as of this release, and any that the user adds.
#[derive(Clone, Debug, Default)]
pub struct Roots(Vec<Certificate>);

impl Roots {
    /// Mozilla's roots and these.
    pub fn with(extra: impl IntoIterator<Item = Certificate>) -> Self {
        Self(extra.into_iter().collect())
    }

    /// Whether the user added any.
    pub fn has_extra(&self) -> bool {
        !self.0.is_empty()
    }

    /// Whether the user added this very certificate.
    pub(super) fn contains(&self, certificate: &Certificate) -> bool {
        self.0.iter().any(|root| root.fingerprint == certificate.fingerprint)
    }

    /// Those that a client would accept at `now`.
    pub(super) fn anchors(&self, now: OffsetDateTime) -> Vec<TrustAnchor<'_>> {
        let extra =
            self.0.iter().filter(|root| root.is_valid_at(now)).filter_map(Certificate::as_anchor);
        extra.chain(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()).collect()
    }
}
