//! Property bags as JSON, with secrets and unknowns marked as they are on the wire.

use bytes::Bytes;
use gcpcerts_proto::shallow::{self, Kind, ListValue, Struct};
use prost::Message;
use serde_json::{Value, json};

pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";

pub fn secret(value: Value) -> Value {
    if is_secret(&value) { value } else { json!({SIGNATURE: SECRET, "value": value}) }
}

pub fn is_secret(value: &Value) -> bool {
    value[SIGNATURE] == SECRET
}

/// What is inside a secret. Any other value is itself.
pub fn reveal(value: &Value) -> &Value {
    if is_secret(value) { reveal(&value["value"]) } else { value }
}

pub fn reveal_mut(value: &mut Value) -> &mut Value {
    if is_secret(value) { reveal_mut(&mut value["value"]) } else { value }
}

/// Whether any text in `value` passes `test`, which is also told whether that text is secret.
pub fn any_text(value: &Value, test: &dyn Fn(&str, bool) -> bool) -> bool {
    match value {
        _ if is_secret(value) => any_text(reveal(value), &|text, _| test(text, true)),
        Value::String(text) => test(text, false),
        Value::Array(items) => items.iter().any(|item| any_text(item, test)),
        Value::Object(fields) => fields.values().any(|field| any_text(field, test)),
        _ => false,
    }
}

/// Null is a bag that was not sent.
pub fn encode(bag: &Value) -> Option<Struct> {
    let fields = bag.as_object()?.iter().map(|(key, value)| (key.clone(), encode_value(value)));
    Some(Struct { fields: fields.collect() })
}

pub fn decode(bag: Option<Struct>) -> Value {
    let fields = bag.unwrap_or_default().fields;
    Value::Object(fields.into_iter().map(|(key, value)| (key, decode_value(value))).collect())
}

fn encode_value(value: &Value) -> Bytes {
    let kind = match value {
        Value::Null => None,
        Value::Bool(flag) => Some(Kind::Bool(*flag)),
        Value::Number(number) => number.as_f64().map(Kind::Number),
        Value::String(text) => Some(Kind::Text(text.clone())),
        Value::Array(items) => {
            Some(Kind::List(ListValue { values: items.iter().map(encode_value).collect() }))
        }
        Value::Object(_) => encode(value).map(Kind::Struct),
    };
    shallow::Value { kind: kind.or(Some(Kind::Null(0))) }.encode_to_vec().into()
}

fn decode_value(encoded: Bytes) -> Value {
    match shallow::Value::decode(encoded).expect("the provider encodes values").kind {
        None | Some(Kind::Null(_)) => Value::Null,
        Some(Kind::Bool(flag)) => flag.into(),
        Some(Kind::Number(number)) => number.into(),
        Some(Kind::Text(text)) => text.into(),
        Some(Kind::List(list)) => list.values.into_iter().map(decode_value).collect(),
        Some(Kind::Struct(fields)) => decode(Some(fields)),
    }
}
