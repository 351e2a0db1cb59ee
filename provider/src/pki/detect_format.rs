//! Works out what a value is when it is not the PEM that it should be.

use super::{PemError, loose_base64};

const SEQUENCE: u8 = 0x30;
const INTEGER: u8 = 0x02;
const OID: u8 = 0x06;

/// The error that says what `text`, which holds no PEM block, really is.
pub fn detect_format(text: &str) -> PemError {
    // A binary file arrives with one character for each byte.
    let head: Vec<u8> = text.chars().take(32).map_while(|c| u8::try_from(c).ok()).collect();
    if let Some(flaw) = detect_der_format(&head) {
        return flaw;
    }
    if text.contains("B\0E\0G\0I\0N") {
        return PemError::Utf16;
    }
    // A binary file that was read as UTF-8 has lost the bytes that would tell its format.
    if text.contains(|c: char| {
        c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace())
    }) {
        return PemError::Binary;
    }
    let text = text.trim();
    if text.starts_with("ssh-") || text.starts_with("ecdsa-sha2-") {
        return PemError::OpenSshKey;
    }
    if let Some(decoded) = loose_base64::decode(text) {
        if decoded.windows(10).any(|window| window == b"-----BEGIN") {
            return PemError::Base64OfPem;
        }
        match detect_der_format(&decoded) {
            Some(PemError::DerCertificate | PemError::DerKey) => return PemError::Base64OfDer,
            Some(container) => return container,
            None => {}
        }
    }
    if text.trim_start().starts_with("projects/") && text.contains("/secrets/") {
        return PemError::SecretName;
    }
    if looks_like_path(text) { PemError::FilePath } else { PemError::NotPem }
}

/// Tells the ASN.1 formats apart by how their outer sequence starts.
pub fn detect_der_format(bytes: &[u8]) -> Option<PemError> {
    let [SEQUENCE, length, rest @ ..] = bytes else { return None };
    let length_bytes = if *length > 0x80 { usize::from(length & 0x7f) } else { 0 };
    match rest.get(length_bytes..)? {
        [INTEGER, 1, 3, ..] => Some(PemError::Pkcs12),
        [INTEGER, 1, 0 | 1, ..] => Some(PemError::DerKey),
        [OID, 9, ..] => Some(PemError::Pkcs7),
        [SEQUENCE, _, OID, ..] if length_bytes > 0 => Some(PemError::EncryptedKey),
        [SEQUENCE, ..] if length_bytes > 0 => Some(PemError::DerCertificate),
        _ => None,
    }
}

fn looks_like_path(text: &str) -> bool {
    let has_extension = text.rsplit_once('.').is_some_and(|(_, end)| {
        (2..=4).contains(&end.len()) && end.chars().all(char::is_alphanumeric)
    });
    text.len() <= 1024 && !text.contains('\n') && (has_extension || text.contains(['/', '\\']))
}
