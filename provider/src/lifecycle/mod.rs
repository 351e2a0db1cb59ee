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
use crate::meaning::PrivateKey;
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

/// What one call about a resource leaves for the next, within a run.
#[derive(Clone, Default)]
struct Memory {
    /// The digest of the inputs that Check returned last.
    checked: Option<u64>,
    /// The write-only key.
    withheld: Option<Arc<PrivateKey>>,
    /// The project of the object being replaced. The engine tells neither Check nor Create of it.
    former_project: Option<String>,
    /// Whether that object is serving, or stands in line behind one that is.
    replaces_serving: bool,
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
    ) -> Result<Value, Vec<Problem>> {
        let former_project = self.recall(call).former_project;
        let Checked { inputs, problems, warnings, withheld } = Check {
            resource,
            policy: &self.policy,
            olds,
            news,
            secrecy,
            naming,
            former_project: former_project.as_deref(),
            now: OffsetDateTime::now_utc(),
        }
        .run();
        for warning in warnings {
            call.say(Level::Warning, &warning).await;
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        self.remember(call, |memory| {
            (memory.checked, memory.withheld) = (Some(digest(&inputs)), withheld)
        });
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
