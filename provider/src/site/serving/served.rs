//! One certificate, as its clients see it.

use time::OffsetDateTime;

use super::Entry;
use super::issuance::{self, Stage};
use crate::google::Name;
use crate::kinds::{DomainFormat, GLOBAL};
use crate::model::{Form, Value, Wire};
use crate::pki::{Chain, Hostnames, KeyType, Roots, Usage};
use crate::site::chain::{Assessment, Before};
use crate::site::findings::{Cause, ChangeKind, Finding};

const DEFAULT_SCOPE: &str = "DEFAULT";

/// A certificate that is live, or that the program asks for.
#[derive(Clone)]
pub struct Served {
    pub name: Name,
    pub stage: Stage,
    pub hostnames: Hostnames,
    /// `None` until it is issued.
    pub assessment: Option<Assessment>,
    /// The start of its validity, if that is a few minutes ahead.
    pub starts_later: Option<String>,
    pub usage: Usage,
    /// Whether it is issued only once an entry has it.
    pub needs_entry: bool,
    /// Whether Google has it issued by a CA that browsers trust.
    pub is_public: bool,
    /// Its DNS authorizations, as far as their ids are known.
    pub authorizations: Vec<Name>,
    /// Whether an entry can have it. Only a global certificate with the default scope can be in one.
    pub fits_entries: bool,
    /// Whether `usedBy` names something other than an entry.
    pub(super) has_direct_user: bool,
}

impl Served {
    /// A live certificate, from its outputs or from the API's object.
    pub fn live<F: Form>(
        name: Name,
        object: &Value<F>,
        roots: &Roots,
        now: OffsetDateTime,
    ) -> Self {
        let chain = issuance::live_chain(object).filter(|_| issuance::is_issued(object, now));
        Self::new(name, object, chain, roots, now)
    }

    /// A certificate with these inputs or outputs, and with this `chain` if it has one yet.
    pub fn new<F: Form>(
        name: Name,
        object: &Value<F>,
        chain: Option<Chain>,
        roots: &Roots,
        now: OffsetDateTime,
    ) -> Self {
        let (stage, scope) = (Stage::of(object), scope_of(object));
        let usage = if scope == "CLIENT_AUTH" { Usage::Client } else { Usage::Server };
        let leaf = chain.as_ref().map(Chain::leaf);
        let early = leaf.filter(|leaf| leaf.not_before > now && leaf.is_valid_at(now));
        let starts_later = early.map(|leaf| leaf.starts());
        let is_managed = stage != Stage::Uploaded;
        let is_public = is_managed && !issuance::is_from_private_ca(object);
        let mut assessment = chain.map(|chain| Assessment::new(chain, usage, roots, now));
        // Google may use a root that is newer than our list.
        assessment.iter_mut().for_each(|assessment| assessment.is_public |= is_public);
        let hostnames = match &assessment {
            Some(uploaded) if stage == Stage::Uploaded => uploaded.hostnames.clone(),
            // An upload whose chain we cannot read still serves the names that Google has found.
            _ => listed_names(object),
        };
        Self {
            stage,
            hostnames,
            assessment,
            starts_later,
            usage,
            needs_entry: is_managed && !issuance::is_issued_unattached(object),
            is_public,
            authorizations: issuance::authorizations(object),
            fits_entries: fits_entries(&name, object),
            has_direct_user: has_direct_user(object),
            name,
        }
    }

    /// The same certificate under another spelling of its name.
    pub fn named(self, name: &Name) -> Self {
        Self { name: name.clone(), ..self }
    }

    /// The same certificate a little later, when it may have become valid.
    pub fn at(self, now: OffsetDateTime) -> Self {
        let has_started = self.chain().is_some_and(|chain| chain.leaf().not_before <= now);
        Self { starts_later: self.starts_later.filter(|_| !has_started), ..self }
    }

    /// Whether a proxy holds it directly, or may. Regional proxies, Media CDN and backend configs
    /// may use a certificate without a trace in `usedBy`.
    pub fn may_be_held_directly(&self) -> bool {
        self.has_direct_user || !self.fits_entries
    }

    /// Whether the live certificate `other` may be held by a proxy that could take this one instead.
    /// `scope` is this one's, and `other` is in the same location.
    pub fn may_replace(&self, scope: &str, other: &Wire) -> bool {
        scope_of(other) == scope && (!self.fits_entries || has_direct_user(other))
    }

    /// Whether it has a host in common with the live certificate `other`, whose chain is not parsed.
    pub fn shares_a_name_with(&self, other: &Wire) -> bool {
        let names = listed_names(other);
        names.iter().any(|name| self.covers(name))
            || self.hostnames.iter().any(|name| names.cover(name))
    }

    /// Whether `other` is the same object with the same chain.
    pub fn is_same(&self, other: &Self) -> bool {
        self.name == other.name
            && self.chain().map(Chain::fingerprints) == other.chain().map(Chain::fingerprints)
            && self.chain().map(|own| &own.leaf().key) == other.chain().map(|own| &own.leaf().key)
    }

    /// Whether Google can serve it. A managed one with a valid chain is served in any state.
    pub fn is_issued(&self) -> bool {
        self.assessment.is_some() || matches!(self.stage, Stage::Uploaded | Stage::Active)
    }

    /// Whether Google is still to issue it.
    pub fn is_pending(&self) -> bool {
        self.stage == Stage::Provisioning && !self.is_issued()
    }

    /// Whether it has a name for `host`.
    pub fn covers(&self, host: &str) -> bool {
        self.hostnames.cover(host)
    }

    /// Whether its names and its leaf satisfy a client that asks for `host`. Its chain may still be
    /// broken, which some clients get over by fetching what is missing.
    pub fn is_usable_for(&self, host: &str) -> bool {
        let is_valid = |own: &Assessment| own.invalidity.is_none() && own.unfitness.is_none();
        self.is_issued() && self.covers(host) && self.assessment.as_ref().is_none_or(is_valid)
    }

    /// The fault of serving it for a `host` that it does not cover.
    pub fn lacking(&self, host: &str, remedy: &str) -> Finding {
        let names = self.hostnames.iter().cloned().collect();
        let cause = Cause::HostNotCovered { certificate: self.name.id.clone(), names };
        Finding::new(ChangeKind::HostnameDropped, true, cause, remedy).for_host(host)
    }

    pub fn chain(&self) -> Option<&Chain> {
        self.assessment.as_ref().map(|assessment| &assessment.chain)
    }

    /// Whether its clients may have no roots but those of browsers.
    pub fn has_public_root(&self) -> bool {
        self.is_public || self.assessment.as_ref().is_some_and(|own| own.is_public)
    }

    pub fn has_broken_chain(&self) -> bool {
        self.assessment.as_ref().is_some_and(|own| own.verification.is_broken())
    }

    /// Google's own certificates have RSA keys, unless a private CA is told otherwise.
    pub fn is_rsa(&self) -> bool {
        self.chain().is_none_or(|chain| matches!(chain.leaf().key_type, Some(KeyType::Rsa { .. })))
    }

    pub fn as_before(&self) -> Before<'_> {
        match &self.assessment {
            Some(assessment) => Before::Live(assessment),
            None if self.is_public && self.is_issued() => Before::UnseenPublic,
            None => Before::Unseen,
        }
    }

    /// What is wrong with it, other than in its names, for clients that got `before`.
    pub fn faults(&self, before: Before<'_>) -> Vec<Finding> {
        let faults = self.assessment.iter().flat_map(|own| own.faults(before));
        faults.map(|it| Finding { cause: it.cause.in_certificate(&self.name.id), ..it }).collect()
    }
}

/// The `scope` of a certificate in any form.
pub fn scope_of<F: Form>(certificate: &Value<F>) -> &str {
    certificate.get("scope").text().unwrap_or(DEFAULT_SCOPE)
}

fn fits_entries<F: Form>(name: &Name, certificate: &Value<F>) -> bool {
    name.location == GLOBAL && scope_of(certificate) == DEFAULT_SCOPE
}

fn has_direct_user<F: Form>(certificate: &Value<F>) -> bool {
    let users = certificate.texts_under(&["usedBy", "name"]);
    users.iter().any(|user| !user.contains(Entry::COLLECTION))
}

/// The names that Google lists for a certificate, or is asked to issue it for.
fn listed_names<F: Form>(certificate: &Value<F>) -> Hostnames {
    let mut names = issuance::domains(certificate).all_texts();
    if names.is_empty() {
        names = certificate.texts_under(&["sanDnsnames"]);
    }
    names.into_iter().map(DomainFormat::standardise).collect()
}
