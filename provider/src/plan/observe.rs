//! Read: turns a live object into the inputs and outputs to store.
//!
//! The user's spelling stays wherever the meaning is unchanged, and the live value takes its place
//! wherever it is not. What the API never returns is neither dropped nor invented.

use std::collections::VecDeque;

use super::canonical::{Scope, unbundle};
use super::compare::Comparer;
use super::{Policy, hidden, labels, pem_fields};
use crate::meaning::{Name, ProjectNumbers, Undecided};
use crate::model::{Field, Kind, Resource, Role, Value};

pub struct Observer<'a> {
    pub resource: &'a Resource,
    pub policy: &'a Policy,
    pub scope: &'a Scope,
    pub numbers: &'a ProjectNumbers,
}

#[derive(Debug)]
pub struct Observed {
    pub inputs: Value,
    pub outputs: Value,
}

impl Observer<'_> {
    /// `live` has the shape of outputs. With no `stored` inputs, this is an import.
    pub fn observe(&self, stored: &Value, live: &Value) -> Result<Observed, Undecided> {
        let fields = &self.resource.fields;
        let live_labels = live.get("effectiveLabels");
        let mut inputs = stored.clone();
        if stored.is_unset() {
            for field in fields.iter().filter(|field| field.role == Role::Identity) {
                inputs.set(field.name, live.get(field.name).clone());
            }
            inputs.set("labels", labels::import(live_labels, self.policy));
        }
        // Settled here so that the answer is recorded, and no later preview has to ask.
        if let (Some(spelled), Some(own)) =
            (Scope::of_inputs(stored, None).project, &self.scope.project)
        {
            self.numbers.same(&spelled, own)?;
        }
        pem_fields::sweep(fields, &mut inputs);
        labels::refresh(&mut inputs, live_labels, self.policy);
        self.refresh_block(fields, &mut inputs, live)?;

        let mut outputs = self.outputs(fields, &inputs, live);
        outputs.set("pulumiLabels", labels::wanted(&inputs));
        if outputs.get("deletionPolicy").is_null() {
            outputs.set("deletionPolicy", self.policy.deletion_policy(&inputs));
        }
        hidden::record_project_numbers(&mut outputs, self.numbers);
        Ok(Observed { inputs, outputs })
    }

    fn refresh_block(
        &self,
        fields: &[Field],
        stored: &mut Value,
        live: &Value,
    ) -> Result<(), Undecided> {
        if stored.is_unknown() {
            return Ok(());
        }
        let returned =
            |field: &&Field| field.role == Role::Input && !matches!(field.kind, Kind::Labels);
        for field in fields.iter().filter(returned) {
            let live = self.scope.read_field(field, live.get(field.name));
            let mut names: Vec<_> = field.spellings(stored).map(|(name, _)| name).collect();
            if names.is_empty() {
                names.push(field.name);
            }
            for name in names {
                let meant = self.scope.read_field(field, stored.get(name));
                if !Comparer(self.numbers).same(&field.kind, &meant, &live)? {
                    stored.set(name, self.refreshed(&field.kind, stored.get(name), &live)?);
                }
            }
        }
        Ok(())
    }

    /// Canonical `live`, in the spelling of `stored` as far as that still holds.
    fn refreshed(&self, kind: &Kind, stored: &Value, live: &Value) -> Result<Value, Undecided> {
        Ok(match kind {
            _ if live.has_unknown() => stored.clone(),
            Kind::Block(block) => {
                let mut kept = stored.clone();
                self.refresh_block(&block.fields, &mut kept, live)?;
                kept
            }
            _ if live.is_null() => Value::Null,
            Kind::List(kind) => {
                let items = live.items().iter().enumerate();
                let items = items.map(|(at, live)| self.refreshed(kind, stored.item(at), live));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            Kind::Map(kind) => {
                let entry = |(key, live)| match self.refreshed(kind, stored.get(key), live)? {
                    Value::Null => Ok((key, live.clone())),
                    kept => Ok((key, kept)),
                };
                live.entries().map(entry).collect::<Result<_, _>>()?
            }
            Kind::Set(kind) => self.refreshed_set(kind, stored, live)?,
            Kind::Reference(_) => self.by_project_id(live),
            _ => live.clone(),
        })
    }

    /// Members keep their positions, since `ignoreChanges` may name them by index.
    fn refreshed_set(&self, kind: &Kind, stored: &Value, live: &Value) -> Result<Value, Undecided> {
        let comparer = Comparer(self.numbers);
        let (mut slots, mut accounted) = (Vec::new(), Vec::new());
        for element in stored.items() {
            let members = unbundle(kind, self.scope.read_value(kind, element));
            let is_live = comparer.missing_from(kind, &members, live.items())?.is_empty();
            slots.push(is_live.then(|| element.clone()));
            accounted.extend(members.into_iter().filter(|_| is_live));
        }
        let new = comparer.missing_from(kind, live.items(), &accounted)?;
        let mut new: VecDeque<_> =
            new.into_iter().map(|member| self.by_project_id(member)).collect();
        let mut members: Vec<_> =
            slots.into_iter().filter_map(|s| s.or_else(|| new.pop_front())).collect();
        members.extend(new);
        Ok(Value::List(members))
    }

    /// The API rewrites references to project numbers. People know their projects by id.
    fn by_project_id(&self, reference: &Value) -> Value {
        let respelled = reference.text().and_then(Name::parse).and_then(|name| {
            let project = self.numbers.id_of(&name.project)?.to_owned();
            Some(Name { project, ..name }.to_string())
        });
        respelled.map_or_else(|| reference.clone(), Value::from)
    }

    /// Outputs have the shape and the spelling of the inputs, and never a secret field.
    fn outputs(&self, fields: &[Field], inputs: &Value, live: &Value) -> Value {
        if inputs.is_unknown() {
            return Value::Unknown;
        }
        let mut outputs = Value::Null;
        for field in fields.iter().filter(|field| !field.secret) {
            let (name, live) = (field.name_in(inputs), live.get(field.name));
            let input = inputs.get(name);
            let output = match (field.role, &field.kind) {
                (Role::Output, Kind::List(_)) if live.is_null() && field.required => {
                    Value::List(Vec::new())
                }
                (Role::Output, Kind::Map(_)) if live.is_null() && field.required => Value::object(),
                (Role::Output, _) => live.clone(),
                (Role::Identity, Kind::Reference(_)) if !input.is_unset() => input.clone(),
                (Role::Identity, _) => live.clone(),
                (_, Kind::Block(block)) => self.outputs(&block.fields, input, live),
                _ if input.is_unset() => self.scope.default_of(field).into(),
                (_, Kind::Text | Kind::Bool | Kind::Integer | Kind::Labels) => {
                    self.scope.read_value(&field.kind, input)
                }
                _ => input.clone(),
            };
            outputs.set(name, output);
        }
        outputs
    }
}
