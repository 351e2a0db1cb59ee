//! The contents of one X.509 certificate.

use rustls::pki_types::alg_id;
use rustls::sign::public_key_to_spki;
use time::format_description::well_known::Rfc3339;
use time::{Duration, OffsetDateTime, UtcOffset};
use x509_parser::prelude::{FromDer, GeneralName, ParsedExtension, X509Certificate, X509Name};

use super::{KeyId, KeyType, PemError, pem, sha256_hex};

/// A certificate fresh from its CA may start a little ahead of our clock.
const CLOCK_SKEW: Duration = Duration::minutes(5);

#[derive(Clone, Debug)]
pub struct Certificate {
    /// The strict PEM form.
    pub pem: String,
    pub der_size: usize,
    /// SHA-256 of the DER, in lower-case hex.
    pub fingerprint: String,
    pub key: KeyId,
    pub subject: String,
    pub issuer: String,
    /// Its DNS names or, where it has none, its common name.
    pub names: Vec<String>,
    pub not_before: OffsetDateTime,
    pub not_after: OffsetDateTime,
    pub is_ca: bool,
    key_type: Option<KeyType>,
}

impl Certificate {
    /// Reads the certificate that `der` starts with. OpenSSL's trust settings may follow it.
    pub(super) fn from_der(der: &[u8]) -> Option<(Self, &[u8])> {
        let (rest, parsed) = X509Certificate::from_der(der).ok()?;
        let der = der.get(..der.len() - rest.len())?;
        let spki = parsed.public_key();
        let key_type = KeyType::of_public_key(spki.raw);
        let key = match key_type {
            // Old encoders leave out RSA's NULL parameters, which would change the digest.
            Some(KeyType::Rsa { .. }) => KeyId::of_public_key(&public_key_to_spki(
                &alg_id::RSA_ENCRYPTION,
                &spki.subject_public_key.data,
            )),
            _ => KeyId::of_public_key(spki.raw),
        };
        let certificate = Self {
            pem: pem::encode("CERTIFICATE", der),
            der_size: der.len(),
            fingerprint: sha256_hex(der),
            key,
            subject: distinguished_name(parsed.subject()),
            issuer: distinguished_name(parsed.issuer()),
            names: dns_names(&parsed),
            not_before: parsed.validity().not_before.to_datetime(),
            not_after: parsed.validity().not_after.to_datetime(),
            is_ca: parsed.is_ca(),
            key_type,
        };
        Some((certificate, rest))
    }

    /// Refuses a public key whose type is not [supported](KeyType::supported).
    pub fn check_key_type(&self) -> Result<(), PemError> {
        self.key_type.map_or(Ok(()), |key_type| key_type.supported().map(drop))
    }

    pub fn is_valid_at(&self, now: OffsetDateTime) -> bool {
        self.not_before <= now + CLOCK_SKEW && now <= self.not_after
    }

    /// The start of its validity, in RFC 3339.
    pub fn starts(&self) -> String {
        timestamp(self.not_before)
    }

    /// The end of its validity, in RFC 3339.
    pub fn expires(&self) -> String {
        timestamp(self.not_after)
    }

    /// The subject or, where that is empty, the first name.
    pub fn title(&self) -> &str {
        self.names.first().filter(|_| self.subject.is_empty()).unwrap_or(&self.subject)
    }
}

fn timestamp(time: OffsetDateTime) -> String {
    time.checked_to_offset(UtcOffset::UTC).unwrap_or(time).format(&Rfc3339).unwrap_or_default()
}

fn distinguished_name(name: &X509Name<'_>) -> String {
    printable(&name.to_string())
}

fn dns_names(certificate: &X509Certificate<'_>) -> Vec<String> {
    let alternatives = certificate.extensions().iter().flat_map(|e| match e.parsed_extension() {
        ParsedExtension::SubjectAlternativeName(extension) => extension.general_names.as_slice(),
        _ => &[],
    });
    let names: Vec<_> = alternatives
        .filter_map(|name| match name {
            GeneralName::DNSName(name) => Some(printable(name)),
            _ => None,
        })
        .collect();
    if !names.is_empty() {
        return names;
    }
    let common_names = certificate.subject().iter_common_name();
    common_names.filter_map(|name| name.as_str().ok()).map(printable).take(1).collect()
}

/// These texts end up in one-line messages on a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
