//! Verifies a chain as a TLS client would, offline.
//!
//! `rustls-webpki` decides whether a valid path exists. When there is none, this module follows the
//! chain by its names to say why. The leaf's own dates, names and usage are left to the caller, so
//! that each fault is reported once.

use std::time::Duration;

use rustls::pki_types::{TrustAnchor, UnixTime};
use time::OffsetDateTime;
use webpki::{EndEntityCert, Error, ExtendedKeyUsageValidator, KeyPurposeIdIter};

use super::{Certificate, Chain, DistinguishedName, KeyId, KeyType, Roots, Usage};

/// No client follows a longer path.
const LONGEST_PATH: usize = 32;

/// The result of verifying a chain.
#[derive(Clone, Debug)]
pub struct Verification {
    pub trust: Trust,
    /// The last issuer that the chain names, whether or not it holds that issuer's certificate.
    pub root: DistinguishedName,
    /// That issuer's key, if the chain ends in a self-signed certificate.
    pub root_key: Option<KeyId>,
    /// How many certificates lead from the leaf to the root.
    pub intermediates: usize,
}

/// What a client makes of a chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It leads to a known root.
    Trusted,
    /// Nothing in it is wrong, but it does not lead to a known root.
    UnknownRoot,
    /// No choice of root would make it valid. The text says why.
    Broken(String),
    /// It uses something that cannot be checked here. The text says what.
    Unverifiable(String),
}

impl Chain {
    /// Verifies the chain at `now`, for a leaf that is used as `usage`.
    pub fn verify(&self, usage: Usage, roots: &Roots, now: OffsetDateTime) -> Verification {
        let verifier = Verifier { chain: self, usage, now };
        let (path, fault) = verifier.follow_names();
        let top = path.last().copied().unwrap_or(self.leaf());
        Verification {
            trust: verifier.trust(roots, path.is_empty(), fault),
            root: top.issuer.clone(),
            root_key: top.is_self_issued().then(|| top.key.clone()),
            intermediates: path.iter().filter(|issuer| !issuer.is_self_issued()).count(),
        }
    }
}

struct Verifier<'a> {
    chain: &'a Chain,
    usage: Usage,
    now: OffsetDateTime,
}

impl<'a> Verifier<'a> {
    fn trust(&self, roots: &Roots, lacks_issuer: bool, fault: Option<String>) -> Trust {
        let (leaf, anchors) = (self.chain.leaf(), roots.anchors(self.now));
        match self.find_path(&anchors) {
            Ok(()) => return Trust::Trusted,
            Err(_) if roots.contains(leaf) => return Trust::Trusted,
            Err(_) if leaf.is_self_issued() => return Trust::UnknownRoot,
            Err(error) if violates_constraint(&error) || is_unsupported_signature(&error) => {
                return fault.map_or_else(|| from_error(&error), Trust::Broken);
            }
            // The leaf names a known root, and the verifier stopped before it came to the signature.
            Err(error)
                if !is_wrong_key(&error) && anchors.iter().any(|it| leaf.issuer.names(it)) =>
            {
                return from_error(&error);
            }
            Err(_) => {}
        }
        if let Some(why) = self.obstacle() {
            return Trust::Unverifiable(why.to_owned());
        }
        if lacks_issuer && fault.is_none() {
            return Trust::UnknownRoot;
        }
        // Trusting the chain's own last certificates shows whether everything below them is sound.
        let is_last =
            |one: &&Certificate| one.is_self_issued() || self.issuers_of(one).next().is_none();
        let last = self.chain.issuers().filter(is_last).filter(|one| self.fault_of(one).is_none());
        match self.find_path(&last.filter_map(Certificate::as_anchor).collect::<Vec<_>>()) {
            Ok(()) => Trust::UnknownRoot,
            Err(error) => fault.map_or_else(|| from_error(&error), Trust::Broken),
        }
    }

    fn find_path(&self, anchors: &[TrustAnchor<'_>]) -> Result<(), Error> {
        let leaf = self.chain.leaf();
        let usable = self.chain.issuers().filter(|one| one.is_ca && self.fault_of(one).is_none());
        let intermediates: Vec<_> = usable.map(|one| one.der.clone()).collect();
        // At a time when the leaf is valid, so that its dates cannot hide a fault of the chain.
        let time = self.now.min(leaf.not_after).max(leaf.not_before).unix_timestamp();
        let time = UnixTime::since_unix_epoch(Duration::from_secs(time.try_into().unwrap_or(0)));
        let algorithms = webpki::ALL_VERIFICATION_ALGS;
        EndEntityCert::try_from(&leaf.der)?
            .verify_for_usage(algorithms, anchors, &intermediates, time, AnyUsage, None, None)
            .map(drop)
    }

    /// The leaf's issuer, that one's issuer and so on, and the first fault on the way.
    fn follow_names(&self) -> (Vec<&'a Certificate>, Option<String>) {
        let (leaf, mut path, mut fault) = (self.chain.leaf(), Vec::<&Certificate>::new(), None);
        let mut current = leaf;
        while !current.is_self_issued() && path.len() < LONGEST_PATH {
            let is_new = |one: &&Certificate| path.iter().all(|seen| seen.subject != one.subject);
            let candidates = self.issuers_of(current).filter(is_new);
            let Some(issuer) = candidates.min_by_key(|one| self.fault_of(one).is_some()) else {
                break;
            };
            fault = fault.or(self.fault_of(issuer));
            path.push(issuer);
            current = issuer;
        }
        if let Some(other) = self
            .chain
            .issuers()
            .find(|it| it.is_ca)
            .filter(|_| path.is_empty() && !leaf.is_self_issued())
        {
            let (issuer, other) = (&leaf.issuer, other.title());
            fault =
                Some(format!("the leaf was issued by {issuer}, but the chain has {other} instead"));
        }
        (path, fault)
    }

    /// Why a client would not accept `issuer` as an issuer. The dates of a root are those of the
    /// client's own copy, so they are not judged here.
    fn fault_of(&self, issuer: &Certificate) -> Option<String> {
        let fault = match issuer.invalidity_at(self.now) {
            _ if issuer.is_self_issued() => return None,
            Some(invalidity) => invalidity,
            None if !issuer.may_issue() => "is not a CA".to_owned(),
            None if !issuer.allows(self.usage) => {
                format!("is not allowed to issue for {}", self.usage)
            }
            None => return None,
        };
        Some(format!("the intermediate {} {fault}", issuer.title()))
    }

    fn issuers_of(&self, one: &'a Certificate) -> impl Iterator<Item = &'a Certificate> + use<'a> {
        self.chain.issuers().filter(move |other| other.subject == one.issuer)
    }

    /// What would make the verifier reject a chain that some clients accept.
    fn obstacle(&self) -> Option<&'static str> {
        // OpenSSL links two names that differ only in case or in string type.
        let is_reencoded = |one: &'a Certificate| {
            let reads_same =
                |it: &Certificate| it.subject.as_str().eq_ignore_ascii_case(one.issuer.as_str());
            self.issuers_of(one).next().is_none() && self.chain.issuers().any(reads_same)
        };
        let is_weak =
            |one: &Certificate| matches!(one.key_type, Some(KeyType::Rsa { bits: ..2048 }));
        if self.chain.certificates().take(LONGEST_PATH).any(is_reencoded) {
            return Some(
                "an issuer's name is encoded differently in the certificate that it issued",
            );
        }
        self.follow_names()
            .0
            .into_iter()
            .any(is_weak)
            .then_some("a CA has an RSA key of under 2048 bits")
    }
}

/// Usage is judged by [`Verifier::fault_of`] for issuers, and by the caller for the leaf.
struct AnyUsage;

impl ExtendedKeyUsageValidator for AnyUsage {
    fn validate(&self, mut purposes: KeyPurposeIdIter<'_, '_>) -> Result<(), Error> {
        purposes.try_for_each(|purpose| purpose.map(drop))
    }
}

fn from_error(error: &Error) -> Trust {
    let broken = |why: &str| Trust::Broken(why.to_owned());
    let unverifiable = |why: &str| Trust::Unverifiable(why.to_owned());
    match error {
        _ if is_wrong_key(error) => broken(
            "an issuer in the chain has the right name, but not the key that made the signature",
        ),
        Error::PathLenConstraintViolated => {
            broken("the chain is longer than one of its CAs allows")
        }
        Error::NameConstraintViolation => broken("a CA in the chain may not issue for these names"),
        Error::CertDistrusted => broken("the chain has a CA that browsers distrust"),
        Error::UnsupportedCertVersion => unverifiable("it has a version 1 certificate"),
        Error::UnsupportedCriticalExtension => unverifiable("it has an unknown critical extension"),
        _ if is_unsupported_signature(error) => {
            unverifiable("its signature algorithm is not supported")
        }
        other => unverifiable(&format!("the verifier reports {other}")),
    }
}

fn violates_constraint(error: &Error) -> bool {
    matches!(
        error,
        Error::PathLenConstraintViolated | Error::NameConstraintViolation | Error::CertDistrusted
    )
}

fn is_wrong_key(error: &Error) -> bool {
    match error {
        Error::InvalidSignatureForPublicKey => true,
        // Both the signature's algorithm and the key's are supported, and they do not go together.
        Error::UnsupportedSignatureAlgorithmForPublicKeyContext(context) => {
            let mut supported =
                webpki::ALL_VERIFICATION_ALGS.iter().map(|it| it.public_key_alg_id());
            supported.any(|algorithm| *algorithm == *context.public_key_algorithm_id)
        }
        _ => false,
    }
}

fn is_unsupported_signature(error: &Error) -> bool {
    match error {
        Error::UnsupportedSignatureAlgorithmContext(_) => true,
        Error::UnsupportedSignatureAlgorithmForPublicKeyContext(_) => !is_wrong_key(error),
        _ => false,
    }
}
