//! Key algorithms and sizes, and which of them Google takes.

use x509_parser::asn1_rs::{Any, FromDer, Tag};

use super::Flaw;

const RSA: &str = "1.2.840.113549.1.1.1";
const ELLIPTIC_CURVE: &str = "1.2.840.10045.2.1";
const NAMES: [(&str, &str); 10] = [
    ("1.2.840.10045.3.1.7", "P-256"),
    ("1.3.132.0.34", "P-384"),
    ("1.3.132.0.33", "P-224"),
    ("1.3.132.0.35", "P-521"),
    ("1.3.132.0.10", "secp256k1"),
    ("1.3.101.110", "X25519"),
    ("1.3.101.112", "Ed25519"),
    ("1.3.101.113", "Ed448"),
    ("1.2.840.10040.4.1", "DSA"),
    ("1.2.840.113549.1.1.10", "RSA-PSS"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyType {
    Rsa {
        bits: usize,
    },
    Named(&'static str),
    /// A curve spelled out in full, as LibreSSL does by default.
    ExplicitCurve,
}

impl KeyType {
    /// The type of a PKCS#8, PKCS#1 or SEC1 private key, told apart by their second element.
    pub fn of_private_key(der: &[u8]) -> Option<Self> {
        match elements(der)?.as_slice() {
            [_, modulus, ..] if modulus.tag() == Tag::Integer => Some(Self::rsa(modulus)),
            [_, algorithm, key, ..] if algorithm.tag() == Tag::Sequence => {
                Self::of_algorithm(algorithm, || elements(key.data)?.get(1).map(Self::rsa))
            }
            [_, _, parameters, ..] => Some(Self::named(&Any::from_der(parameters.data).ok()?.1)),
            _ => None,
        }
    }

    /// The type of the key in a SubjectPublicKeyInfo.
    pub fn of_public_key(spki: &[u8]) -> Option<Self> {
        let parts = elements(spki)?;
        let [algorithm, key] = parts.as_slice() else { return None };
        Self::of_algorithm(algorithm, || elements(key.data.get(1..)?)?.first().map(Self::rsa))
    }

    /// Refuses what Certificate Manager would.
    pub fn accepted(self) -> Result<Self, Flaw> {
        match self {
            Self::Rsa { bits: 2048 | 3072 | 4096 } | Self::Named("P-256" | "P-384") => Ok(self),
            Self::Rsa { bits } => Err(Flaw::UnsupportedKey(format!("RSA-{bits}"))),
            Self::ExplicitCurve => Err(Flaw::ExplicitCurve),
            Self::Named(name) => Err(Flaw::UnsupportedKey(name.to_owned())),
        }
    }

    fn of_algorithm(algorithm: &Any<'_>, rsa: impl FnOnce() -> Option<Self>) -> Option<Self> {
        let (parameters, oid) = Any::from_der(algorithm.data).ok()?;
        match oid.as_oid().ok()?.to_id_string().as_str() {
            RSA => rsa(),
            ELLIPTIC_CURVE => Some(Self::named(&Any::from_der(parameters).ok()?.1)),
            _ => Some(Self::named(&oid)),
        }
    }

    /// Sizes go by whole bytes, as some generators leave a modulus one bit short.
    fn rsa(modulus: &Any<'_>) -> Self {
        Self::Rsa { bits: modulus.data.iter().skip_while(|byte| **byte == 0).count() * 8 }
    }

    fn named(oid: &Any<'_>) -> Self {
        if oid.tag() == Tag::Sequence {
            return Self::ExplicitCurve;
        }
        let oid = oid.as_oid().map(|oid| oid.to_id_string()).unwrap_or_default();
        let known = NAMES.iter().find(|(known, _)| *known == oid);
        Self::Named(known.map_or("a rare curve or algorithm", |(_, name)| name))
    }
}

/// The elements of the DER sequence that `der` starts with.
fn elements(der: &[u8]) -> Option<Vec<Any<'_>>> {
    let mut rest = Any::from_der(der).ok()?.1.data;
    let mut elements = Vec::new();
    while !rest.is_empty() {
        let (after, element) = Any::from_der(rest).ok()?;
        elements.push(element);
        rest = after;
    }
    Some(elements)
}
