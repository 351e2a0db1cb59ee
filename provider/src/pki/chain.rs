//! Certificate chains and bundles. Two are equal when they hold the same certificates.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::detect_format::detect_der_format;
use super::pem::{self, Block, Label};
use super::{Certificate, KeyId, PemError};

/// One or more distinct certificates.
#[derive(Clone, Debug)]
pub struct Chain {
    leaf: Arc<Certificate>,
    /// Each issuer after the certificate that it issued; unrelated ones last.
    rest: Vec<Arc<Certificate>>,
    had_key: bool,
}

impl Chain {
    /// The certificates in `text`, which may hold a private key too.
    pub fn parse(text: &str) -> Result<Self, PemError> {
        let blocks = pem::blocks(text)?;
        let mut certificates = Vec::new();
        for block in blocks.iter().filter(|block| block.label == Label::Certificate) {
            certificates.push(Arc::new(read_certificate(block)?));
        }
        let had_key = certificates.len() < blocks.len();
        let mut seen = BTreeSet::new();
        certificates.retain(|certificate| seen.insert(certificate.fingerprint.clone()));
        let leaf = leaves(&certificates).min_by_key(|(_, leaf)| leaf.is_ca).map_or(0, |(at, _)| at);
        let chain = Self::arrange(certificates, leaf).ok_or(PemError::KeyForCertificate)?;
        Ok(Self { had_key, ..chain })
    }

    /// This chain with the certificate for `key` as its leaf, if it has one. The key chooses
    /// between certificates that issued none of the others, so the key of an issuer is no match.
    pub fn for_key(&self, key: &KeyId) -> Option<Self> {
        if self.leaf.key == *key {
            return Some(self.clone());
        }
        let certificates: Vec<_> = [&self.leaf].into_iter().chain(&self.rest).cloned().collect();
        let (leaf, _) = leaves(&certificates).find(|(_, leaf)| leaf.key == *key)?;
        Self::arrange(certificates, leaf)
    }

    /// The certificates other than the leaf that issued none of the rest, and are not CAs.
    pub fn other_leaves(&self) -> Vec<&Certificate> {
        let is_leaf =
            |(_, one): &(usize, &Arc<Certificate>)| !one.is_ca && one.subject != self.leaf.issuer;
        let is_twin =
            |one: &Certificate| one.key == self.leaf.key && one.subject == self.leaf.subject;
        let others: BTreeSet<_> = leaves(&self.rest).filter(is_leaf).map(|(at, _)| at).collect();
        self.issuers()
            .enumerate()
            .filter(|(at, one)| others.contains(at) || is_twin(one))
            .map(|(_, one)| one)
            .collect()
    }

    /// A chain of one for each of its certificates.
    pub fn split(&self) -> impl Iterator<Item = Self> {
        let alone = |one| Self { leaf: Arc::clone(one), rest: Vec::new(), had_key: false };
        [&self.leaf].into_iter().chain(&self.rest).map(alone)
    }

    /// Whether both hold the same certificates, in whatever order.
    pub fn same_as(&self, other: &Self) -> bool {
        self.fingerprints() == other.fingerprints()
    }

    /// Whether the text also held a private key.
    pub fn had_key(&self) -> bool {
        self.had_key
    }

    /// The strict PEM form, leaf first.
    pub fn to_pem(&self) -> String {
        self.certificates().map(Certificate::to_pem).collect()
    }

    pub(crate) fn leaf(&self) -> &Certificate {
        &self.leaf
    }

    pub(crate) fn certificates(&self) -> impl Iterator<Item = &Certificate> {
        [&self.leaf].into_iter().chain(&self.rest).map(Arc::as_ref)
    }

    /// Every certificate but the leaf.
    pub(crate) fn issuers(&self) -> impl Iterator<Item = &Certificate> {
        self.rest.iter().map(Arc::as_ref)
    }

    pub(crate) fn fingerprints(&self) -> BTreeSet<&str> {
        self.certificates().map(|certificate| certificate.fingerprint.as_str()).collect()
    }

    fn arrange(mut certificates: Vec<Arc<Certificate>>, leaf: usize) -> Option<Self> {
        let leaf = (leaf < certificates.len()).then(|| certificates.remove(leaf))?;
        let mut by_subject = BTreeMap::<_, Vec<_>>::new();
        for certificate in certificates {
            by_subject.entry(certificate.subject.clone()).or_default().push(certificate);
        }
        let mut rest = Vec::new();
        let mut issuers = VecDeque::from([leaf.issuer.clone()]);
        while let Some(issuer) = issuers.pop_front() {
            for certificate in by_subject.remove(&issuer).unwrap_or_default() {
                issuers.push_back(certificate.issuer.clone());
                rest.push(certificate);
            }
        }
        rest.extend(by_subject.into_values().flatten());
        Some(Self { leaf, rest, had_key: false })
    }
}

fn read_certificate(block: &Block) -> Result<Certificate, PemError> {
    match (Certificate::from_der(&block.der), detect_der_format(&block.der)) {
        // Two certificates that lost the END and BEGIN lines between them must not pass for one.
        (Some((_, rest)), _) if Certificate::from_der(rest).is_some() => {
            Err(PemError::Damaged(block.number))
        }
        (Some((certificate, _)), _) => Ok(certificate),
        // Windows exports PKCS#7 under the label of a certificate.
        (None, Some(PemError::Pkcs7)) => Err(PemError::Pkcs7),
        (None, _) => Err(PemError::Damaged(block.number)),
    }
}

/// The certificates that issued none of the others, with their positions.
fn leaves(certificates: &[Arc<Certificate>]) -> impl Iterator<Item = (usize, &Arc<Certificate>)> {
    let issued = certificates.iter().filter(|c| !c.is_self_issued());
    let issuers: BTreeSet<_> = issued.map(|certificate| &certificate.issuer).collect();
    certificates.iter().enumerate().filter(move |(_, c)| !issuers.contains(&c.subject))
}
