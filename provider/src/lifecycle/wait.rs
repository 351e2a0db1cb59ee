//! Waits for an object to become ready.
//!
//! While a wait is unfinished the resource stays in partial state. That stops the engine before it
//! repoints anything or deletes the predecessor, and makes the next `up` call Update to resume.

use std::time::Duration;

use super::{Failure, Object};
use crate::call::Level;
use crate::google::Code;
use crate::model::{Readiness, Stage, Value};
use crate::plan::canonical::Scope;
use crate::plan::hidden;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

impl Object<'_> {
    /// Whether canonical `wanted` asks for a wait. `by_default` decides when it does not say.
    pub(super) fn must_wait(&self, wanted: &Value, by_default: bool) -> bool {
        self.resource.readiness.as_ref().is_some_and(|readiness| {
            (readiness.can_wait)(wanted)
                && wanted.get(readiness.switch).bool().unwrap_or(by_default)
        })
    }

    pub(super) async fn wait_until_ready(
        &self,
        news: &Value,
        mut outputs: Value,
    ) -> Result<Value, Failure> {
        let Some(readiness) = &self.resource.readiness else { return Ok(outputs) };
        let mut related = None;
        let mut pause = FIRST_PAUSE;
        loop {
            let stage = (readiness.stage)(&outputs);
            if matches!(stage, Stage::Ready | Stage::Immediate) {
                return Ok(outputs);
            }
            if related.is_none() {
                related = Some(self.related(readiness, &outputs).await);
            }
            let progress = (readiness.progress)(&outputs, related.as_deref().unwrap_or_default());
            let (end, remedy) = if stage == Stage::Pending {
                self.call.say(Level::Info, &format!("waiting until ACTIVE: {progress}")).await;
                match self.look_again(pause, news, &outputs).await {
                    Ok(newer) => {
                        (outputs, pause) = (newer, (pause * 3 / 2).min(LONGEST_PAUSE));
                        continue;
                    }
                    Err(cause) => (format!("is not ACTIVE yet: {cause}"), "resumes the wait"),
                }
            } else {
                ("has FAILED".to_owned(), "replaces it, so mend the cause first")
            };
            outputs.set(hidden::WAITING, true);
            let message = format!("{} {end}. {progress}. The next `pulumi up` {remedy}", self.name);
            return Err(self.partly(Failure::new(message), news, outputs));
        }
    }

    async fn look_again(
        &self,
        pause: Duration,
        news: &Value,
        outputs: &Value,
    ) -> Result<Value, String> {
        self.call.sleep(pause).await.map_err(|interrupted| interrupted.to_string())?;
        match self.provider.client.get(self.call, &self.name.to_string()).await {
            Ok(Some(object)) => {
                let numbers = hidden::project_numbers(outputs);
                Ok(self.outputs_after(news, &Value::Null, &object, numbers).await)
            }
            Ok(None) => Err("it has been deleted".to_owned()),
            Err(error) if error.code == Code::Unavailable => Ok(outputs.clone()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// These only add to the progress report, so one that cannot be read is left out.
    async fn related(&self, readiness: &Readiness, outputs: &Value) -> Vec<Value> {
        let scope = Scope::of_name(&self.name);
        let canonical = scope.read(&self.resource.fields, outputs);
        let mut related = Vec::new();
        for name in canonical.texts_under(readiness.related) {
            related.extend(self.provider.client.get(self.call, name).await.ok().flatten());
        }
        related
    }
}
