//! Update. It writes what the preview showed and nothing else, with the smallest mask.

use std::time::Duration;

use super::create::Succession;
use super::unfinished::Creation;
use super::{Failure, Object};
use crate::google::{Error, MOST_RETRIES, Operation, backoff};
use crate::meaning::ProjectNumbers;
use crate::model::{Field, Value};
use crate::plan::canonical::Scope;
use crate::plan::{Gaps, Plan, hidden};

/// What the engine passes to Diff and to Update.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub old_inputs: &'a Value,
    pub old_outputs: &'a Value,
    pub news: &'a Value,
    pub ignore_changes: &'a [String],
}

impl Object<'_> {
    pub async fn preview_update(&self, edit: Edit<'_>) -> Result<Value, Failure> {
        let mut numbers = self.known_numbers(edit.old_inputs, edit.old_outputs);
        let old_outputs = &self.unwiped(edit.old_outputs).await?;
        let plan = self.plan(Edit { old_outputs, ..edit }, &mut numbers).await?;
        let is_unfinished =
            [hidden::CREATING, hidden::WAITING].map(|key| !old_outputs.get(key).is_null());
        let before = if is_unfinished.contains(&true) { &Value::Null } else { old_outputs };
        let scope = Scope::of_name(&self.name);
        self.decide(&mut numbers, |numbers| {
            let observer = self.provider.observer(self.resource, &scope, numbers);
            observer.predict(Some(&self.name), edit.news, &plan.wanted, before, Gaps::Unknown)
        })
        .await
    }

    /// Returns the new outputs. A failure leaves the old state, unless it is that of a wait.
    pub async fn update(&self, edit: Edit<'_>) -> Result<Value, Failure> {
        let creation = Creation::read(edit.old_outputs);
        let was_waiting = !edit.old_outputs.get(hidden::WAITING).is_null();
        let is_replacement = creation.as_ref().is_some_and(|creation| creation.is_replacement);
        let object = match &creation {
            // Success lets the engine delete the predecessor, so only the operation's end will do.
            Some(creation) if is_replacement => self.fate(creation, Duration::MAX).await?.object,
            Some(creation) => self.fate(creation, self.patience()).await?.object,
            None => self.get().await?,
        };
        let Some(object) = object else {
            let succession = Succession { is_replacement, of_serving: was_waiting };
            return match creation.is_some() || was_waiting {
                true => self.create(edit.news, succession).await,
                false => Err(self.gone()),
            };
        };
        let mut numbers = self.known_numbers(edit.old_inputs, edit.old_outputs);
        let old_outputs = &match creation {
            Some(_) => self.live(&object),
            None => self.unwiped(edit.old_outputs).await?,
        };
        let previewed = self.plan(Edit { old_outputs, ..edit }, &mut numbers).await?;

        // Drift that no refresh has shown is not ours to undo here. The outputs will record it.
        let untouched = self.resource.fields.iter().filter(|field| !previewed.touches(field.name));
        let mut ignore_changes = edit.ignore_changes.to_vec();
        ignore_changes.extend(untouched.map(|field| field.name.to_owned()));
        let edit = Edit { ignore_changes: &ignore_changes, ..edit };

        let (object, sent) = self.converge(object, edit, &mut numbers).await?;
        let outputs = self.outputs_after(edit.news, &sent, &object, numbers).await;
        let wanted = Scope::of_name(&self.name).read(&self.resource.fields, edit.news);
        match self.must_wait(&wanted, was_waiting) {
            true => self.wait_until_ready(edit.news, outputs).await,
            false => Ok(outputs),
        }
    }

    /// Writes until `object` has the edit. Returns it, and the canonical fields that were sent.
    ///
    /// Each try starts from a fresh read. So it has the current etag and other people's latest
    /// labels, and a write whose reply was lost is not made twice.
    async fn converge(
        &self,
        mut object: Value,
        edit: Edit<'_>,
        numbers: &mut ProjectNumbers,
    ) -> Result<(Value, Value), Failure> {
        let mut pauses = backoff().take(MOST_RETRIES);
        loop {
            let live = self.live(&object);
            let mut plan = self.plan(Edit { old_outputs: &live, ..edit }, numbers).await?;
            let mask = self.mask(&plan)?;
            if mask.is_empty() && plan.problems.is_empty() {
                return Ok((object, Value::Null));
            }
            // Only now is the live object certain, so what Diff allowed is judged again.
            self.review(&plan).await?;
            let mut body = self.body(&mask, &plan.wanted, &[edit.news, edit.old_inputs])?;
            body.set("etag", object.get("etag").clone());
            let error = match self.patch(&mask, &body).await {
                Ok(operation) => {
                    let sent = mask.iter().map(|field| (field.name, plan.wanted.take(field.name)));
                    return Ok((self.written(operation).await?, sent.collect()));
                }
                Err(error) => error,
            };
            let Some(pause) = pauses.next().filter(|_| error.may_pass()) else {
                return Err(self.cannot("update", error));
            };
            self.call
                .sleep(error.pause(pause))
                .await
                .map_err(|interrupted| self.cannot("update", interrupted))?;
            object = self.get_existing().await?;
        }
    }

    fn mask(&self, plan: &Plan) -> Result<Vec<&Field>, Failure> {
        if let Some(change) = plan.changes.iter().find(|change| change.replaces) {
            let cause = format!("{} cannot be changed in place. Run `pulumi refresh`", change.path);
            return Err(self.cannot("update", cause));
        }
        let fields = self.resource.fields.iter();
        Ok(fields.filter(|field| field.is_sent() && plan.touches(field.name)).collect())
    }

    async fn patch(&self, mask: &[&Field], body: &Value) -> Result<Operation, Error> {
        let client = &self.provider.client;
        let mask: Vec<_> = mask.iter().map(|field| field.api_name).collect();
        let operation = client.update(self.call, &self.name, &mask, body).await?;
        client.finish(self.call, operation).await?.succeeded()
    }
}
