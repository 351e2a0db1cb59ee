//! Enough of Secret Manager's v1 REST API to keep a certificate and its key there.
//!
//! Its writes end at once, with no operation. Guess: every name in a reply has the project's
//! number, and `latest` and aliases are up to date at once.

mod payload;
mod route;
mod secret;
mod version;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use route::SecretRoute;
use route::Target;
use secret::Secret;
use version::VersionState;

use crate::call::{Call, empty};
use crate::error::{ApiError, Result};
use crate::listing::Listing;
use crate::{Emulator, State};

/// Secrets by their name, with the project's number.
#[derive(Default)]
pub(crate) struct Secrets(BTreeMap<String, Secret>);

impl Emulator {
    /// Makes every access to a secret's version carry a wrong checksum. Gives the version.
    pub fn corrupt(&self, version: &str) -> Result<Value> {
        let path = format!("/v1/{version}");
        let Some(SecretRoute { parent, target: Target::Version(id, version), .. }) =
            SecretRoute::parse(&path)
        else {
            return Err(ApiError::not_found(&version));
        };
        let mut state = self.state();
        let version = state.secrets.for_versions(&parent, id)?.version(version)?;
        version.is_corrupt = true;
        Ok(version.render())
    }
}

impl State {
    /// With no `max_page_size`, a list comes in one page.
    pub(crate) fn answer_for_secrets(
        &mut self,
        call: &Call,
        SecretRoute { parent, target, action }: SecretRoute<'_>,
        max_page_size: Option<usize>,
    ) -> Result<Value> {
        let Self { secrets, clock, .. } = self;
        let mut now = || clock.stamp(clock.now());
        match (call.method.as_str(), target, action) {
            ("GET", Target::Secrets, "") => {
                let prefix = format!("{parent}/secrets/");
                let found = secrets.0.iter().filter(|(name, _)| name.starts_with(&prefix));
                let keyed = found.map(|(name, secret)| (name.clone(), secret)).collect();
                let page = Listing::parse(call, max_page_size)?.page(keyed, |each| each.render());
                Ok(page.into_reply("secrets"))
            }
            ("POST", Target::Secrets, "") => {
                secrets.create(&parent, call.parameter("secretId"), call.body()?, now())
            }
            ("GET", Target::Secret(id), "") => Ok(secrets.get(&parent, id)?.render()),
            ("PATCH", Target::Secret(id), "") => {
                secrets.get(&parent, id)?.update(call.parameter("updateMask"), call.body()?)
            }
            ("DELETE", Target::Secret(id), "") => {
                let name = secrets.get(&parent, id)?.name.clone();
                secrets.0.remove(&name);
                Ok(empty())
            }
            ("POST", Target::Secret(id), "addVersion") => {
                secrets.get(&parent, id)?.add_version(call.body()?, now())
            }
            ("GET", Target::Versions(id), "") => {
                let newest_first = secrets.get(&parent, id)?.versions.iter().enumerate();
                let keyed = newest_first.map(|(i, each)| (format!("{:020}", usize::MAX - i), each));
                let listing = Listing::parse(call, max_page_size)?;
                Ok(listing.page(keyed.collect(), |each| each.render()).into_reply("versions"))
            }
            (method, Target::Version(id, version), action) => {
                let version = secrets.for_versions(&parent, id)?.version(version)?;
                match (method, action) {
                    ("GET", "") => Ok(version.render()),
                    ("GET", "access") => version.access(),
                    ("POST", "enable") => version.turn(VersionState::Enabled),
                    ("POST", "disable") => version.turn(VersionState::Disabled),
                    ("POST", "destroy") => version.turn(VersionState::Destroyed { at: now() }),
                    _ => Err(call.unknown()),
                }
            }
            _ => Err(call.unknown()),
        }
    }
}

impl Secrets {
    fn create(&mut self, parent: &str, id: &str, body: &Value, now: String) -> Result<Value> {
        let secret = Secret::new(parent, id, body, now)?;
        if self.0.contains_key(&secret.name) {
            // Guess: the wording.
            return Err(ApiError::new(409, format!("Secret [{}] already exists.", secret.name)));
        }
        Ok(self.0.entry(secret.name.clone()).or_insert(secret).render())
    }

    /// Guess: the wording.
    fn get(&mut self, parent: &str, id: &str) -> Result<&mut Secret> {
        let name = format!("{parent}/secrets/{id}");
        let missing = || ApiError::new(404, format!("Secret [{name}] not found."));
        self.0.get_mut(&name).ok_or_else(missing)
    }

    /// The secret, for a call about one of its versions.
    fn for_versions(&mut self, parent: &str, id: &str) -> Result<&mut Secret> {
        let name = format!("{parent}/secrets/{id}");
        let missing =
            || ApiError::new(404, format!("Secret [{name}] not found or has no versions."));
        self.0.get_mut(&name).filter(|secret| !secret.versions.is_empty()).ok_or_else(missing)
    }
}
