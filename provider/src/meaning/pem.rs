//! Finds the blocks in PEM as people really have it.
//!
//! Text between blocks means nothing, and neither does white space inside them, real or escaped.
//! Whatever looks like part of a block is either returned or refused, never passed over.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use zeroize::Zeroizing;

use super::{Flaw, misfit};

const SIZE_LIMIT: usize = 1 << 20;
const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const DASHES: &str = "-----";
/// What is left of a block whose markers are damaged.
const REMNANTS: [&str; 5] = ["-----B", "--BEG", "--END", "CERTIFICATE--", "KEY--"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Certificate,
    PrivateKey,
}

pub struct Block {
    pub label: Label,
    /// Its position in the text, from 1.
    pub number: usize,
    pub der: Zeroizing<Vec<u8>>,
}

/// The certificates and keys in `text`: at least one.
pub fn blocks(text: &str) -> Result<Vec<Block>, Flaw> {
    if text.len() > SIZE_LIMIT {
        return Err(Flaw::TooLarge);
    }
    let mut blocks = Vec::new();
    let mut sections = text.split(BEGIN);
    refuse_remnants(sections.next().unwrap_or_default(), 1)?;
    for (number, section) in (1..).zip(sections) {
        let (label, body, after) = split_section(section).ok_or(Flaw::Truncated(number))?;
        if let Some(label) = read_label(label, body, number)? {
            let der = decode(body).ok_or(Flaw::Damaged(number))?;
            blocks.push(Block { label, number, der });
        }
        refuse_remnants(after, number + 1)?;
    }
    if blocks.is_empty() { Err(misfit::identify(text)) } else { Ok(blocks) }
}

/// One block in the strict form of RFC 7468.
pub fn encode(label: &str, der: &[u8]) -> String {
    let mut pem = String::with_capacity(der.len() * 3 / 2 + 80);
    pem.extend([BEGIN, label, DASHES, "\n"]);
    for line in der.chunks(48) {
        STANDARD.encode_string(line, &mut pem);
        pem.push('\n');
    }
    pem.extend([END, label, DASHES, "\n"]);
    pem
}

/// Base64 with any white space in it, including `\n` written as two characters.
pub fn decode(body: &str) -> Option<Zeroizing<Vec<u8>>> {
    let mut digits = Zeroizing::new(String::with_capacity(body.len()));
    let mut escaped = false;
    for c in body.chars() {
        let is_space = c.is_whitespace() || c == '\u{feff}' || (escaped && "nrt".contains(c));
        escaped = c == '\\';
        if !is_space && !escaped {
            digits.push(c);
        }
    }
    STANDARD_NO_PAD.decode(digits.trim_end_matches('=')).ok().map(Zeroizing::new)
}

/// Splits what follows a BEGIN marker into the label, the body and the text after the block.
fn split_section(section: &str) -> Option<(&str, &str, &str)> {
    let (label, rest) = section.split_once(DASHES)?;
    let (body, rest) = rest.split_once(END)?;
    Some((label, body, rest.strip_prefix(label)?.strip_prefix(DASHES)?))
}

/// `None` for the curve name that `openssl ecparam` puts before a key, which repeats it.
fn read_label(label: &str, body: &str, number: usize) -> Result<Option<Label>, Flaw> {
    match label {
        "CERTIFICATE" | "X509 CERTIFICATE" | "TRUSTED CERTIFICATE" => Ok(Some(Label::Certificate)),
        "EC PARAMETERS" => Ok(None),
        "ENCRYPTED PRIVATE KEY" => Err(Flaw::EncryptedKey),
        "OPENSSH PRIVATE KEY" => Err(Flaw::OpenSshKey),
        "DSA PRIVATE KEY" => Err(Flaw::UnsupportedKey("DSA".to_owned())),
        "PRIVATE KEY" | "RSA PRIVATE KEY" | "EC PRIVATE KEY" if body.contains("Proc-Type:") => {
            Err(Flaw::EncryptedKey)
        }
        "PRIVATE KEY" | "RSA PRIVATE KEY" | "EC PRIVATE KEY" => Ok(Some(Label::PrivateKey)),
        "CERTIFICATE REQUEST" | "NEW CERTIFICATE REQUEST" => Err(Flaw::SigningRequest),
        "PKCS7" | "CMS" | "PKCS #7 SIGNED DATA" => Err(Flaw::Pkcs7),
        "PKCS12" => Err(Flaw::Pkcs12),
        "PUBLIC KEY" | "RSA PUBLIC KEY" => Err(Flaw::PublicKey),
        _ => Err(Flaw::ForeignBlock(number)),
    }
}

fn refuse_remnants(between_blocks: &str, number: usize) -> Result<(), Flaw> {
    if REMNANTS.iter().any(|remnant| between_blocks.contains(remnant)) {
        return Err(Flaw::Truncated(number));
    }
    Ok(())
}
