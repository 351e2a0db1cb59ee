//! Which values of a request arrived as secrets.

use super::{Path, Spelled};

/// The secret parts of one bag of properties, kept apart so that they do not affect comparisons.
#[derive(Clone, Debug, Default)]
pub struct Secrecy(Vec<(Path, Spelled)>);

impl Secrecy {
    pub fn mark(&mut self, path: Path, value: Spelled) {
        self.0.push((path, value));
    }

    /// Each secret's path, and the value that it held on arrival.
    pub fn marks(&self) -> impl Iterator<Item = &(Path, Spelled)> {
        self.0.iter()
    }

    /// Whether the value at `path` is secret, by itself or as part of something larger.
    pub fn hides(&self, path: &Path) -> bool {
        self.0.iter().any(|(secret, _)| secret.covers(path))
    }

    /// Whether any part of the value at `path` is secret.
    pub fn touches(&self, path: &Path) -> bool {
        self.hides(path) || self.0.iter().any(|(secret, _)| path.covers(secret))
    }

    /// Takes over the marks of `other` whose paths `wanted` accepts.
    pub fn adopt(&mut self, other: &Self, wanted: impl Fn(&Path) -> bool) {
        self.0.extend(other.0.iter().filter(|(path, _)| wanted(path)).cloned());
    }

    /// Every secret text, so that messages can be kept clear of them.
    pub fn texts(&self) -> Vec<&str> {
        self.0.iter().flat_map(|(_, value)| value.all_texts()).collect()
    }
}
