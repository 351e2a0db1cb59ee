//! The made-up CA that signs managed certificates.
//!
//! Its key is a constant and Ed25519 signs without randomness, so equal runs give equal
//! certificates. The key of a leaf is only a number shaped like an RSA-2048 modulus: a client never
//! sees the private half of a managed certificate, so none is generated.

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, IsCa, Issuer, PKCS_ED25519, PKCS_RSA_SHA256,
    PublicKeyData, SignatureAlgorithm, SigningKey,
};
use time::OffsetDateTime;

use crate::pki::{encode_certificate, sha256};

const CA_NAME: &str = "gcpcerts emulator CA";

/// The PEM chain of a new certificate for `domains`. `seed` decides its key and serial number.
pub(crate) fn sign(
    seed: &str,
    domains: &[String],
    not_before: OffsetDateTime,
    not_after: OffsetDateTime,
) -> Result<String, Box<dyn std::error::Error>> {
    let key = CaKey(Ed25519KeyPair::from_seed_unchecked(&sha256(CA_NAME.as_bytes()))?);
    let mut ca = CertificateParams::default();
    ca.distinguished_name.push(DnType::CommonName, CA_NAME);
    ca.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);

    let mut leaf = CertificateParams::new(domains)?;
    leaf.distinguished_name.push(DnType::CommonName, domains.first().map_or("", String::as_str));
    (leaf.not_before, leaf.not_after) = (not_before, not_after);
    let leaf = leaf.signed_by(&LeafKey::new(seed), &Issuer::from_params(&ca, &key))?;
    Ok(encode_certificate(leaf.der()) + &encode_certificate(ca.self_signed(&key)?.der()))
}

struct CaKey(Ed25519KeyPair);

impl PublicKeyData for CaKey {
    fn der_bytes(&self) -> &[u8] {
        self.0.public_key().as_ref()
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &PKCS_ED25519
    }
}

impl SigningKey for CaKey {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        Ok(self.0.sign(message).as_ref().to_vec())
    }
}

/// A DER `RSAPublicKey`.
struct LeafKey(Vec<u8>);

impl LeafKey {
    fn new(seed: &str) -> Self {
        // SEQUENCE { INTEGER of 2048 bits, odd; INTEGER 65537 }
        let mut der = vec![0x30, 0x82, 0x01, 0x0a, 0x02, 0x82, 0x01, 0x01, 0x00, 0xc1];
        der.extend(sha256(seed.as_bytes()).iter().cycle().take(254));
        der.extend([0x01, 0x02, 0x03, 0x01, 0x00, 0x01]);
        Self(der)
    }
}

impl PublicKeyData for LeafKey {
    fn der_bytes(&self) -> &[u8] {
        &self.0
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &PKCS_RSA_SHA256
    }
}
