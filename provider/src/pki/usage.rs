//! What a certificate may be used for.

use std::fmt;

use x509_parser::prelude::{ParsedExtension, X509Certificate};

/// The side of a TLS connection that presents a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Server,
    Client,
}

/// What a certificate's key usage and extended key usage allow. An absent extension allows all.
#[derive(Clone, Copy, Debug)]
pub(super) struct AllowedUsages {
    server: bool,
    client: bool,
    /// Whether its key may take part in a handshake.
    pub handshake: bool,
    pub signing_certificates: bool,
}

impl AllowedUsages {
    pub fn of(certificate: &X509Certificate<'_>) -> Self {
        let mut allowed =
            Self { server: true, client: true, handshake: true, signing_certificates: true };
        for extension in certificate.extensions() {
            match extension.parsed_extension() {
                ParsedExtension::ExtendedKeyUsage(usage) => {
                    (allowed.server, allowed.client) = (usage.server_auth, usage.client_auth);
                }
                ParsedExtension::KeyUsage(usage) => {
                    allowed.handshake = usage.digital_signature()
                        || usage.key_encipherment()
                        || usage.key_agreement();
                    allowed.signing_certificates = usage.key_cert_sign();
                }
                _ => {}
            }
        }
        allowed
    }

    pub fn include(self, usage: Usage) -> bool {
        if usage == Usage::Server { self.server } else { self.client }
    }
}

/// Its name among the extended key usages.
impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Server { "serverAuth" } else { "clientAuth" })
    }
}
