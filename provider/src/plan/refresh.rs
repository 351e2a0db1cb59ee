//! Works out the inputs and outputs to store for a live object.
//!
//! The user's spelling stays wherever the meaning is unchanged, and the live value takes its place
//! wherever it is not. What the API never returns is neither dropped nor invented.

use std::collections::VecDeque;

use super::canonical::{Reader, set_members};
use super::compare::{missing_from, same};
use crate::model::{Canonical, Field, Kind, Role, Scope, Spelled, Undecided, Value};

/// Changes `stored` inputs wherever their meaning differs from the `live` object's.
pub fn refresh_inputs(
    fields: &[Field],
    stored: &mut Spelled,
    live: &Canonical,
    scope: &dyn Scope,
) -> Result<(), Undecided> {
    if stored.is_unknown() {
        return Ok(());
    }
    for field in fields.iter().filter(|field| field.role == Role::Input) {
        let live = live.get(field.name);
        let mut names: Vec<_> = field.spellings(stored).map(|(name, _)| name).collect();
        if names.is_empty() {
            names.push(field.name);
        }
        for name in names {
            if !same(&field.kind, &Reader::new(scope).field(field, stored.get(name)), live)? {
                stored.set(name, refreshed(&field.kind, stored.get(name), live, scope)?);
            }
        }
    }
    Ok(())
}

/// The outputs of an object. They repeat its refreshed `inputs`, except for secret fields, and
/// take the rest from `live`.
pub fn build_outputs(
    fields: &[Field],
    inputs: &Spelled,
    live: &Spelled,
    scope: &dyn Scope,
) -> Spelled {
    if inputs.is_unknown() {
        return Value::Unknown;
    }
    let mut outputs = Value::Null;
    for field in fields.iter().filter(|field| !field.secret) {
        let (name, live) = (field.name_in(inputs), live.get(field.name));
        let input = inputs.get(name);
        let is_omitted = live.is_null() && field.required;
        let output = match (field.role, &field.kind) {
            (Role::Output, Kind::List(_)) if is_omitted => Value::List(Vec::new()),
            (Role::Output, Kind::Map(_)) if is_omitted => Value::object(),
            (Role::Output | Role::Identity, _) => live.clone(),
            (_, Kind::Block(block)) => build_outputs(&block.fields, input, live, scope),
            _ if input.is_unset() => field.default_in(scope).into(),
            // An output has its declared type, even if the program wrote a number as text.
            (Role::Shared, _) | (_, Kind::Text | Kind::Bool | Kind::Integer) => {
                Reader::new(scope).value(&field.kind, input).spell()
            }
            _ => input.clone(),
        };
        outputs.set(name, output);
    }
    outputs
}

/// Spells `live`, keeping each part of `stored` that still means the same.
fn refreshed(
    kind: &Kind,
    stored: &Spelled,
    live: &Canonical,
    scope: &dyn Scope,
) -> Result<Spelled, Undecided> {
    Ok(match kind {
        _ if live.has_unknown() => stored.clone(),
        Kind::Block(block) => {
            let mut kept = stored.clone();
            refresh_inputs(&block.fields, &mut kept, live, scope)?;
            kept
        }
        _ if live.is_null() => Value::Null,
        Kind::List(kind) => {
            let items = live.items().iter().enumerate();
            let items = items.map(|(at, live)| refreshed(kind, stored.item(at), live, scope));
            Value::List(items.collect::<Result<_, _>>()?)
        }
        Kind::Map(kind) => {
            let entry = |(key, live)| match refreshed(kind, stored.get(key), live, scope)? {
                Value::Null => Ok((key, live.spell())),
                kept => Ok((key, kept)),
            };
            live.entries().map(entry).collect::<Result<_, _>>()?
        }
        Kind::Set(kind) => refreshed_set(kind, stored, live, scope)?,
        _ => live.spell(),
    })
}

/// Elements that are still live keep their positions, since `ignoreChanges` may name them by index.
/// New members fill the gaps, and then go at the end.
fn refreshed_set(
    kind: &Kind,
    stored: &Spelled,
    live: &Canonical,
    scope: &dyn Scope,
) -> Result<Spelled, Undecided> {
    let (mut positions, mut kept_members) = (Vec::new(), Vec::new());
    for element in stored.items() {
        let members = set_members(Reader::new(scope).value(kind, element));
        let is_live = !members.is_empty() && missing_from(&members, live.items())?.is_empty();
        positions.push(is_live.then(|| element.clone()));
        kept_members.extend(members.into_iter().filter(|_| is_live));
    }
    let new = missing_from(live.items(), &kept_members)?;
    let mut new: VecDeque<_> = new.into_iter().map(Canonical::spell).collect();
    let mut elements: Vec<_> =
        positions.into_iter().filter_map(|kept| kept.or_else(|| new.pop_front())).collect();
    elements.extend(new);
    Ok(Value::List(elements))
}
