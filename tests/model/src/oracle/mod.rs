//! Judges the provider. Nothing here calls its code, or reads its hidden properties.

mod calls;
mod defect;
mod deletes;
mod handshakes;
mod journal;
mod meaning;
pub mod objects;
mod plans;
mod refusals;
pub mod secrets;
mod served;
mod sites;
mod verdicts;

use std::collections::BTreeSet;

pub use defect::{Defect, Defects};
pub use handshakes::{Consent, Handshakes};
pub use journal::{Journal, Record, Rule, Violation};
pub use meaning::{CA_POOL, Labels, Meaning};
pub use plans::{Intent, Known, Op};
pub use refusals::Remedy;
pub use served::{Client, Served};

use crate::world::Cloud;

/// Watches one command's calls.
#[derive(Clone, Copy)]
pub struct Oracle<'a> {
    pub journal: &'a Journal,
    pub cloud: &'a Cloud,
    /// The managed certificates that were `ACTIVE` when the command began.
    pub issued_at_start: &'a BTreeSet<String>,
}
