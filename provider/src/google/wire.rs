//! Between a declaration's fields and the API's JSON.

use crate::model::{Field, Kind, Role, Value};

/// The request body for canonical `wanted`. `key` takes the place of a private key's stand-in.
pub fn encode<'a>(fields: impl IntoIterator<Item = &'a Field>, wanted: &Value, key: &str) -> Value {
    let mut body = Value::object();
    for field in fields.into_iter().filter(|field| field.is_sent()) {
        body.set(field.api_name, encode_value(&field.kind, wanted.get(field.name), key));
    }
    body
}

/// What an API object says of the declared fields. Nothing input-only is ever taken from it.
pub fn decode(fields: &[Field], object: &Value) -> Value {
    let mut live = Value::Null;
    for field in fields.iter().filter(|field| matches!(field.role, Role::Input | Role::Output)) {
        live.set(field.name, decode_value(&field.kind, object.get(field.api_name)));
    }
    live
}

fn encode_value(kind: &Kind, value: &Value, key: &str) -> Value {
    match kind {
        _ if value.is_null() => Value::Null,
        Kind::PrivateKey => key.into(),
        Kind::Block(block) => encode(&block.fields, value, key),
        _ => map_members(kind, value, |kind, member| encode_value(kind, member, key)),
    }
}

fn decode_value(kind: &Kind, value: &Value) -> Value {
    match (kind, value) {
        (_, Value::Null) => Value::Null,
        (Kind::Block(block), _) => decode(&block.fields, value),
        // pulumi-gcp has a list in some places where the API has a single object.
        (Kind::List(kind), Value::Object(_)) => vec![decode_value(kind, value)].into(),
        _ => map_members(kind, value, |kind, member| match decode_value(kind, member) {
            Value::Null => Value::object(),
            decoded => decoded,
        }),
    }
}

fn map_members(kind: &Kind, value: &Value, each: impl Fn(&Kind, &Value) -> Value) -> Value {
    match kind {
        Kind::List(kind) | Kind::Set(kind) => {
            Value::List(value.items().iter().map(|item| each(kind, item)).collect())
        }
        Kind::Map(kind) => value.entries().map(|(key, entry)| (key, each(kind, entry))).collect(),
        _ => value.clone(),
    }
}
