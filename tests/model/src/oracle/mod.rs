//! Judges the provider. Nothing here calls its code, or reads its hidden properties.

mod journal;
mod meaning;
pub mod objects;
mod plans;
pub mod secrets;
mod writes;

pub use journal::{Journal, Rule, Violation};
pub use meaning::{CA_POOL, Labels, Meaning};
pub use plans::{Intent, Known, Op};
pub use writes::{Oracle, Remedy};
