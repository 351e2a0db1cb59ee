//! The made-up CA that signs managed certificates.
//!
//! Its keys are generated once in a process, when they are first needed. All managed certificates
//! with one algorithm share a key, since generating an RSA key takes longer than a thousand
//! signatures. The CA signs with Ed25519, which uses no randomness, so two emulators in one process
//! that are given the same calls issue the same certificates.

use std::sync::{Arc, LazyLock};

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PKCS_ECDSA_P256_SHA256, PKCS_ED25519, PKCS_RSA_SHA256, SignatureAlgorithm,
};
use time::OffsetDateTime;

use crate::error::{ApiError, Result};
use crate::pki::{encode_certificate, sha256};
use crate::private_key::PrivateKey;

static AUTHORITY: LazyLock<Result<Authority>> = LazyLock::new(Authority::generate);
static RSA_KEY: LazyLock<Result<LeafKey>> = LazyLock::new(|| LeafKey::generate(&PKCS_RSA_SHA256));
static ECDSA_KEY: LazyLock<Result<LeafKey>> =
    LazyLock::new(|| LeafKey::generate(&PKCS_ECDSA_P256_SHA256));

/// What a new certificate is to say.
pub(crate) struct Order {
    /// Any text that no other order has. It decides the serial number.
    pub(crate) id: String,
    pub(crate) domains: Vec<String>,
    /// Whether the key is ECDSA P-256 rather than RSA 2048.
    pub(crate) is_ecdsa: bool,
    pub(crate) not_before: OffsetDateTime,
    pub(crate) not_after: OffsetDateTime,
}

pub(crate) struct Authority {
    issuer: Issuer<'static, KeyPair>,
    /// Its self-signed certificate, as PEM.
    pub(crate) root: String,
}

impl Authority {
    pub(crate) fn shared() -> Result<&'static Self> {
        AUTHORITY.as_ref().map_err(Clone::clone)
    }

    fn generate() -> Result<Self> {
        let key = KeyPair::generate_for(&PKCS_ED25519).map_err(cannot_sign)?;
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "gcpcerts emulator CA");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        let root = encode_certificate(params.self_signed(&key).map_err(cannot_sign)?.der());
        Ok(Self { issuer: Issuer::new(params, key), root })
    }

    /// The PEM chain of a new certificate, root included, and the certificate's key.
    pub(crate) fn sign(&self, order: &Order) -> Result<(String, Arc<PrivateKey>)> {
        let key = if order.is_ecdsa { &ECDSA_KEY } else { &RSA_KEY };
        let key = key.as_ref().map_err(Clone::clone)?;
        let serial: Vec<u8> = sha256(order.id.as_bytes()).into_iter().take(16).collect();
        let common_name = order.domains.first().map_or("", String::as_str);

        let mut params = CertificateParams::new(order.domains.as_slice()).map_err(cannot_sign)?;
        params.distinguished_name.push(DnType::CommonName, common_name);
        params.serial_number = Some(serial.into());
        (params.not_before, params.not_after) = (order.not_before, order.not_after);
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let leaf = params.signed_by(&key.pair, &self.issuer).map_err(cannot_sign)?;
        Ok((encode_certificate(leaf.der()) + &self.root, key.private.clone()))
    }
}

/// One key, in the form that goes into a certificate and in the form that serves it.
struct LeafKey {
    pair: KeyPair,
    private: Arc<PrivateKey>,
}

impl LeafKey {
    fn generate(algorithm: &'static SignatureAlgorithm) -> Result<Self> {
        let pair = KeyPair::generate_for(algorithm).map_err(cannot_sign)?;
        let private = PrivateKey::from_der(pair.serialize_der())
            .ok_or_else(|| cannot_sign(rcgen::Error::CouldNotParseKeyPair))?;
        Ok(Self { pair, private: Arc::new(private) })
    }
}

fn cannot_sign(error: rcgen::Error) -> ApiError {
    ApiError::new(500, format!("cannot sign a certificate: {error}"))
}
