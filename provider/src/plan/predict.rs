//! The outputs of a write that has not happened, or has not been seen to finish.

use super::{Observer, identity};
use crate::meaning::{Name, Undecided};
use crate::model::{Field, Kind, Role, Value};

/// What stands in for the outputs that only the API can give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    /// For a preview.
    Unknown,
    /// For partial state, which may hold no unknowns.
    Absent,
}

impl Observer<'_> {
    /// The outputs once `wanted`, the canonical form of `news`, is live. `before` holds the outputs
    /// of the object being updated, and is null for a new one.
    pub fn predict(
        &self,
        name: Option<&Name>,
        news: &Value,
        wanted: &Value,
        before: &Value,
        gaps: Gaps,
    ) -> Result<Value, Undecided> {
        let mut live = overlay(&self.resource.fields, wanted, before, gaps);
        live.set("effectiveLabels", wanted.get("labels").clone());
        match name {
            Some(name) => identity::stamp(self.resource, name, &mut live),
            None => live.set("location", self.scope.location.clone()),
        }
        (self.resource.derive)(&mut live, name.map(Name::to_string).as_deref());
        let mut outputs = self.observe(news, &live)?.outputs;
        if gaps == Gaps::Unknown {
            // Others may add labels in response to any write.
            outputs.set("effectiveLabels", Value::Unknown);
        }
        Ok(outputs)
    }
}

fn overlay(fields: &[Field], wanted: &Value, before: &Value, gaps: Gaps) -> Value {
    if wanted.is_null() || wanted.is_unknown() {
        return wanted.clone();
    }
    let gap = if gaps == Gaps::Unknown { Value::Unknown } else { Value::Null };
    let mut live = Value::Null;
    for field in fields {
        let (wanted, old) = (wanted.get(field.name), before.get(field.name));
        let value = match (field.role, &field.kind) {
            (Role::Output, _) if before.is_null() || field.volatile => gap.clone(),
            (Role::Output, _) => old.clone(),
            (_, Kind::Block(block)) => overlay(&block.fields, wanted, old, gaps),
            _ => wanted.clone(),
        };
        live.set(field.name, value);
    }
    live
}
