//! One object in Google Cloud, as one call sees it. Every operation is built on this.

use std::fmt::Display;

use super::observer::Observer;
use super::{Failure, Provider, State};
use crate::behaviours::Resource;
use crate::behaviours::identity::{parse_id, set_id_fields};
use crate::call::Call;
use crate::google::{CertificateManager, Name, Operation, ProjectNumbers, wire};
use crate::kinds::Place;
use crate::model::{Canonical, Field, Spelled, Wire};

pub struct Object<'a> {
    pub provider: &'a Provider,
    pub call: &'a Call,
    pub resource: &'a Resource,
    pub name: Name,
}

impl<'a> Object<'a> {
    /// The object that a resource's `id` names.
    pub fn new(
        provider: &'a Provider,
        call: &'a Call,
        resource: &'a Resource,
        id: &str,
    ) -> Result<Self, Failure> {
        let name = parse_id(resource, id, provider.defaults.any_project()).map_err(Failure::new)?;
        Ok(Self { provider, call, resource, name })
    }

    pub fn api(&self) -> &'a CertificateManager {
        &self.provider.google.certificate_manager
    }

    /// The object as it is now, or `None` if it does not exist.
    pub async fn get(&self) -> Result<Option<Wire>, Failure> {
        self.api().get(self.call, &self.name).await.map_err(|error| self.cannot("read", error))
    }

    /// As [`get`](Self::get), for an object that state says exists.
    pub async fn get_existing(&self) -> Result<Wire, Failure> {
        self.get().await?.ok_or_else(|| self.gone())
    }

    /// The object after a successful `operation`.
    pub async fn get_after(&self, operation: Operation) -> Result<Wire, Failure> {
        match operation.into_object().filter(|_| self.resource.operation_has_object) {
            Some(object) => Ok(object),
            None => self.get_existing().await,
        }
    }

    /// The API's object under the names of the resource's outputs.
    pub fn decode(&self, object: &Wire) -> Spelled {
        let mut live = wire::decode(&self.resource.fields, object);
        set_id_fields(self.resource, &self.name, &mut live);
        (self.resource.derive)(&mut live, Some(&self.name.to_string()));
        live
    }

    /// The request body that writes `fields` of `wanted`. If that needs a private key, it is taken
    /// from `inputs`, or is one that Check or the guard has kept in memory.
    pub fn encode(
        &self,
        fields: &[&Field],
        wanted: &Canonical,
        inputs: &[&Spelled],
    ) -> Result<Wire, Failure> {
        let mut wanted = wanted.clone();
        if let Some(pair) = &self.resource.key_pair
            && fields.iter().any(|field| field.name == pair.block)
        {
            let mut keys = Vec::from_iter(self.provider.memory.resources.unstored_key(self.call));
            inputs.iter().for_each(|inputs| keys.extend(pair.halves(inputs).private_keys()));
            pair.prepare_request(&mut wanted, &keys).map_err(Failure::new)?;
        }
        let body = wire::encode(fields.iter().copied(), &wanted).map_err(Failure::new)?;
        // A server may echo the request in an error.
        if let Some(pair) = &self.resource.key_pair
            && let Some(key) = body.get(pair.block).get(pair.key.api_name).text()
        {
            self.call.redactor().add_credential(key);
        }
        Ok(body)
    }

    /// The stored `outputs` or, if they have lost the chain, the live object's.
    pub async fn outputs_or_live(&self, outputs: &Spelled) -> Result<Spelled, Failure> {
        match self.resource.pulumi_gcp.is_some_and(|it| it.has_lost_chain(self.resource, outputs)) {
            true => Ok(self.decode(&self.get_existing().await?)),
            false => Ok(outputs.clone()),
        }
    }

    /// Adds `predecessors` to the outputs of a call, or to those that its failure keeps.
    pub fn with_predecessors(
        &self,
        mut result: Result<Spelled, Failure>,
        predecessors: &[Name],
    ) -> Result<Spelled, Failure> {
        let outputs = match &mut result {
            Ok(outputs) => Some(outputs),
            Err(failure) => failure.partial.as_mut().map(|state| &mut state.outputs),
        };
        if let Some((issuance, outputs)) = self.resource.issuance.zip(outputs) {
            issuance.record_predecessors(outputs, predecessors);
        }
        result
    }

    pub fn observer(&self, numbers: &ProjectNumbers) -> Observer<'a> {
        let (resource, defaults) = (self.resource, &self.provider.defaults);
        Observer {
            resource,
            defaults,
            place: Place::of(&self.name, numbers),
            dropped_labels: Vec::new(),
        }
    }

    pub fn state(&self, inputs: &Spelled, outputs: Spelled) -> State {
        State { id: self.name.to_string(), inputs: inputs.clone(), outputs }
    }

    /// The failure "cannot VERB NAME: CAUSE".
    pub fn cannot(&self, verb: &str, cause: impl Display) -> Failure {
        Failure::new(format!("cannot {verb} {}: {cause}", self.name))
    }

    pub fn gone(&self) -> Failure {
        let remedy = "Run `pulumi refresh`, then `pulumi up`";
        Failure::new(format!("{} no longer exists. {remedy}", self.name))
    }
}
