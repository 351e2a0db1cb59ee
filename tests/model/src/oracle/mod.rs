//! Judges the provider. Nothing here calls its code, or reads its hidden properties.

mod calls;
mod journal;
mod meaning;
pub mod objects;
mod plans;
mod refusals;
pub mod secrets;

pub use journal::{Journal, Rule, Violation};
pub use meaning::{CA_POOL, Labels, Meaning};
pub use plans::{Intent, Known, Op};
pub use refusals::Remedy;

use crate::world::Cloud;

/// Watches one command's calls.
#[derive(Clone, Copy)]
pub struct Oracle<'a> {
    pub journal: &'a Journal,
    pub cloud: &'a Cloud,
}
