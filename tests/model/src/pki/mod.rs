//! The few keys and certificates that all life cycles share, generated when the process starts.

use std::sync::LazyLock;

use aws_lc_rs::encoding::{AsDer, EcPrivateKeyRfc5915Der};
use aws_lc_rs::signature::{self, EcdsaKeyPair, EcdsaSigningAlgorithm};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};

/// The one leaf that covers none of the entries' host names.
pub const NARROW: &str = "narrow";
/// In a PKCS#8 RSA-2048 key, the PKCS#1 key starts after this many bytes.
const PKCS8_HEADER: usize = 26;

pub static PKI: LazyLock<Pki> =
    LazyLock::new(|| Pki::generate().expect("keys and certificates can be generated"));

type Generated<T> = Result<T, Box<dyn std::error::Error>>;

pub struct Pki {
    pub certificates: Vec<Certificate>,
    pub keys: Vec<Key>,
}

pub struct Certificate {
    pub name: &'static str,
    pub block: Block,
    /// For a leaf, the index of its key.
    pub key: Option<usize>,
}

/// One key as PKCS#8, and as SEC1 or PKCS#1.
pub struct Key {
    pub encodings: [Block; 2],
    /// For each encoding, an offset in bytes at which the next 27 are private.
    pub private_at: [usize; 2],
}

pub struct Block {
    label: &'static str,
    pub base64: String,
    /// The strict form, which is also the emulator's.
    pub pem: String,
}

impl Pki {
    pub fn certificate(&self, name: &str) -> &Certificate {
        self.certificates.iter().find(|each| each.name == name).expect("a name from the tables")
    }

    /// The names of the certificates in strict PEM.
    pub fn names_in<'a>(&'a self, pem: &'a str) -> impl Iterator<Item = &'static str> {
        pem.split_inclusive("-----END CERTIFICATE-----\n").map(|block| {
            let known = self.certificates.iter().find(|each| each.block.pem == block);
            known.map_or("a certificate from elsewhere", |each| each.name)
        })
    }

    fn generate() -> Generated<Self> {
        let mut certificates = Vec::new();
        let mut add = |name, certificate: rcgen::Certificate, key| {
            let block = Block::new("CERTIFICATE", certificate.der());
            certificates.push(Certificate { name, block, key });
        };
        let mut issuer = None;
        for name in ["root-c", "root-b", "root-a", "intermediate"] {
            let (mut params, key) = (params(name, &[])?, KeyPair::generate()?);
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            match issuer.as_ref().filter(|_| name == "intermediate") {
                Some(root) => add(name, params.signed_by(&key, root)?, None),
                None => add(name, params.self_signed(&key)?, None),
            }
            issuer = Some(Issuer::new(params, key));
        }
        let issuer = issuer.ok_or("no CA")?;

        let (p256, p384) = (&rcgen::PKCS_ECDSA_P256_SHA256, &rcgen::PKCS_ECDSA_P384_SHA384);
        let pairs = [p256, p256, p384, &rcgen::PKCS_RSA_SHA256].map(KeyPair::generate_for);
        let pairs = pairs.into_iter().collect::<Result<Vec<_>, _>>()?;
        let leaves =
            [("first", 0), ("renewed", 0), ("rekeyed", 1), (NARROW, 1), ("p384", 2), ("rsa", 3)];
        for (name, key) in leaves {
            let covered = if name == NARROW { "example.net" } else { "*.example.com" };
            add(name, params(name, &[covered])?.signed_by(&pairs[key], &issuer)?, Some(key));
        }
        let keys = vec![
            Key::elliptic(&pairs[0], &signature::ECDSA_P256_SHA256_ASN1_SIGNING)?,
            Key::elliptic(&pairs[1], &signature::ECDSA_P256_SHA256_ASN1_SIGNING)?,
            Key::elliptic(&pairs[2], &signature::ECDSA_P384_SHA384_ASN1_SIGNING)?,
            Key::rsa(&pairs[3]),
        ];
        Ok(Self { certificates, keys })
    }
}

impl Key {
    fn elliptic(pair: &KeyPair, curve: &'static EcdsaSigningAlgorithm) -> Generated<Self> {
        let pkcs8 = pair.serialized_der();
        let sec1: EcPrivateKeyRfc5915Der =
            EcdsaKeyPair::from_pkcs8(curve, pkcs8)?.private_key().as_der()?;
        let encodings =
            [Block::new("PRIVATE KEY", pkcs8), Block::new("EC PRIVATE KEY", sec1.as_ref())];
        Ok(Self { encodings, private_at: [39, 9] })
    }

    fn rsa(pair: &KeyPair) -> Self {
        let pkcs8 = pair.serialized_der();
        let pkcs1 = Block::new("RSA PRIVATE KEY", &pkcs8[PKCS8_HEADER..]);
        Self { encodings: [Block::new("PRIVATE KEY", pkcs8), pkcs1], private_at: [600, 600] }
    }
}

impl Block {
    fn new(label: &'static str, der: &[u8]) -> Self {
        let block = Self { label, base64: STANDARD.encode(der), pem: String::new() };
        Self { pem: block.wrapped(64), ..block }
    }

    /// PEM with lines of `width`.
    pub fn wrapped(&self, width: usize) -> String {
        let lines = self.base64.as_bytes().chunks(width).map(String::from_utf8_lossy);
        let (label, body) = (self.label, lines.collect::<Vec<_>>().join("\n"));
        format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
    }
}

fn params(name: &str, covered: &[&str]) -> Generated<CertificateParams> {
    let covered: Vec<_> = covered.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(covered)?;
    params.distinguished_name.push(DnType::CommonName, name);
    Ok(params)
}
