//! Private keys. Two are equal when their public keys are, so PKCS#1, PKCS#8 and SEC1 are spellings.

use std::fmt;
use std::sync::Arc;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_ASN1_SIGNING, ECDSA_P384_SHA384_ASN1_SIGNING, EcdsaKeyPair, KeyPair,
    RsaKeyPair,
};
use rustls::pki_types::alg_id;
use rustls::sign::public_key_to_spki;
use zeroize::Zeroizing;

use super::key_type::KeyType;
use super::memo::Memo;
use super::pem::{self, Block, Label};
use super::{Flaw, sha256_hex};

const STAND_IN_PREFIX: &str = "public-key-sha256:";

static PARSED: Memo<PrivateKey> = Memo::new();

/// A key pair's identity: the SHA-256 of its SubjectPublicKeyInfo. It gives nothing away.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyId(String);

/// A private key of a type that Google takes.
pub struct PrivateKey {
    id: KeyId,
    pkcs8: Zeroizing<Vec<u8>>,
    /// The fingerprints of certificates that were in the same text.
    companions: Vec<String>,
}

impl KeyId {
    pub(super) fn of_public_key(spki: &[u8]) -> Self {
        Self(sha256_hex(spki))
    }

    /// The identity of a key given as PEM or as its [stand-in](Self::stand_in).
    pub fn of_text(text: &str) -> Result<Self, Flaw> {
        match Self::from_stand_in(text) {
            Some(id) => Ok(id),
            None => Ok(PrivateKey::parse(text)?.id.clone()),
        }
    }

    /// Reads what [`stand_in`](Self::stand_in) writes.
    pub fn from_stand_in(text: &str) -> Option<Self> {
        text.strip_prefix(STAND_IN_PREFIX).map(|hex| Self(hex.to_owned()))
    }

    /// What takes the key's place in comparisons and, for a write-only key, in state.
    pub fn stand_in(&self) -> String {
        format!("{STAND_IN_PREFIX}{}", self.0)
    }

    /// Lower-case hex.
    pub fn hex(&self) -> &str {
        &self.0
    }
}

impl PrivateKey {
    /// The one key in `text`, which may hold certificates too.
    pub fn parse(text: &str) -> Result<Arc<Self>, Flaw> {
        PARSED.parse(text, |text| {
            let (keys, certificates): (Vec<_>, Vec<_>) =
                pem::blocks(text)?.into_iter().partition(|block| block.label == Label::PrivateKey);
            let mut keys = keys.iter().map(Self::load);
            let mut key = keys.next().ok_or(Flaw::CertificateForKey)??;
            for other in keys {
                if other?.id != key.id {
                    return Err(Flaw::SeveralKeys);
                }
            }
            key.companions = certificates.iter().map(|block| sha256_hex(&block.der)).collect();
            Ok(key)
        })
    }

    /// Its identity.
    pub fn id(&self) -> &KeyId {
        &self.id
    }

    /// The fingerprints of the certificates that came in the same text.
    pub fn companions(&self) -> &[String] {
        &self.companions
    }

    /// The key as PKCS#8, the one encoding that the API is known to take.
    pub fn expose_pem(&self) -> Zeroizing<String> {
        Zeroizing::new(pem::encode("PRIVATE KEY", &self.pkcs8))
    }

    fn load(block: &Block) -> Result<Self, Flaw> {
        let damaged = Flaw::Damaged(block.number);
        let key_type = KeyType::of_private_key(&block.der).ok_or(damaged.clone())?.accepted()?;
        let (spki, pkcs8) = reencode(key_type, &block.der).ok_or(damaged)?;
        Ok(Self { id: KeyId::of_public_key(&spki), pkcs8, companions: Vec::new() })
    }
}

/// Validates a key, and returns its SubjectPublicKeyInfo and its PKCS#8 form.
fn reencode(key_type: KeyType, der: &[u8]) -> Option<(Vec<u8>, Zeroizing<Vec<u8>>)> {
    let (curve, algorithm) = match key_type {
        KeyType::Rsa { .. } => {
            let pair = RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)).ok()?;
            let spki = pair.public_key().as_der().ok()?.as_ref().to_vec();
            return Some((spki, pair.as_der().ok()?.as_ref().to_vec().into()));
        }
        KeyType::Named("P-256") => (&ECDSA_P256_SHA256_ASN1_SIGNING, alg_id::ECDSA_P256),
        _ => (&ECDSA_P384_SHA384_ASN1_SIGNING, alg_id::ECDSA_P384),
    };
    let pair = EcdsaKeyPair::from_private_key_der(curve, der).ok()?;
    // Certificates hold the point uncompressed, whichever way the key file has it.
    let spki = public_key_to_spki(&algorithm, pair.public_key()).to_vec();
    Some((spki, pair.to_pkcs8v1().ok()?.as_ref().to_vec().into()))
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").field("id", &self.id).finish_non_exhaustive()
    }
}
