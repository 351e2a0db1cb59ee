//! Create, read, update and delete, for any declared resource.
//!
//! This is where plans meet the API: it fetches the evidence that [`plan`](crate::plan) needs, and
//! carries out what that decides.

mod create;
mod delete;
mod evidence;
mod lookup;
mod object;
mod read;
mod review;
mod unfinished;
mod update;
mod wait;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

use time::OffsetDateTime;

pub use self::object::Object;
pub use self::update::Edit;
use crate::call::{Call, Level, digest, lock};
use crate::google::Client;
use crate::meaning::{Name, PrivateKey};
use crate::model::{Problem, Resource, Secrecy, Value};
use crate::plan::{Check, Checked, Naming, Policy};

/// A configured provider.
pub struct Provider {
    pub policy: Policy,
    client: Client,
    /// By URN.
    memory: Mutex<HashMap<String, Memory>>,
    /// Resource Manager's answers, by project id.
    project_numbers: tokio::sync::Mutex<HashMap<String, Result<String, String>>>,
}

/// What one call about a resource leaves for the next, within a run. The engine calls Check, then
/// Diff, then either Update or, for a replacement, Check again and Create.
#[derive(Clone, Default)]
struct Memory {
    /// The digest of the inputs that Check returned last.
    checked: Option<u64>,
    /// The write-only key.
    withheld: Option<Arc<PrivateKey>>,
    predecessor: Option<Arc<Predecessor>>,
}

/// The object being replaced, of which the engine tells neither the second Check nor Create.
struct Predecessor {
    name: Name,
    old_outputs: Value,
    /// The inputs that Diff saw, and whether `ignoreChanges` had a hand in them.
    diffed: Value,
    was_ignoring: bool,
    /// Whether it is serving, or stands in line behind one that is.
    is_serving: bool,
}

/// A resource as the engine stores it.
#[derive(Debug)]
pub struct State {
    pub id: String,
    pub inputs: Value,
    pub outputs: Value,
}

/// A call that did not succeed. Its message has yet to be redacted.
pub struct Failure {
    pub message: String,
    /// Set once an object may exist, so that the engine keeps track of it.
    pub partial: Option<Box<State>>,
}

impl Provider {
    pub fn new(policy: Policy, client: Client) -> Self {
        Self { policy, client, memory: Mutex::default(), project_numbers: Default::default() }
    }

    /// The inputs to store, or everything that is wrong with them.
    pub async fn check(
        &self,
        call: &Call<'_>,
        resource: &Resource,
        (olds, news): (&Value, &Value),
        secrecy: &Secrecy,
        naming: &Naming,
    ) -> Result<Value, Vec<String>> {
        let predecessor = self.recall(call).predecessor.filter(|_| olds.is_unset());
        let Checked { inputs, problems, warnings, withheld } = Check {
            resource,
            policy: &self.policy,
            olds,
            news,
            secrecy,
            naming,
            former_project: predecessor.as_ref().map(|old| old.name.project.as_str()),
            now: OffsetDateTime::now_utc(),
        }
        .run();
        for warning in warnings {
            call.say(Level::Warning, &warning).await;
        }
        if !problems.is_empty() {
            return Err(problems.iter().map(Problem::to_string).collect());
        }
        self.remember(call, |memory| {
            (memory.checked, memory.withheld) = (Some(digest(&inputs)), withheld)
        });
        if let Some(old) = predecessor.filter(|old| old.was_ignoring) {
            let object = Object { provider: self, call, resource, name: old.name.clone() };
            object
                .review_successor(&old, &inputs)
                .await
                .map_err(|failure| vec![failure.message])?;
        }
        Ok(inputs)
    }

    fn recall(&self, call: &Call<'_>) -> Memory {
        lock(&self.memory).get(call.urn).cloned().unwrap_or_default()
    }

    fn remember(&self, call: &Call<'_>, change: impl FnOnce(&mut Memory)) {
        change(lock(&self.memory).entry(call.urn.to_owned()).or_default());
    }
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), partial: None }
    }

    /// One line for each reason.
    pub fn all(reasons: &[impl Display]) -> Self {
        Self::new(reasons.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}
