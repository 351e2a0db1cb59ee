//! Works out what a value is when it is not the PEM that it should be.

use super::{Flaw, pem};

const SEQUENCE: u8 = 0x30;
const INTEGER: u8 = 0x02;
const OID: u8 = 0x06;

/// What `text`, which holds no PEM block, really is.
pub fn identify(text: &str) -> Flaw {
    // A binary file arrives with one character for each byte.
    let head: Vec<u8> = text.chars().take(32).map_while(|c| u8::try_from(c).ok()).collect();
    if let Some(flaw) = identify_der(&head) {
        return flaw;
    }
    if text.contains("B\0E\0G\0I\0N") {
        return Flaw::Utf16;
    }
    let text = text.trim();
    if text.starts_with("ssh-") || text.starts_with("ecdsa-sha2-") {
        return Flaw::OpenSshKey;
    }
    if let Some(decoded) = pem::decode(text) {
        if decoded.windows(10).any(|window| window == b"-----BEGIN") {
            return Flaw::Base64OfPem;
        }
        match identify_der(&decoded) {
            Some(Flaw::DerCertificate | Flaw::DerKey) => return Flaw::Base64OfDer,
            Some(container) => return container,
            None => {}
        }
    }
    if looks_like_path(text) { Flaw::FilePath } else { Flaw::NotPem }
}

/// Tells the ASN.1 formats apart by how their outer sequence starts.
pub fn identify_der(bytes: &[u8]) -> Option<Flaw> {
    let [SEQUENCE, length, rest @ ..] = bytes else { return None };
    let length_bytes = if *length > 0x80 { usize::from(length & 0x7f) } else { 0 };
    match rest.get(length_bytes..)? {
        [INTEGER, 1, 3, ..] => Some(Flaw::Pkcs12),
        [INTEGER, 1, 0 | 1, ..] => Some(Flaw::DerKey),
        [OID, 9, ..] => Some(Flaw::Pkcs7),
        [SEQUENCE, _, OID, ..] if length_bytes > 0 => Some(Flaw::EncryptedKey),
        [SEQUENCE, ..] if length_bytes > 0 => Some(Flaw::DerCertificate),
        _ => None,
    }
}

fn looks_like_path(text: &str) -> bool {
    let has_extension = text.rsplit_once('.').is_some_and(|(_, end)| {
        (2..=4).contains(&end.len()) && end.chars().all(char::is_alphanumeric)
    });
    text.len() <= 1024 && !text.contains('\n') && (has_extension || text.contains(['/', '\\']))
}
