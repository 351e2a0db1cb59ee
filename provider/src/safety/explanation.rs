//! One line of explanation. It starts with the kinds of change, which `refuse` can turn into errors.

use std::fmt;

use super::ChangeKind;

/// The most names or CAs that one line lists.
const LISTED: usize = 10;

/// One line.
#[derive(Debug, Default)]
pub struct Explanation {
    pub kinds: Vec<ChangeKind>,
    pub(super) clauses: Vec<String>,
}

pub fn list(items: &[String]) -> String {
    match items.split_at_checked(LISTED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ if items.is_empty() => "no name".to_owned(),
        _ => items.join(", "),
    }
}

impl Explanation {
    pub(super) fn add(&mut self, kind: ChangeKind, clause: String) {
        if let Err(at) = self.kinds.binary_search(&kind) {
            self.kinds.insert(at, kind);
        }
        self.clauses.push(clause);
    }

    pub(super) fn if_any_kind(self) -> Option<Self> {
        (!self.kinds.is_empty()).then_some(self)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds: Vec<_> = self.kinds.iter().map(|kind| kind.name()).collect();
        let separator = if kinds.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", kinds.join(", "), self.clauses.join("; "))
    }
}
