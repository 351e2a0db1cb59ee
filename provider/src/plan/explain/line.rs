//! One line of explanation. It starts with stable tags, which `refuse` can turn into errors.

use std::fmt;

/// The most names or CAs that one line lists.
const LISTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    Replace,
    Rollback,
    Expired,
    Renewal,
    ReKey,
    NamesAdded,
    NamesRemoved,
    HostnameDropped,
    IssuerChanged,
    CaAdded,
    CaRemoved,
}

impl Tag {
    pub const ALL: [(Self, &str); 11] = [
        (Self::Replace, "replace"),
        (Self::Rollback, "rollback"),
        (Self::Expired, "expired"),
        (Self::Renewal, "renewal"),
        (Self::ReKey, "re-key"),
        (Self::NamesAdded, "names-added"),
        (Self::NamesRemoved, "names-removed"),
        (Self::HostnameDropped, "hostname-dropped"),
        (Self::IssuerChanged, "issuer-changed"),
        (Self::CaAdded, "ca-added"),
        (Self::CaRemoved, "ca-removed"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(tag, _)| *tag == self).map_or("", |(_, name)| name)
    }

    /// Whether the change may harm what is being served.
    pub fn is_alarming(self) -> bool {
        matches!(self, Self::Rollback | Self::Expired | Self::HostnameDropped)
    }
}

/// One line.
#[derive(Debug, Default)]
pub struct Explanation {
    pub tags: Vec<Tag>,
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
    pub(super) fn add(&mut self, tag: Tag, clause: String) {
        if let Err(at) = self.tags.binary_search(&tag) {
            self.tags.insert(at, tag);
        }
        self.clauses.push(clause);
    }

    pub(super) fn if_tagged(self) -> Option<Self> {
        (!self.tags.is_empty()).then_some(self)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tags: Vec<_> = self.tags.iter().map(|tag| tag.name()).collect();
        let separator = if tags.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", tags.join(", "), self.clauses.join("; "))
    }
}
