//! A TLS client that reports the chain that it was sent.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::crypto::{verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

/// The chain that is served for `hostname`, however bad; `None` if the handshake fails.
pub async fn handshake(port: u16, hostname: &str) -> Option<Vec<Vec<u8>>> {
    let schemes = default_provider().signature_verification_algorithms.supported_schemes();
    verified_handshake(port, hostname, Arc::new(Trusting(schemes))).await
}

pub async fn verified_handshake(
    port: u16,
    hostname: &str,
    verifier: Arc<dyn ServerCertVerifier>,
) -> Option<Vec<Vec<u8>>> {
    let config = ClientConfig::builder_with_provider(Arc::new(default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    let socket = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    let hostname = ServerName::try_from(hostname.to_owned()).unwrap();
    let stream = TlsConnector::from(Arc::new(config)).connect(hostname, socket).await.ok()?;
    Some(stream.get_ref().1.peer_certificates()?.iter().map(|der| der.to_vec()).collect())
}

pub fn chain_of(pem: &str) -> Vec<Vec<u8>> {
    CertificateDer::pem_slice_iter(pem.as_bytes()).map(|der| der.unwrap().to_vec()).collect()
}

/// The usual verifier, with these roots alone.
pub fn webpki(roots: &str) -> Arc<WebPkiServerVerifier> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(chain_of(roots).into_iter().map(CertificateDer::from));
    WebPkiServerVerifier::builder_with_provider(Arc::new(store), Arc::new(default_provider()))
        .build()
        .unwrap()
}

/// Takes any chain from a server that signs with the leaf's key, in one of these schemes.
#[derive(Debug)]
pub struct Trusting(pub Vec<SignatureScheme>);

impl ServerCertVerifier for Trusting {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = default_provider().signature_verification_algorithms;
        verify_tls12_signature(message, leaf, signature, &algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = default_provider().signature_verification_algorithms;
        verify_tls13_signature(message, leaf, signature, &algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.clone()
    }
}
