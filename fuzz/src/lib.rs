//! What the fuzz targets share: their first inputs, and what must hold of any PEM text.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gcpcerts::{Chain, KeyId, PrivateKey};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// Writes a target's first inputs into its corpus, which libFuzzer reads afterwards.
pub fn seed(target: &str, inputs: impl IntoIterator<Item: AsRef<[u8]>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, input) in inputs.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), input).unwrap();
    }
}

/// New PEM blocks, as labels and DER: a CA, then a leaf and its key for each type of key.
pub fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "CA");
    let ca = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let mut blocks = vec![("CERTIFICATE", ca.der().to_vec())];
    for algorithm in [
        &rcgen::PKCS_ECDSA_P256_SHA256,
        &rcgen::PKCS_ECDSA_P384_SHA384,
        &rcgen::PKCS_RSA_SHA256,
        &rcgen::PKCS_ED25519,
    ] {
        let key = KeyPair::generate_for(algorithm).unwrap();
        let params = CertificateParams::new(["*.example.com".into(), "192.0.2.1".into()]).unwrap();
        blocks.push(("CERTIFICATE", params.signed_by(&key, &ca).unwrap().der().to_vec()));
        blocks.push(("PRIVATE KEY", key.serialize_der()));
    }
    blocks
}

/// One PEM block.
pub fn wrap(label: &str, der: &[u8]) -> String {
    let lines: String = der.chunks(48).map(|line| STANDARD.encode(line) + "\n").collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

/// Any text is refused, or tidies to PEM that means the same and has nothing left to tidy.
pub fn check_pem(text: &str) {
    if let Ok(chain) = Chain::parse(text) {
        let tidy = chain.to_pem();
        assert!(!tidy.contains("PRIVATE KEY"));
        let again = Chain::parse(&tidy).unwrap();
        assert!(again.same_as(&chain) && !again.had_key());
        assert_eq!(again.to_pem(), tidy);
    }
    if let Ok(key) = PrivateKey::parse(text) {
        if let Ok(tidy) = key.expose_pem() {
            assert_eq!(PrivateKey::parse(&tidy).unwrap().id(), key.id());
        }
        assert_eq!(KeyId::from_fingerprint(&key.id().fingerprint()).as_ref(), Some(key.id()));
    }
}
