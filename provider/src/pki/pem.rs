//! Finds the blocks in PEM text, however untidily it was saved or pasted.
//!
//! Text between blocks means nothing, and neither does white space inside them, real or escaped.
//! Whatever looks like part of a block is returned or refused. Only key parameters are passed over.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use zeroize::Zeroizing;

use super::detect_format::detect_format;
use super::{PemError, loose_base64};

const SIZE_LIMIT: usize = 1 << 20;
const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const DASHES: &str = "-----";
/// Text between blocks that holds one of these is a block with a damaged BEGIN or END line.
const MARKER_FRAGMENTS: [&str; 5] = ["-----B", "--BEG", "--END", "CERTIFICATE--", "KEY--"];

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
pub fn blocks(text: &str) -> Result<Vec<Block>, PemError> {
    if text.len() > SIZE_LIMIT {
        return Err(PemError::TooLarge);
    }
    let mut blocks = Vec::new();
    let mut sections = text.split(BEGIN);
    refuse_damaged_markers(sections.next().unwrap_or_default(), 1)?;
    for (number, section) in (1..).zip(sections) {
        let (label, body, after) = split_section(section).ok_or(PemError::Truncated(number))?;
        if let Some(label) = read_label(label, body, number)? {
            let der = loose_base64::decode(body).ok_or(PemError::Damaged(number))?;
            blocks.push(Block { label, number, der });
        }
        refuse_damaged_markers(after, number + 1)?;
    }
    if blocks.is_empty() { Err(detect_format(text)) } else { Ok(blocks) }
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

/// Splits what follows a BEGIN marker into the label, the body and the text after the block.
fn split_section(section: &str) -> Option<(&str, &str, &str)> {
    let (label, rest) = section.split_once(DASHES)?;
    let (body, rest) = rest.split_once(END)?;
    Some((label, body, rest.strip_prefix(label)?.strip_prefix(DASHES)?))
}

/// `None` for parameters, which are skipped. `openssl ecparam` writes them before a key, and
/// HAProxy keeps its own in the same file as the pair.
fn read_label(label: &str, body: &str, number: usize) -> Result<Option<Label>, PemError> {
    match label {
        "CERTIFICATE" | "X509 CERTIFICATE" | "TRUSTED CERTIFICATE" => Ok(Some(Label::Certificate)),
        "EC PARAMETERS" | "DH PARAMETERS" | "X9.42 DH PARAMETERS" => Ok(None),
        "ENCRYPTED PRIVATE KEY" => Err(PemError::EncryptedKey),
        "OPENSSH PRIVATE KEY" => Err(PemError::OpenSshKey),
        "DSA PRIVATE KEY" => Err(PemError::UnsupportedKey("DSA".to_owned())),
        "PRIVATE KEY" | "RSA PRIVATE KEY" | "EC PRIVATE KEY" if body.contains("Proc-Type:") => {
            Err(PemError::EncryptedKey)
        }
        "PRIVATE KEY" | "RSA PRIVATE KEY" | "EC PRIVATE KEY" => Ok(Some(Label::PrivateKey)),
        "CERTIFICATE REQUEST" | "NEW CERTIFICATE REQUEST" => Err(PemError::SigningRequest),
        "PKCS7" | "CMS" | "PKCS #7 SIGNED DATA" => Err(PemError::Pkcs7),
        "PKCS12" => Err(PemError::Pkcs12),
        "PUBLIC KEY" | "RSA PUBLIC KEY" => Err(PemError::PublicKey),
        _ => Err(PemError::ForeignBlock(number)),
    }
}

fn refuse_damaged_markers(between_blocks: &str, number: usize) -> Result<(), PemError> {
    if MARKER_FRAGMENTS.iter().any(|fragment| between_blocks.contains(fragment)) {
        return Err(PemError::Truncated(number));
    }
    Ok(())
}
