//! What is wrong with one input.

use std::fmt;

use super::Path;

/// An error that reads as a sentence: the field's path, then the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: Path,
    /// Continues the sentence that the path begins. Never quotes the input.
    pub message: String,
}

impl Problem {
    pub fn new(path: Path, message: impl fmt::Display) -> Self {
        Self { path, message: message.to_string() }
    }

    pub fn at(keys: &[&str], message: impl fmt::Display) -> Self {
        Self::new(Path::of(keys), message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path, self.message)
    }
}

/// The candidate that is most like a mistyped name.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    candidates.max_by(|a, b| similarity(typed, a).total_cmp(&similarity(typed, b)))
}

/// What to do about a name that is none of the candidates.
pub fn spelling_advice<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    let meant = nearest(typed, candidates).filter(|nearest| similarity(typed, nearest) > 0.8);
    meant.map_or_else(|| "Remove it".to_owned(), |meant| format!("Did you mean {meant}?"))
}

/// Compares names from their ends. The last word says what a field is, so it should weigh most.
fn similarity(a: &str, b: &str) -> f64 {
    let backwards = |name: &str| -> String {
        name.chars().rev().filter(|c| *c != '_').take(64).collect::<String>().to_lowercase()
    };
    strsim::jaro_winkler(&backwards(a), &backwards(b))
}
