//! Kinds of change. Their names start each explanation, and are what the `refuse` setting lists.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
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

impl ChangeKind {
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
        Self::ALL.iter().find(|(kind, _)| *kind == self).map_or("", |(_, name)| name)
    }

    /// Whether the change may harm what is being served.
    pub fn is_harmful(self) -> bool {
        matches!(self, Self::Rollback | Self::Expired | Self::HostnameDropped)
    }
}
