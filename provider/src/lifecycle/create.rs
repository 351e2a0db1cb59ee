//! Create. It never takes over an object that it cannot prove it made, and never loses one it did.

use super::unfinished::Creation;
use super::{Edit, Failure, Object, Provider, State};
use crate::call::Call;
use crate::google::{Code, Error, Operation};
use crate::meaning::{Name, ProjectNumbers};
use crate::model::{Resource, Value};
use crate::plan::canonical::Scope;
use crate::plan::{Gaps, hidden, identity, labels, project_pairs};

const OWN_PREDECESSOR: &str = "Do not import it if it is this resource's own predecessor, as with \
                               --replace: use the deleteBeforeReplace option, or another name";
const LOST_REPLY: &str = "A request of ours lost its reply, but nothing proves that it made this";

/// A create that did not end well.
enum Setback {
    /// Nothing of ours exists.
    Clean(Failure),
    /// Something may.
    Partial(Failure, Creation),
}

/// What depends on a create, besides the new object.
#[derive(Clone, Copy)]
pub(super) struct Succession {
    pub is_replacement: bool,
    /// Whether traffic depends on the predecessor.
    pub of_serving: bool,
}

impl Provider {
    pub fn preview_create(&self, resource: &Resource, news: &Value) -> Value {
        let wanted = wanted(resource, news);
        let name = identity::name_of(resource, &wanted);
        self.predict(resource, name.as_ref(), news, &wanted, Gaps::Unknown)
    }

    pub async fn create(
        &self,
        call: &Call<'_>,
        resource: &Resource,
        news: &Value,
    ) -> Result<State, Failure> {
        let wanted = wanted(resource, news);
        let name = identity::name_of(resource, &wanted).filter(|_| !wanted.has_unknown());
        let name =
            name.ok_or_else(|| Failure::new("the inputs are incomplete or were not checked"))?;
        let object = Object { provider: self, call, resource, name };
        let predecessor = self.recall(call).predecessor;
        let succession = Succession {
            is_replacement: predecessor.is_some(),
            of_serving: predecessor.is_some_and(|old| old.is_serving),
        };
        let outputs = object.create(news, succession).await?;
        Ok(object.state(news, outputs))
    }

    fn predict(
        &self,
        resource: &Resource,
        name: Option<&Name>,
        news: &Value,
        wanted: &Value,
        gaps: Gaps,
    ) -> Value {
        let (scope, numbers) = (Scope::of_inputs(news, None), ProjectNumbers::default());
        let observer = self.observer(resource, &scope, &numbers);
        // Inputs are compared with themselves here, which leaves nothing undecided.
        observer.predict(name, news, wanted, &Value::Null, gaps).unwrap_or_default()
    }
}

impl Object<'_> {
    pub(super) async fn create(
        &self,
        news: &Value,
        succession: Succession,
    ) -> Result<Value, Failure> {
        let wanted = wanted(self.resource, news);
        let must_wait = self.must_wait(&wanted, succession.of_serving);
        match self.make(news, &wanted).await {
            Ok(object) => {
                let outputs = self.outputs_after(news, &wanted, &object, Default::default()).await;
                if must_wait { self.wait_until_ready(news, outputs).await } else { Ok(outputs) }
            }
            Err(Setback::Clean(failure)) => Err(failure),
            Err(Setback::Partial(mut failure, mut creation)) => {
                let name = Some(&self.name);
                let mut outputs =
                    self.provider.predict(self.resource, name, news, &wanted, Gaps::Absent);
                creation.is_replacement = succession.is_replacement;
                creation.record(&mut outputs);
                outputs.set(hidden::WAITING, must_wait.then_some(true));
                failure
                    .message
                    .push_str("\nIt is kept in state, and the next `pulumi up` carries on");
                Err(self.partly(failure, news, outputs))
            }
        }
    }

    async fn make(&self, news: &Value, wanted: &Value) -> Result<Value, Setback> {
        let client = &self.provider.client;
        let fields: Vec<_> = self.resource.fields.iter().collect();
        let body = self.body(&fields, wanted, &[news]).map_err(Setback::Clean)?;
        let is_generated = hidden::name_is_generated(news);
        if !is_generated {
            let found = client.get(self.call, &self.name.to_string()).await;
            if found.map_err(|error| Setback::Clean(self.cannot("create", error)))?.is_some() {
                return Err(self.taken(OWN_PREDECESSOR));
            }
        }
        let operation = match client.create(self.call, &self.name, &body).await {
            Ok(operation) => operation,
            Err(error) if error.may_have_applied && is_generated => {
                return self.reclaim(news, wanted, error).await;
            }
            Err(error) if error.code == Code::AlreadyExists => {
                return Err(self.name_or_slot_taken(error).await);
            }
            Err(error) => {
                let mut failure = self.cannot("create", &error);
                if error.may_have_applied {
                    failure.message += &format!(
                        "\nThe request may have taken effect. If the object exists and is yours, \
                         take it in: {}",
                        self.import_command()
                    );
                }
                return Err(Setback::Clean(failure));
            }
        };
        let started = Creation::of(&operation);
        let ended = client.finish(self.call, operation).await;
        let ended = ended
            .map_err(|error| Setback::Partial(self.cannot("finish creating", error), started))?;
        let creation = Creation::of(&ended);
        let partial = |failure| Setback::Partial(failure, creation);
        match ended.error() {
            Some(error) if error.code == Code::AlreadyExists => {
                Err(self.name_or_slot_taken(error).await)
            }
            Some(error) => Err(partial(self.cannot("create", error))),
            None => self.written(ended).await.map_err(partial),
        }
    }

    /// The object after a successful operation.
    pub(super) async fn written(&self, operation: Operation) -> Result<Value, Failure> {
        match operation.into_object().filter(|_| self.resource.operation_is_complete) {
            Some(object) => Ok(object),
            None => self.get_existing().await,
        }
    }

    /// After a lost reply. The API has no request ids, so the only proof that an object is ours is
    /// that it has the name we made up and is exactly what we asked for.
    async fn reclaim(&self, news: &Value, wanted: &Value, error: Error) -> Result<Value, Setback> {
        let partial = |failure| Setback::Partial(failure, Creation::default());
        if error.code != Code::AlreadyExists {
            return Err(partial(self.cannot("create", error)));
        }
        let Some(object) = self.get().await.map_err(partial)? else {
            return Err(partial(self.cannot("create", error)));
        };
        let (live, mut numbers) = (self.live(&object), ProjectNumbers::default());
        project_pairs(&self.resource.fields, wanted, &live, &mut numbers);
        let edit = Edit { old_inputs: news, old_outputs: &live, news, ignore_changes: &[] };
        let plan = self.plan(edit, &mut numbers).await.map_err(partial)?;
        if plan.changes.is_empty() { Ok(object) } else { Err(self.taken(OWN_PREDECESSOR)) }
    }

    /// The API also answers 409 when a sibling has the same `unique` fields.
    async fn name_or_slot_taken(&self, error: Error) -> Setback {
        if !self.resource.unique.is_empty() && matches!(self.get().await, Ok(None)) {
            return Setback::Clean(self.cannot("create", error));
        }
        self.taken(if error.may_have_applied { LOST_REPLY } else { OWN_PREDECESSOR })
    }

    fn taken(&self, caveat: &str) -> Setback {
        Setback::Clean(Failure::new(format!(
            "{} already exists. Choose another name, or take it in: {}\n{caveat}",
            self.name,
            self.import_command()
        )))
    }

    fn import_command(&self) -> String {
        let logical_name = self.call.urn.splitn(4, "::").nth(3).unwrap_or("NAME");
        let is_plain = logical_name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let logical_name = match is_plain {
            true => logical_name.to_owned(),
            false => format!("'{}'", logical_name.replace('\'', r"'\''")),
        };
        format!("pulumi import {} {logical_name} {}", self.resource.token(), self.name)
    }
}

/// The canonical form of checked inputs, with every label that they ask for.
fn wanted(resource: &Resource, news: &Value) -> Value {
    let mut wanted = Scope::of_inputs(news, None).read(&resource.fields, news);
    wanted.set("labels", labels::wanted(news).or_null());
    wanted
}
