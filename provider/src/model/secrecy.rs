//! Which values of a request arrived as secrets.

use std::collections::BTreeMap;

use super::{Path, Spelled};

/// The secret parts of one bag of properties, kept apart so that they do not affect comparisons.
#[derive(Clone, Debug, Default)]
pub struct Secrecy(BTreeMap<Path, Vec<Spelled>>);

impl Secrecy {
    pub fn mark(&mut self, path: Path, value: Spelled) {
        self.0.entry(path).or_default().push(value);
    }

    /// Each secret's path, and the value that it held on arrival.
    pub fn marks(&self) -> impl Iterator<Item = (&Path, &Spelled)> {
        self.0.iter().flat_map(|(path, values)| values.iter().map(move |value| (path, value)))
    }

    /// The paths of the secrets that are, or contain, the value at `path`. The outermost is first.
    pub fn around(&self, path: &Path) -> impl Iterator<Item = Path> {
        let prefix = |length| path.steps().iter().take(length).cloned().collect();
        (1..=path.steps().len()).map(prefix).filter(|prefix| self.0.contains_key(prefix))
    }

    /// Whether the value at `path` is secret, by itself or as part of something larger.
    pub fn hides(&self, path: &Path) -> bool {
        self.around(path).next().is_some()
    }

    /// Whether any part of the value at `path` is secret.
    pub fn touches(&self, path: &Path) -> bool {
        // In the order of paths, those beneath `path` come straight after it.
        self.hides(path) || self.0.range(path..).next().is_some_and(|(next, _)| path.covers(next))
    }

    /// Takes over the marks of `other` whose paths `wanted` accepts.
    pub fn adopt(&mut self, other: &Self, wanted: impl Fn(&Path) -> bool) {
        for (path, value) in other.marks().filter(|(path, _)| wanted(path)) {
            self.mark(path.clone(), value.clone());
        }
    }
}
