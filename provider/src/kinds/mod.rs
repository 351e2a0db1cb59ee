//! The kinds of text that have more than one spelling. Each decides when two of its values are equal.
//!
//! Errors here continue a sentence that starts with the field's path, and never quote the input.

mod domain;
mod duration;
mod pem;
mod place;
mod reference;
mod secret_version;
#[cfg(test)]
mod tests;

pub use domain::DomainFormat;
pub use duration::{DurationFormat, parse_duration};
pub use pem::{Certificates, CertificatesFormat, Key, KeyFormat};
pub use place::{GLOBAL, Place};
pub use reference::{ProjectFormat, Reference, ReferenceFormat};
pub use secret_version::SecretVersionFormat;
