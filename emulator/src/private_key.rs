//! Private keys, which are kept for handshakes and for nothing else.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_ASN1_SIGNING, ECDSA_P384_SHA384_ASN1_SIGNING, EcdsaKeyPair, KeyPair,
    RsaKeyPair,
};
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::SigningKey;

use crate::pki::{blocks, hex_sha256, sha256};

const CACHED_KEYS: usize = 4096;

/// An RSA, P-256 or P-384 key. It has neither `Debug` nor `Serialize`, so it cannot be printed.
pub(crate) struct PrivateKey {
    /// The public half, as in [`crate::pki::Certificate::public_key`].
    pub(crate) public_key: Vec<u8>,
    /// The hex SHA-256 of the public half's SubjectPublicKeyInfo.
    pub(crate) fingerprint: String,
    der: Vec<u8>,
    signer: OnceLock<Option<Arc<dyn SigningKey>>>,
}

impl PrivateKey {
    fn from_pem(pem: &str) -> Option<Self> {
        let (_, der) =
            blocks(pem)?.into_iter().find(|(label, _)| label.ends_with("PRIVATE KEY"))?;
        Self::from_der(der)
    }

    /// Guess: PKCS#1 and SEC1 are accepted beside PKCS#8, the only encoding that was recorded.
    pub(crate) fn from_der(der: Vec<u8>) -> Option<Self> {
        if let Ok(pair) = RsaKeyPair::from_pkcs8(&der).or_else(|_| RsaKeyPair::from_der(&der)) {
            let key = pair.public_key();
            return Some(Self::new(der, key.as_ref(), key.as_der().ok()?.as_ref()));
        }
        let pair = [&ECDSA_P256_SHA256_ASN1_SIGNING, &ECDSA_P384_SHA384_ASN1_SIGNING]
            .into_iter()
            .find_map(|curve| EcdsaKeyPair::from_private_key_der(curve, &der).ok())?;
        let key = pair.public_key();
        Some(Self::new(der, key.as_ref(), key.as_der().ok()?.as_ref()))
    }

    fn new(der: Vec<u8>, public_key: &[u8], public_key_info: &[u8]) -> Self {
        let (public_key, fingerprint) = (public_key.to_vec(), hex_sha256(public_key_info));
        Self { public_key, fingerprint, der, signer: OnceLock::new() }
    }

    /// The key as TLS needs it. It is loaded at the first handshake, since most keys meet none.
    pub(crate) fn signer(&self) -> Option<Arc<dyn SigningKey>> {
        let load = || any_supported_type(&PrivateKeyDer::try_from(self.der.as_slice()).ok()?).ok();
        self.signer.get_or_init(load).clone()
    }
}

/// Keys by the digest of their PEM text, since loading an RSA key is slow.
#[derive(Default)]
pub(crate) struct KeyCache(HashMap<Vec<u8>, Option<Arc<PrivateKey>>>);

impl KeyCache {
    pub(crate) fn parse(&mut self, pem: &str) -> Option<&Arc<PrivateKey>> {
        if self.0.len() >= CACHED_KEYS {
            self.0.clear();
        }
        let entry = self.0.entry(sha256(pem.as_bytes()));
        entry.or_insert_with(|| PrivateKey::from_pem(pem).map(Arc::new)).as_ref()
    }
}
