//! A chain and its private key, which are sent together or not at all.
//!
//! The API never returns the key, but it does return the chain, and the live key is by definition
//! the one that the live leaf certifies. So a key is compared with that leaf, not with a stored copy.

mod check;
mod diff;

use std::sync::Arc;

use crate::meaning::{Chain, KeyId, PrivateKey};
use crate::model::{Field, Kind, Path, Problem, Resource, Value};

/// The fields of a resource that hold a pair.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub block: &'a Field,
    pub chain: &'a Field,
    pub key: &'a Field,
}

impl<'a> Pair<'a> {
    pub fn of(resource: &'a Resource) -> Option<Self> {
        resource.fields.iter().find_map(|block| {
            let halves = block.kind.fields();
            let chain = halves.iter().find(|half| matches!(half.kind, Kind::Chain))?;
            let key = halves.iter().find(|half| matches!(half.kind, Kind::PrivateKey))?;
            Some(Self { block, chain, key })
        })
    }

    /// The chain in a resource's properties, led by the leaf of their key where it has one.
    pub fn chain_in(self, properties: &Value) -> Option<Arc<Chain>> {
        let chain = self.texts(self.chain, properties).find_map(|text| Chain::parse(text).ok())?;
        Some(self.key_ids(properties).find_map(|key| chain.for_key(&key)).unwrap_or(chain))
    }

    /// The private keys that these properties hold in full.
    pub fn keys_in(self, properties: &Value) -> impl Iterator<Item = Arc<PrivateKey>> {
        self.texts(self.key, properties).filter_map(|text| PrivateKey::parse(text).ok())
    }

    /// The identities of their keys, whether held in full or as stand-ins.
    pub fn key_ids(self, properties: &Value) -> impl Iterator<Item = KeyId> {
        self.texts(self.key, properties).filter_map(|text| KeyId::of_text(text).ok())
    }

    /// Picks the key to send with canonical `wanted`, and puts its leaf first in the chain. This
    /// is the only way to a key for a request, so a mismatched pair is never sent.
    pub fn key_to_send(
        self,
        wanted: &mut Value,
        mut available: impl Iterator<Item = Arc<PrivateKey>>,
    ) -> Result<Option<Arc<PrivateKey>>, Problem> {
        if wanted.get(self.block.name).is_null() {
            return Ok(None);
        }
        let chain = self.chain_in(wanted).ok_or_else(|| self.chain_required(wanted))?;
        let key = available.find(|key| *key.id() == chain.leaf().key);
        let key = key.ok_or_else(|| self.key_required(wanted))?;
        wanted.edit(self.block.name, |block| block.set(self.chain.name, chain.to_pem()));
        Ok(Some(key))
    }

    /// The path of one half, under the name that these properties use.
    pub fn path(self, half: &Field, properties: &Value) -> Path {
        Path::of(&[self.block.name, half.name_in(properties.get(self.block.name))])
    }

    fn texts<'v>(self, half: &'a Field, properties: &'v Value) -> impl Iterator<Item = &'v str> {
        half.spellings(properties.get(self.block.name)).filter_map(|(_, value)| value.text())
    }

    /// The problem of a half that is given under two names, with two meanings.
    fn conflict(self, half: &Field, properties: &Value) -> Option<Problem> {
        let mut spellings = half.spellings(properties.get(self.block.name));
        let (name, first) = spellings.next()?;
        let differs = |other: &Value| match (&half.kind, first.text().zip(other.text())) {
            (Kind::Chain, Some((a, b))) => {
                matches!((Chain::parse(a), Chain::parse(b)), (Ok(a), Ok(b)) if !a.same_as(&b))
            }
            (_, Some((a, b))) => KeyId::of_text(a) != KeyId::of_text(b),
            (_, None) => false,
        };
        let (other, _) = spellings.find(|(_, other)| differs(other))?;
        Some(self.both_set(name, other))
    }

    fn both_set(self, name: &str, other: &str) -> Problem {
        let block = self.block.name;
        Problem::at(&[block, name], format!("and {block}.{other} are both set. Keep one of them"))
    }

    fn mismatch(self, properties: &Value, chain: &Chain) -> Problem {
        // No key that we accept could match such a leaf, so the key is not what to mend.
        if let Err(flaw) = chain.leaf().check_key_type() {
            return Problem::new(self.path(self.chain, properties), flaw);
        }
        let key = self.key_ids(properties).next();
        let predicate = format!(
            "does not match the certificate: its public key has SHA-256 {}, and {} certifies {}. \
             Give the key that the certificate was requested with",
            key.as_ref().map_or("", KeyId::hex),
            chain.leaf().title(),
            chain.leaf().key.hex(),
        );
        Problem::new(self.path(self.key, properties), predicate)
    }

    fn chain_required(self, properties: &Value) -> Problem {
        let predicate = "is required. Set it to the PEM chain that goes with the key";
        Problem::new(self.path(self.chain, properties), predicate)
    }

    fn key_required(self, properties: &Value) -> Problem {
        let predicate = "is required to create, replace or rotate the certificate, since the API \
                         takes a chain only with its key. Set it, and do not ignore changes to it";
        Problem::new(self.path(self.key, properties), predicate)
    }
}
