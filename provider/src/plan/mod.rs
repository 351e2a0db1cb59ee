//! Check, Diff and refresh as pure functions of a declaration and some values.
//!
//! Everything is compared in [canonical] form, where each meaning has one spelling. What is stored
//! keeps the user's own. There is no I/O here and no clock: callers bring the evidence and the time.

pub mod canonical;
mod check;
mod compare;
mod conceal;
mod diff;
mod explain;
pub mod hidden;
pub mod identity;
mod ignore;
pub mod labels;
mod naming;
mod observe;
mod pair;
mod pem_fields;
mod predict;
#[cfg(test)]
mod tests;

pub use check::{Check, Checked, no_project};
pub use compare::{Action, Change, project_pairs};
pub use conceal::{discreet, secret_paths};
pub use diff::{Collision, Diff, Plan, Purpose};
pub use explain::{Explainer, Served, Tag};
pub use naming::{Autonaming, Naming};
pub use observe::{Observed, Observer};
pub use pair::Pair;
pub use predict::Gaps;

use crate::model::Value;

/// The part of the provider's configuration that bears on plans.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The configured default project.
    pub project: Option<String>,
    /// The environment's project, which serves new resources only.
    pub ambient_project: Option<String>,
    pub default_labels: Value,
    pub ignore_labels: Vec<regex::Regex>,
    pub refuse: Vec<Tag>,
    pub expiry_warning: time::Duration,
    pub deletion_policy: String,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            project: None,
            ambient_project: None,
            default_labels: Value::Null,
            ignore_labels: Vec::new(),
            refuse: vec![Tag::Expired, Tag::HostnameDropped],
            expiry_warning: time::Duration::days(30),
            deletion_policy: "DELETE".to_owned(),
        }
    }
}

impl Policy {
    /// The project for a look-up or an import, which no stored resource has a say in.
    pub fn default_project(&self) -> Option<&str> {
        self.project.as_deref().or(self.ambient_project.as_deref())
    }

    /// What deleting a resource with these inputs does.
    pub fn deletion_policy<'a>(&'a self, inputs: &'a Value) -> &'a str {
        let own = inputs.get("deletionPolicy").text().filter(|policy| !policy.is_empty());
        own.unwrap_or(&self.deletion_policy)
    }
}
