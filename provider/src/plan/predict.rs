//! Predicts an object after a write that has not happened, or was not seen to finish.

use crate::model::{Canonical, Field, Kind, Role, Spelled, Value};

/// What a prediction has in place of the outputs that only the API can give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingOutputs {
    /// For a preview.
    Unknown,
    /// For the state of an unfinished create, in which the engine allows no unknowns.
    Absent,
}

/// The object once it has the inputs `wanted`. `before` holds its outputs until then, and is null
/// for a new object.
pub fn predict_live(
    fields: &[Field],
    wanted: &Canonical,
    before: &Spelled,
    missing: MissingOutputs,
) -> Spelled {
    if wanted.is_null() || wanted.is_unknown() {
        return wanted.spell();
    }
    let placeholder = if missing == MissingOutputs::Unknown { Value::Unknown } else { Value::Null };
    let mut live = Value::Null;
    for field in fields {
        let (wanted, old) = (wanted.get(field.name), before.get(field.name));
        let value = match (field.role, &field.kind) {
            (Role::Output, _) if before.is_null() || field.volatile => placeholder.clone(),
            (Role::Output, _) => old.clone(),
            (_, Kind::Block(block)) => predict_live(&block.fields, wanted, old, missing),
            _ => wanted.spell(),
        };
        live.set(field.name, value);
    }
    live
}
