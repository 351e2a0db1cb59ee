//! One cloud object, as seen from one call.

use std::fmt::Display;

use super::{Failure, Provider, State};
use crate::call::Call;
use crate::google::wire;
use crate::meaning::{Name, ProjectNumbers, Undecided};
use crate::model::{Field, Resource, Value};
use crate::plan::canonical::Scope;
use crate::plan::{Observed, Observer, Pair, identity, project_pairs};

pub struct Object<'a> {
    pub(super) provider: &'a Provider,
    pub(super) call: &'a Call<'a>,
    pub(super) resource: &'a Resource,
    pub(super) name: Name,
}

impl Provider {
    /// The object that a resource's id names.
    pub fn object<'a>(
        &'a self,
        call: &'a Call<'a>,
        resource: &'a Resource,
        id: &str,
    ) -> Result<Object<'a>, Failure> {
        let name = identity::parse_id(resource, id, self.policy.default_project());
        Ok(Object { provider: self, call, resource, name: name.map_err(Failure::new)? })
    }
}

impl Object<'_> {
    /// The API's object as it is now.
    pub(super) async fn get(&self) -> Result<Option<Value>, Failure> {
        let found = self.provider.client.get(self.call, &self.name.to_string()).await;
        found.map_err(|error| self.cannot("read", error))
    }

    /// As [`get`](Self::get), for an object that state says is there.
    pub(super) async fn get_existing(&self) -> Result<Value, Failure> {
        self.get().await?.ok_or_else(|| self.gone())
    }

    /// The API's object in the shape of outputs.
    pub(super) fn live(&self, object: &Value) -> Value {
        let mut live = wire::decode(&self.resource.fields, object);
        identity::stamp(self.resource, &self.name, &mut live);
        (self.resource.derive)(&mut live, Some(&self.name.to_string()));
        live
    }

    /// The body that writes `fields` of canonical `wanted`, with a key from `inputs` or from Check.
    pub(super) fn body(
        &self,
        fields: &[&Field],
        wanted: &Value,
        inputs: &[&Value],
    ) -> Result<Value, Failure> {
        let mut wanted = wanted.clone();
        let is_written = |pair: &Pair<'_>| fields.iter().any(|field| field.name == pair.block.name);
        let key = match Pair::of(self.resource).filter(is_written) {
            Some(pair) => {
                let given = inputs.iter().flat_map(|inputs| pair.keys_in(inputs));
                let available = given.chain(self.provider.recall(self.call).withheld);
                pair.key_to_send(&mut wanted, available).map_err(Failure::new)?
            }
            None => None,
        };
        let key = key.map(|key| key.expose_pem()).unwrap_or_default();
        self.call.redactor().add_credential(&key);
        Ok(wire::encode(fields.iter().copied(), &wanted, &key))
    }

    pub(super) fn observe(
        &self,
        inputs: &Value,
        live: &Value,
        numbers: &ProjectNumbers,
    ) -> Result<Observed, Undecided> {
        let scope = Scope::of_name(&self.name);
        self.provider.observer(self.resource, &scope, numbers).observe(inputs, live)
    }

    /// The outputs after a write of canonical `sent`. This cannot fail, since the write is done.
    pub(super) async fn outputs_after(
        &self,
        news: &Value,
        sent: &Value,
        object: &Value,
        mut numbers: ProjectNumbers,
    ) -> Value {
        let live = self.live(object);
        project_pairs(&self.resource.fields, sent, &live, &mut numbers);
        let observed =
            self.decide(&mut numbers, |numbers| self.observe(news, &live, numbers)).await;
        observed.map_or(live, |observed| observed.outputs)
    }

    pub(super) fn state(&self, inputs: &Value, outputs: Value) -> State {
        State { id: self.name.to_string(), inputs: inputs.clone(), outputs }
    }

    /// `failure`, with the object kept in state.
    pub(super) fn partly(&self, failure: Failure, inputs: &Value, outputs: Value) -> Failure {
        Failure { partial: Some(Box::new(self.state(inputs, outputs))), ..failure }
    }

    pub(super) fn cannot(&self, verb: &str, cause: impl Display) -> Failure {
        Failure::new(format!("cannot {verb} {}: {cause}", self.name))
    }

    pub(super) fn gone(&self) -> Failure {
        Failure::new(format!(
            "{} no longer exists. Run `pulumi refresh`, then `pulumi up`",
            self.name
        ))
    }
}

impl Provider {
    pub(super) fn observer<'a>(
        &'a self,
        resource: &'a Resource,
        scope: &'a Scope,
        numbers: &'a ProjectNumbers,
    ) -> Observer<'a> {
        Observer { resource, policy: &self.policy, scope, numbers }
    }
}
