//! The resources that a program can declare, and what it can choose about each.

use super::Choice;

/// A logical name. Each slot refers only to earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Map0,
    Map1,
    Auth0,
    Auth1,
    Issuance,
    Trust,
    /// The first two certificates are those that entries serve.
    Cert0,
    Cert1,
    Cert2,
    Cert3,
    Cert4,
    Cert5,
    Entry0,
    Entry1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    CertificateMap,
    DnsAuthorization,
    CertificateIssuanceConfig,
    TrustConfig,
    Certificate,
    CertificateMapEntry,
}

impl Slot {
    pub const ALL: [Self; 14] = {
        use Slot::*;
        [
            Map0, Map1, Auth0, Auth1, Issuance, Trust, Cert0, Cert1, Cert2, Cert3, Cert4, Cert5,
            Entry0, Entry1,
        ]
    };
    pub const SERVED: [Self; 2] = [Self::Cert0, Self::Cert1];
    /// The certificate that a proxy may hold directly.
    pub const HELD: Self = Self::Cert2;
    pub const LEVELS: std::ops::Range<u8> = 0..3;

    /// The slot that named the object `id`. Generated and fixed names both start with the slot's.
    pub fn of_id(id: &str) -> Option<Self> {
        let name = id.rsplit('/').next()?;
        Self::ALL.into_iter().find(|slot| name.starts_with(&slot.name()))
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Map0 | Self::Map1 => Kind::CertificateMap,
            Self::Auth0 | Self::Auth1 => Kind::DnsAuthorization,
            Self::Issuance => Kind::CertificateIssuanceConfig,
            Self::Trust => Kind::TrustConfig,
            Self::Entry0 | Self::Entry1 => Kind::CertificateMapEntry,
            _ => Kind::Certificate,
        }
    }

    /// Resources of one level never depend on each other.
    pub fn level(self) -> u8 {
        match self.kind() {
            Kind::CertificateMapEntry => 2,
            Kind::Certificate => 1,
            _ => 0,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether the object `id` has a name that was generated for this resource, in any stack.
    pub fn has_generated(self, id: &str) -> bool {
        let name = id.rsplit('/').next().unwrap_or_default();
        let suffix = name.strip_prefix(&format!("{}-", self.name()));
        suffix.is_some_and(|suffix| suffix.chars().all(|digit| digit.is_ascii_hexdigit()))
    }

    pub fn urn(self) -> String {
        self.kind().urn(&self.name())
    }

    /// What can be edited. A resource that others refer to stays where they can reach it.
    pub fn choices(self) -> Vec<Choice> {
        use Choice::*;
        let own: &[Choice] = match self {
            Self::Map0 | Self::Map1 => &[Tags],
            Self::Auth0 => &[Tags, RecordType],
            Self::Auth1 => &[Tags, RecordType, Domain],
            Self::Issuance => &[Tags, Lifetime, Window, Algorithm, Pool],
            Self::Trust => &[Project, Location, Tags, Anchors, Intermediates, Spiffe, Allowlist],
            Self::Cert0 | Self::Cert1 => &[Tags, Source, Chain, KeyField, ExtraDomain, Wait],
            Self::Entry0 | Self::Entry1 => &[Map, Certificates, Hostname],
            _ => &[Project, Location, Tags, Source, Chain, KeyField, ExtraDomain, Wait, Scope],
        };
        let guards: &[Choice] = match self.kind() {
            Kind::Certificate | Kind::CertificateMapEntry => &[Allow, AllowedHost, Policy],
            Kind::TrustConfig => &[Allow, Policy],
            Kind::CertificateMap => &[Policy],
            Kind::DnsAuthorization | Kind::CertificateIssuanceConfig => &[],
        };
        [&[Name, Description, Labels, Ignore], own, guards].concat()
    }
}

impl Kind {
    pub fn urn(self, logical_name: &str) -> String {
        format!("urn:pulumi:s::p::gcpcerts:index:{self:?}::{logical_name}")
    }

    /// Its collection, and the query parameter that names a new member.
    pub fn collection(self) -> (&'static str, &'static str) {
        match self {
            Self::CertificateMap => ("certificateMaps", "certificateMapId"),
            Self::DnsAuthorization => ("dnsAuthorizations", "dnsAuthorizationId"),
            Self::CertificateIssuanceConfig => {
                ("certificateIssuanceConfigs", "certificateIssuanceConfigId")
            }
            Self::TrustConfig => ("trustConfigs", "trustConfigId"),
            Self::Certificate => ("certificates", "certificateId"),
            Self::CertificateMapEntry => ("certificateMapEntries", "certificateMapEntryId"),
        }
    }
}
