//! What text means: one module for each kind of value that has more than one spelling.
//!
//! Errors here continue a sentence that starts with the field's path, and never quote the input.

mod certificate;
mod chain;
pub mod domain;
pub mod duration;
mod flaw;
mod key;
mod key_type;
pub mod label;
mod memo;
mod misfit;
mod name;
mod pem;
mod project;
#[cfg(test)]
mod tests;

pub use certificate::Certificate;
pub use chain::Chain;
pub use flaw::Flaw;
pub use key::{KeyId, PrivateKey};
pub use name::Name;
pub use project::{ProjectNumbers, Undecided, is_project_number, project};

fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, bytes))
}
