//! Private keys. Two are equal when their public keys are, so PKCS#1, PKCS#8 and SEC1 are only
//! different spellings.

use std::fmt;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_ASN1_SIGNING, ECDSA_P384_SHA384_ASN1_SIGNING, EcdsaKeyPair, KeyPair,
    RsaKeyPair, RsaPublicKeyComponents,
};
use rustls::pki_types::alg_id;
use rustls::sign::public_key_to_spki;
use zeroize::Zeroizing;

use super::key_type::rsa_components;
use super::pem::{self, Block, Label};
use super::{Certificate, KeyType, PemError, sha256_hex};

const FINGERPRINT_PREFIX: &str = "public-key-sha256:";

/// Identifies a key pair by the SHA-256 of its public key (SubjectPublicKeyInfo). It is not secret.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyId(String);

/// A private key of a [supported](KeyType::supported) type.
pub struct PrivateKey {
    id: KeyId,
    key_type: KeyType,
    block: Block,
    certificates_in_file: Vec<String>,
}

impl KeyId {
    pub(super) fn of_public_key(spki: &[u8]) -> Self {
        Self(sha256_hex(spki))
    }

    /// Reads what [`fingerprint`](Self::fingerprint) writes.
    pub fn from_fingerprint(text: &str) -> Option<Self> {
        text.strip_prefix(FINGERPRINT_PREFIX).map(|hex| Self(hex.to_owned()))
    }

    /// `public-key-sha256:HEX`, which can be stored or shown in place of the key.
    pub fn fingerprint(&self) -> String {
        format!("{FINGERPRINT_PREFIX}{}", self.0)
    }

    /// The digest alone, in lower-case hex.
    pub fn hex(&self) -> &str {
        &self.0
    }
}

impl PrivateKey {
    /// The one key in `text`, which may hold certificates too.
    ///
    /// Checking an RSA key's private numbers is slow, so that is left to [`Self::expose_pem`].
    pub fn parse(text: &str) -> Result<Self, PemError> {
        let (keys, certificates): (Vec<_>, Vec<_>) =
            pem::blocks(text)?.into_iter().partition(|block| block.label == Label::PrivateKey);
        let mut keys = keys.into_iter().map(Self::from_block);
        let mut key = keys.next().ok_or(PemError::CertificateForKey)??;
        for other in keys {
            if other?.id != key.id {
                return Err(PemError::SeveralKeys);
            }
        }
        key.certificates_in_file = certificates.iter().map(fingerprint).collect();
        Ok(key)
    }

    /// The identity of its key pair.
    pub fn id(&self) -> &KeyId {
        &self.id
    }

    /// The fingerprints of the certificates that came in the same text as the key.
    pub fn certificates_in_file(&self) -> &[String] {
        &self.certificates_in_file
    }

    /// Checks the whole key, and returns it as PKCS#8.
    pub fn expose_pem(&self) -> Result<Zeroizing<String>, PemError> {
        let der = &self.block.der;
        let encode = |pkcs8: &[u8]| Zeroizing::new(pem::encode("PRIVATE KEY", pkcs8));
        let pem = match self.key_type {
            KeyType::Rsa { .. } => RsaKeyPair::from_pkcs8(der)
                .or_else(|_| RsaKeyPair::from_der(der))
                .ok()
                .and_then(|pair| Some(encode(pair.as_der().ok()?.as_ref()))),
            curve => elliptic_pair(curve, der)
                .and_then(|pair| Some(encode(pair.to_pkcs8v1().ok()?.as_ref()))),
        };
        pem.ok_or(PemError::Damaged(self.block.number))
    }

    fn from_block(block: Block) -> Result<Self, PemError> {
        let damaged = || PemError::Damaged(block.number);
        let key_type = KeyType::of_private_key(&block.der).ok_or_else(damaged)?.supported()?;
        let id = KeyId::of_public_key(&public_key(key_type, &block.der).ok_or_else(damaged)?);
        Ok(Self { id, key_type, block, certificates_in_file: Vec::new() })
    }
}

/// The fingerprint of the certificate in `block`, without any trust settings that follow it.
fn fingerprint(block: &Block) -> String {
    Certificate::from_der(&block.der)
        .map_or_else(|| sha256_hex(&block.der), |(it, _)| it.fingerprint)
}

/// The SubjectPublicKeyInfo that goes with a private key.
fn public_key(key_type: KeyType, der: &[u8]) -> Option<Vec<u8>> {
    let algorithm = match key_type {
        KeyType::Rsa { .. } => {
            let (n, e) = rsa_components(der)?;
            return Some(RsaPublicKeyComponents { n, e }.as_der().ok()?.as_ref().to_vec());
        }
        KeyType::P256 => alg_id::ECDSA_P256,
        _ => alg_id::ECDSA_P384,
    };
    Some(public_key_to_spki(&algorithm, elliptic_pair(key_type, der)?.public_key()).to_vec())
}

fn elliptic_pair(curve: KeyType, der: &[u8]) -> Option<EcdsaKeyPair> {
    let algorithm = match curve {
        KeyType::P256 => &ECDSA_P256_SHA256_ASN1_SIGNING,
        _ => &ECDSA_P384_SHA384_ASN1_SIGNING,
    };
    EcdsaKeyPair::from_private_key_der(algorithm, der).ok()
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").field("id", &self.id).finish_non_exhaustive()
    }
}
