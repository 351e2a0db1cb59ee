//! What is wrong with one input.

use std::fmt;

use super::Path;

/// A refusal that reads as a sentence: the path, then the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: Path,
    /// Continues the sentence that the path begins. Never quotes the input.
    pub predicate: String,
}

impl Problem {
    pub fn new(path: Path, predicate: impl fmt::Display) -> Self {
        Self { path, predicate: predicate.to_string() }
    }

    pub fn at(keys: &[&str], predicate: impl fmt::Display) -> Self {
        Self::new(Path::of(keys), predicate)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path, self.predicate)
    }
}

/// The candidate that a mistyped name most likely meant.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Names end in their noun (`certificatePrivateKey` is a key), so endings weigh most.
    let backwards = |name: &str| -> String {
        name.chars().rev().filter(|c| *c != '_').take(64).collect::<String>().to_lowercase()
    };
    let typed = backwards(typed);
    let likeness = |candidate: &str| strsim::jaro_winkler(&typed, &backwards(candidate));
    candidates.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
