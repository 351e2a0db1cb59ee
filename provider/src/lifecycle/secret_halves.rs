//! Reads the halves of a key pair that are in Secret Manager.

use std::fmt::Display;
use std::sync::Arc;

use super::Provider;
use super::guard::Moment;
use super::memory::Contents;
use crate::behaviours::KeyPair;
use crate::call::Call;
use crate::google::{Code, Error, SecretVersion};
use crate::model::{Canonical, Field, Problem, Spelled};
use crate::pki::{Chain, KeyId};

pub struct SecretHalves<'a> {
    pub provider: &'a Provider,
    pub call: &'a Call,
    pub pair: &'a KeyPair,
}

impl SecretHalves<'_> {
    /// Gives `news` the chain that they name, if they do. `olds` are the stored inputs.
    pub async fn fill_chain(&self, news: &mut Spelled, olds: &Spelled) -> Result<(), Problem> {
        let (pair, source) = (self.pair, &self.pair.chain_source);
        let Some(version) = pair.settle_chain(news, olds) else { return Ok(()) };
        let contents = self.read(source, &version).await;
        let contents = contents.map_err(|error| self.unreadable(source, &version, &error))?;
        let version = version.at(&contents.number);
        let chain = contents.chain.as_ref().map_err(|it| self.unusable(source, &version, it))?;
        pair.record_chain(news, chain, &contents.number);
        Ok(())
    }

    /// Whether `inputs` take their key from Secret Manager.
    pub fn has_key(&self, inputs: &Spelled) -> bool {
        self.pair.uses(&self.pair.key_source, inputs)
    }

    /// Reads the key that `news` name, verifies that it goes with the chain in `wanted`, and keeps
    /// it for the write. Returns the version that it came from, if it was read.
    ///
    /// Whoever reviews a preview need not have access to keys, so before the write itself a denied
    /// read is only a warning.
    pub async fn verify_key(
        &self,
        moment: Moment,
        wanted: &Canonical,
        news: &Spelled,
    ) -> Result<Option<String>, Problem> {
        let (Self { provider, call, pair }, source) = (self, &self.pair.key_source);
        let Some((version, chain)) = pair.version_in(source, news).zip(pair.chain_in(wanted))
        else {
            return Ok(None);
        };
        let contents = match self.read(source, &version).await {
            Ok(contents) => contents,
            Err(error) if moment == Moment::Early && error.code == Code::PermissionDenied => {
                let denied = self.unreadable(source, &version, &error);
                call.warn(&format!(
                    "{denied}\nThe pair will be checked at `up`, before it is written"
                ))
                .await;
                provider.memory.resources.note_denied_key(call, denied);
                return Ok(None);
            }
            Err(error) => return Err(self.unreadable(source, &version, &error)),
        };
        let version = version.at(&contents.number);
        let key = contents.key().map_err(|it| self.unusable(source, &version, it))?;
        if *key.id() != chain.leaf().key {
            return Err(self.mismatch((&version, key.id()), &chain, news));
        }
        provider.memory.resources.note_key(call, Arc::clone(key));
        Ok(Some(pair.shown(source, &version, &call.secrecy)))
    }

    async fn read(&self, source: &Field, version: &SecretVersion) -> Result<Arc<Contents>, Error> {
        let Self { provider, call, pair } = self;
        // Google's errors spell the name in their own way.
        if call.secrecy.hides(&pair.source_path(source)) {
            call.redactor().add_value(version.secret());
        }
        provider.memory.secrets.read(&provider.google.secret_manager, call, version).await
    }

    fn unreadable(&self, source: &Field, version: &SecretVersion, error: &Error) -> Problem {
        let remedy = match error.code {
            Code::NotFound => ". Check the name, or add a version: `gcloud secrets versions add`",
            Code::FailedPrecondition => {
                ". Enable it with `gcloud secrets versions enable`, add a new version, or name another"
            }
            _ => "",
        };
        self.problem(source, version, format!("cannot be read: {error}{remedy}"))
    }

    fn unusable(&self, source: &Field, version: &SecretVersion, cause: &dyn Display) -> Problem {
        self.problem(source, version, format!("{cause}\nAdd the corrected file as a new version"))
    }

    fn mismatch(
        &self,
        (version, key): (&SecretVersion, &KeyId),
        chain: &Chain,
        news: &Spelled,
    ) -> Problem {
        let (pair, leaf) = (self.pair, chain.leaf());
        if let Err(error) = leaf.check_leaf_key() {
            return Problem::new(pair.path(&pair.chain, news), error);
        }
        let origin = pair.chain_origin(news, &self.call.secrecy);
        let origin = origin.unwrap_or_else(|| pair.path(&pair.chain, news).to_string());
        let remedy = match chain.for_key(key) {
            Some(_) => "The chain has a later leaf for this key, so take the other leaf out of it",
            None => "If a renewal is still writing the two, wait until it has written both",
        };
        let cause = format!(
            "does not match the certificate in {origin}: its public key has SHA-256 {}, and {} \
             certifies {}. {remedy}",
            key.hex(),
            leaf.title(),
            leaf.key.hex(),
        );
        self.problem(&pair.key_source, version, cause)
    }

    /// "FIELD names VERSION, which CAUSE".
    fn problem(&self, source: &Field, version: &SecretVersion, cause: String) -> Problem {
        let version = self.pair.shown(source, version, &self.call.secrecy);
        Problem::new(self.pair.source_path(source), format!("names {version}, which {cause}"))
    }
}
