//! What a client makes of a certificate. Nothing is parsed or verified: every uploaded chain is
//! put together from the catalogue, so its defects are known.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Defect::{self, *};
use super::{Defects, Meaning};
use crate::pki::{Facts, PKI, RSA_KEY, Usage};
use crate::program::HOSTS;
use crate::world::Objects;

/// A certificate as a load balancer would serve it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Served {
    /// The names of the uploaded certificates. It is empty if Google issues this one.
    pub chain: Vec<&'static str>,
    pub hostnames: Vec<String>,
    /// Whether it has a chain to send, whatever its `state`.
    pub is_issued: bool,
    /// Whether Google has it issued by a CA that browsers trust.
    pub is_public: bool,
    is_rsa: bool,
    /// The length of the leaf's PEM.
    size: usize,
    is_for_clients: bool,
}

/// What the oracle's clients can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Client {
    Modern,
    RsaOnly,
}

impl Client {
    pub const ALL: [Self; 2] = [Self::Modern, Self::RsaOnly];

    /// Which of an entry's certificates Google sends: ECDSA before RSA, and then the smaller.
    pub fn gets<'a>(self, among: impl IntoIterator<Item = &'a Served>) -> Option<&'a Served> {
        let usable = |it: &&Served| it.is_issued && (it.is_rsa || self == Self::Modern);
        among.into_iter().filter(usable).min_by_key(|it| (it.is_rsa, it.size))
    }

    /// Those that it may get. Google does not say how it measures size, so a refusal is right if
    /// any certificate of the preferred key type does harm.
    pub fn may_get(self, among: &[Served]) -> Vec<&Served> {
        let is_rsa = self.gets(among).map(|it| it.is_rsa);
        among.iter().filter(|it| it.is_issued && Some(it.is_rsa) == is_rsa).collect()
    }
}

impl Served {
    pub fn of_object(object: &Value, objects: &Objects) -> Self {
        let mut served = Self::of_meaning(&Meaning::of_object(object));
        if served.chain.is_empty() {
            let (managed, pem) = (&object["managed"], object["pemCertificate"].as_str());
            let config = managed["issuanceConfig"].as_str().and_then(|id| objects.get(id));
            served.is_issued = pem.is_some();
            served.is_rsa = config.is_none_or(|config| config["keyAlgorithm"] != "ECDSA_P256");
            served.size = pem.and_then(|pem| pem.find("-----END")).unwrap_or_default();
        }
        served
    }

    /// A managed certificate is taken as it will be once it is issued.
    pub fn of_meaning(meaning: &Meaning) -> Self {
        let managed = Self {
            hostnames: meaning.all("managed.domains").map(String::from).collect(),
            is_issued: true,
            is_public: meaning.one("managed.domains").is_some()
                && meaning.one("managed.issuanceConfig").is_none(),
            is_rsa: true,
            is_for_clients: meaning.one("scope") == Some("CLIENT_AUTH"),
            ..Self::default()
        };
        managed.with_chain(meaning.all("selfManaged").map(|name| PKI.certificate(name).facts.name))
    }

    /// The same with another uploaded chain, if that has a leaf.
    pub fn with_chain(self, names: impl IntoIterator<Item = &'static str>) -> Self {
        let uploaded = Self { chain: names.into_iter().collect(), ..self.clone() };
        let Some(leaf) = uploaded.leaf() else { return self };
        Self {
            hostnames: leaf.hostnames.iter().copied().map(String::from).collect(),
            is_issued: true,
            is_rsa: leaf.key == Some(RSA_KEY),
            size: PKI.certificate(leaf.name).block.pem.len(),
            ..uploaded
        }
    }

    /// A managed certificate as it is at first. `None` for an upload.
    pub fn before_issuance(self) -> Option<Self> {
        self.chain.is_empty().then_some(Self { is_issued: false, ..self })
    }

    pub fn in_scope_of(&self, other: &Self) -> Self {
        Self { is_for_clients: other.is_for_clients, ..self.clone() }
    }

    pub fn covers(&self, host: &str) -> bool {
        self.hostnames.iter().any(|name| name_covers(name, host))
    }

    pub fn shares_a_host_with(&self, other: &Self) -> bool {
        HOSTS.iter().any(|host| self.covers(host) && other.covers(host))
    }

    pub fn has_names_of(&self, other: &Self) -> bool {
        BTreeSet::from_iter(&self.hostnames) == BTreeSet::from_iter(&other.hostnames)
    }

    /// Whether a client that trusts the CA at the end of its chain accepts it for `host`.
    pub fn works_for(&self, host: &str) -> bool {
        self.is_issued && self.covers(host) && !self.is_broken() && self.leaf_defects().is_empty()
    }

    /// Whether the clients of `old` accept it, but for defects that are `allowed`.
    pub fn can_succeed(&self, old: &Self, roots: &[&str], allowed: &Defects) -> bool {
        let kinds = self.chain_fault(old, roots);
        (&self.leaf_defects() - &old.leaf_defects()).is_subset(allowed)
            && (kinds.is_empty() || kinds.iter().any(|kind| allowed.contains(kind)))
    }

    /// Whether it is right to refuse the change from `old` to this one as `defect`.
    pub fn is_worse(&self, old: &Self, defect: Defect, roots: &[&str]) -> bool {
        (&self.leaf_defects() - &old.leaf_defects()).contains(&defect)
            || self.chain_fault(old, roots).contains(&defect)
    }

    fn leaf_defects(&self) -> Defects {
        let Some(leaf) = self.leaf() else { return Defects::new() };
        let usage = if self.is_for_clients { Usage::ClientAuth } else { Usage::ServerAuth };
        let is_unfit = leaf.usage.is_some_and(|only| only != usage);
        let defects = [(Expired, leaf.is_expired), (WrongUsage, is_unfit)];
        defects.into_iter().filter_map(|(defect, has)| has.then_some(defect)).collect()
    }

    /// The names for the reason, if there is one, why the clients of `old` reject this chain.
    fn chain_fault(&self, old: &Self, roots: &[&str]) -> &'static [Defect] {
        let is_dead = old.is_broken() && !old.may_hold_cross_certificate(roots);
        if is_dead || old.leaf_defects().contains(&Expired) {
            return &[];
        }
        let issuer = self.leaf().map(|leaf| leaf.issuer);
        // Clients that accept a lone leaf know its issuer, and need nothing else from the chain.
        if old.is_lone_leaf() && old.leaf().map(|leaf| leaf.issuer) == issuer {
            return &[];
        }
        let lacks_known_intermediate =
            self.is_lone_leaf() && issuer.is_some_and(|issuer| old.chain.contains(&issuer));
        if self.is_broken() || lacks_known_intermediate {
            &[ChainBroken]
        } else if self.is_trusted_after(old, roots) {
            &[]
        } else if self.is_lone_leaf() {
            // Nobody can tell a leaf that lacks its intermediate from one under an unknown root.
            &[ChainBroken, Untrusted]
        } else {
            &[Untrusted]
        }
    }

    /// Whom the clients of `old` trust. `roots` are the listed ones, besides Google's private CA.
    fn is_trusted_after(&self, old: &Self, roots: &[&str]) -> bool {
        if old.is_public || self.is_public {
            return self.is_public;
        }
        let (cas, is_self_signed) = (self.cas(), old.leaf().is_some_and(Facts::is_self_signed));
        is_self_signed
            || self.chain.is_empty()
            || cas.iter().any(|ca| roots.contains(ca) || Some(ca) == old.cas().last())
    }

    /// The CAs that an uploaded chain leads through, from the leaf's issuer up.
    fn cas(&self) -> Vec<&'static str> {
        let Some(leaf) = self.leaf() else { return Vec::new() };
        let above = (!self.is_lone_leaf()).then(|| PKI.certificate(leaf.issuer).facts.issuer);
        [leaf.issuer].into_iter().chain(above).collect()
    }

    /// Whether its chain has other CAs in place of the leaf's issuer.
    fn is_broken(&self) -> bool {
        self.chain.len() > 1 && self.leaf().is_some_and(|leaf| !self.chain.contains(&leaf.issuer))
    }

    /// Under an unknown root, an expired copy of the issuer may be one that no client needs.
    fn may_hold_cross_certificate(&self, roots: &[&str]) -> bool {
        let mut held = self.chain.iter().map(|name| PKI.certificate(name).facts);
        held.any(|ca| ca.key.is_none() && ca.is_expired && !roots.contains(&ca.issuer))
    }

    fn is_lone_leaf(&self) -> bool {
        self.chain.len() == 1 && self.leaf().is_some_and(|leaf| !leaf.is_self_signed())
    }

    fn leaf(&self) -> Option<&'static Facts> {
        self.chain.iter().map(|name| PKI.certificate(name).facts).find(|it| it.key.is_some())
    }
}

/// Whether a certificate or an entry for `name` is one for `host`.
pub fn name_covers(name: &str, host: &str) -> bool {
    let parent = host.split_once('.').map(|(_, parent)| parent);
    name == host || name.strip_prefix("*.").is_some_and(|rest| Some(rest) == parent)
}

/// The wildcard one level above `host`.
pub fn wildcard_of(host: &str) -> Option<String> {
    host.split_once('.').map(|(_, parent)| format!("*.{parent}"))
}
