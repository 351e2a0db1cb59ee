//! PEM, X.509 certificates, chains and private keys. This module knows nothing of Pulumi or Google.
//!
//! Its errors continue a sentence that starts with the name of a field, and never quote the input.

mod certificate;
mod chain;
mod detect_format;
mod error;
mod hostnames;
mod key;
mod key_type;
mod loose_base64;
mod pem;
#[cfg(test)]
mod tests;

pub use certificate::Certificate;
pub use chain::Chain;
pub use error::PemError;
pub use hostnames::Hostnames;
pub use key::{KeyId, PrivateKey};
pub use key_type::KeyType;

fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, bytes))
}
