//! Certificate chains and bundles. Two are equal when they hold the same certificates.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::memo::Memo;
use super::pem::{self, Block, Label};
use super::{Certificate, Flaw, KeyId, misfit};

static PARSED: Memo<Chain> = Memo::new();

/// One or more distinct certificates.
#[derive(Debug)]
pub struct Chain {
    leaf: Certificate,
    /// Each issuer after the certificate that it issued; unrelated ones last.
    rest: Vec<Certificate>,
    had_key: bool,
}

impl Chain {
    /// The certificates in `text`, which may hold a private key too.
    pub fn parse(text: &str) -> Result<Arc<Self>, Flaw> {
        PARSED.parse(text, |text| {
            let blocks = pem::blocks(text)?;
            let mut certificates = Vec::new();
            for block in blocks.iter().filter(|block| block.label == Label::Certificate) {
                certificates.push(read_certificate(block)?);
            }
            let had_key = certificates.len() < blocks.len();
            let mut seen = BTreeSet::new();
            certificates.retain(|certificate| seen.insert(certificate.fingerprint.clone()));
            let leaf = ends(&certificates).min_by_key(|(_, end)| end.is_ca).map_or(0, |(at, _)| at);
            let chain = Self::arrange(certificates, leaf).ok_or(Flaw::KeyForCertificate)?;
            Ok(Self { had_key, ..chain })
        })
    }

    /// This chain with the certificate of `key` as its leaf, if it has one. A CA's key is no
    /// match, but the key does choose between several certificates that issued no other.
    pub fn for_key(self: &Arc<Self>, key: &KeyId) -> Option<Arc<Self>> {
        if self.leaf.key == *key {
            return Some(Arc::clone(self));
        }
        let certificates: Vec<_> = self.certificates().cloned().collect();
        let (leaf, _) = ends(&certificates).find(|(_, end)| end.key == *key)?;
        Self::arrange(certificates, leaf).map(Arc::new)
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
        self.certificates().map(|certificate| certificate.pem.as_str()).collect()
    }

    pub(crate) fn leaf(&self) -> &Certificate {
        &self.leaf
    }

    pub(crate) fn certificates(&self) -> impl Iterator<Item = &Certificate> {
        [&self.leaf].into_iter().chain(&self.rest)
    }

    pub(crate) fn fingerprints(&self) -> BTreeSet<&str> {
        self.certificates().map(|certificate| certificate.fingerprint.as_str()).collect()
    }

    fn arrange(mut certificates: Vec<Certificate>, leaf: usize) -> Option<Self> {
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

fn read_certificate(block: &Block) -> Result<Certificate, Flaw> {
    match (Certificate::from_der(&block.der), misfit::identify_der(&block.der)) {
        // Two certificates whose inner markers were lost would otherwise pass for the first.
        (Some((_, rest)), _) if Certificate::from_der(rest).is_some() => {
            Err(Flaw::Damaged(block.number))
        }
        (Some((certificate, _)), _) => Ok(certificate),
        // Windows exports PKCS#7 under the label of a certificate.
        (None, Some(Flaw::Pkcs7)) => Err(Flaw::Pkcs7),
        (None, _) => Err(Flaw::Damaged(block.number)),
    }
}

/// The certificates that issued none of the others, with their positions.
fn ends(certificates: &[Certificate]) -> impl Iterator<Item = (usize, &Certificate)> {
    let issued = certificates.iter().filter(|c| c.issuer != c.subject);
    let issuers: BTreeSet<_> = issued.map(|certificate| &certificate.issuer).collect();
    certificates.iter().enumerate().filter(move |(_, c)| !issuers.contains(&c.subject))
}
