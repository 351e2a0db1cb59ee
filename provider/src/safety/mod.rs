//! Explains what a plan changes, and decides whether that is refused.

mod authorities;
mod change_kind;
mod expiry;
mod explain;
mod explanation;

pub use change_kind::ChangeKind;
pub use expiry::expiry_warnings;
pub use explain::{Explainer, Served};

/// The provider's settings on what to refuse and what to warn of.
#[derive(Clone, Debug)]
pub struct Policy {
    pub refuse: Vec<ChangeKind>,
    pub expiry_warning: time::Duration,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            refuse: vec![ChangeKind::Expired, ChangeKind::HostnameDropped],
            expiry_warning: time::Duration::days(30),
        }
    }
}
