//! The subject and issuer names of certificates.

use std::fmt;

use rustls::pki_types::TrustAnchor;
use x509_parser::asn1_rs::{Any, FromDer, Tag};
use x509_parser::objects::{oid_registry, oid2abbrev};
use x509_parser::x509::{AttributeTypeAndValue, RelativeDistinguishedName, X509Name};

/// An X.509 name. Two are equal when their encodings are, which is how clients link a chain.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DistinguishedName {
    text: String,
    der: Vec<u8>,
}

impl DistinguishedName {
    pub(super) fn new(name: &X509Name<'_>) -> Self {
        let attribute = |attribute: &AttributeTypeAndValue<'_>| {
            let oid = attribute.attr_type();
            let label =
                oid2abbrev(oid, oid_registry()).map_or_else(|_| format!("{oid:?}"), Into::into);
            format!("{label}={}", attribute_text(attribute))
        };
        let part = |part: &RelativeDistinguishedName<'_>| {
            part.iter().map(attribute).collect::<Vec<_>>().join(" + ")
        };
        Self {
            text: name.iter().map(part).collect::<Vec<_>>().join(", "),
            der: name.as_raw().into(),
        }
    }

    /// Whether this is the subject of `root`, which holds it without its outer tag and length.
    pub(super) fn names(&self, root: &TrustAnchor<'_>) -> bool {
        Any::from_der(&self.der).is_ok_and(|(_, name)| *name.data == *root.subject)
    }

    /// The name as text, such as `O=Example, CN=Example CA`.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for DistinguishedName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The value of one attribute, from any of the string types that CAs have used.
pub(super) fn attribute_text(attribute: &AttributeTypeAndValue<'_>) -> String {
    let bytes = attribute.attr_value().data;
    let text = match attribute.attr_value().tag() {
        Tag::BmpString => {
            let units: Vec<_> =
                bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
            String::from_utf16_lossy(&units)
        }
        Tag::UniversalString => {
            let points = bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes);
            points
                .map(|point| char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER))
                .collect()
        }
        // OpenSSL writes Latin-1 into a T61String, and some CAs have written UTF-8.
        Tag::T61String if str::from_utf8(bytes).is_err() => {
            bytes.iter().copied().map(char::from).collect()
        }
        Tag::BitString | Tag::OctetString | Tag::Integer | Tag::Sequence => {
            hex::encode_upper(bytes)
        }
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    one_line(&text)
}

/// Replaces control characters, since these texts become outputs and parts of one-line messages.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
