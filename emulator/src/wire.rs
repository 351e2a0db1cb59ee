//! Protobuf's JSON mapping: what Google's front end does to a body on its way in and out.

use serde_json::Value;

use crate::Fields;
use crate::error::{ApiError, Result};
use crate::names::Collection;
use crate::schema::{Message, SHARED, Type};

/// The fields of a request body: camel-cased, with enums by name, and no outputs or defaults.
pub(crate) fn decode(collection: Collection, body: &Value) -> Result<Fields> {
    match body {
        Value::Null => Ok(Fields::new()),
        body => decode_message(&[SHARED, collection.spec().fields], body, ""),
    }
}

fn decode_message(parts: &[Message], message: &Value, path: &str) -> Result<Fields> {
    let mut decoded = Fields::new();
    for (key, value) in message.as_object().ok_or_else(|| invalid_value(path))? {
        let name = camel_case(key);
        let Some((_, kind)) = parts.iter().copied().flatten().find(|field| field.0 == name) else {
            let message = format!(
                "Invalid JSON payload received. Unknown name \"{key}\" at '{path}': \
                 Cannot find field."
            );
            return Err(ApiError::explained(path, message));
        };
        if value.is_null() || matches!(kind, Type::Output(_)) {
            continue;
        }
        let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
        let value = decode_value(kind, value, &path)?;
        if !is_default(kind, &value) {
            decoded.insert(name, value);
        }
    }
    Ok(decoded)
}

fn decode_value(kind: &Type, value: &Value, path: &str) -> Result<Value> {
    let decoded = match (kind, value) {
        (Type::Text, Value::String(_)) => Some(value.clone()),
        (Type::Integer, Value::String(text)) => text.parse::<i32>().ok().map(Value::from),
        (Type::Integer, Value::Number(number)) => {
            number.as_f64().filter(|n| n.fract() == 0.0).map(|n| Value::from(n as i32))
        }
        // Guess: a duration comes back in its shortest form.
        (Type::Duration, Value::String(text)) => seconds(text).map(|n| format!("{n}s").into()),
        (Type::Enum(names), _) => (names.iter().enumerate())
            .find(|&(number, name)| *value == number || value == name)
            .map(|(_, &name)| name.into()),
        (Type::Message(fields), _) => Some(decode_message(&[fields], value, path)?.into()),
        (Type::List(item), Value::Array(items)) => {
            Some(items.iter().map(|each| decode_value(item, each, path)).collect::<Result<_>>()?)
        }
        (Type::Map(item), Value::Object(entries)) => {
            let entry =
                |(key, each): (&String, _)| Ok((key.clone(), decode_value(item, each, path)?));
            Some(entries.iter().map(entry).collect::<Result<_>>()?)
        }
        _ => None,
    };
    decoded.ok_or_else(|| invalid_value(path))
}

fn invalid_value(path: &str) -> ApiError {
    ApiError::explained(path, format!("Invalid JSON payload received. Invalid value at '{path}'"))
}

/// A message is never a default: `{}` is present, though empty.
fn is_default(kind: &Type, value: &Value) -> bool {
    match kind {
        Type::Text => value == "",
        Type::Integer => value == 0,
        Type::Enum(names) => names.first().is_some_and(|name| value == name),
        Type::List(_) => value.as_array().is_some_and(Vec::is_empty),
        Type::Map(_) => value.as_object().is_some_and(Fields::is_empty),
        Type::Duration | Type::Message(_) | Type::Output(_) => false,
    }
}

/// Rewrites the enums of an object as numbers, for `$alt=json;enum-encoding=int`.
pub(crate) fn number_enums(collection: Collection, object: &mut Value) {
    number_enums_in(&Type::Message(collection.spec().fields), object);
}

fn number_enums_in(kind: &Type, value: &mut Value) {
    match (kind, value) {
        (Type::Output(kind), value) => number_enums_in(kind, value),
        (Type::Enum(names), value) => {
            *value = names.iter().position(|name| value == name).unwrap_or_default().into();
        }
        (Type::List(item), Value::Array(items)) => {
            items.iter_mut().for_each(|each| number_enums_in(item, each));
        }
        (Type::Message(fields), Value::Object(object)) => {
            for (name, kind) in *fields {
                if let Some(field) = object.get_mut(*name) {
                    number_enums_in(kind, field);
                }
            }
        }
        _ => {}
    }
}

/// The length of a duration such as `1814400.5s`.
pub(crate) fn seconds(duration: &str) -> Option<f64> {
    let number = duration.strip_suffix('s')?;
    number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.').then(|| number.parse().ok())?
}

/// A 64-bit integer that is not negative, which may come as a number or as text.
pub(crate) fn integer(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

pub(crate) fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut camel = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        camel.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        camel.extend(letters);
    }
    camel
}

/// Reads decoded fields as proto3 does: what is absent is empty.
pub(crate) trait Read {
    fn field(&self, name: &str) -> &Value;

    fn text(&self, name: &str) -> &str {
        self.field(name).as_str().unwrap_or_default()
    }

    fn list(&self, name: &str) -> &[Value] {
        self.field(name).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.list(name).iter().filter_map(Value::as_str)
    }

    fn has(&self, name: &str) -> bool {
        !self.field(name).is_null()
    }
}

impl Read for Fields {
    fn field(&self, name: &str) -> &Value {
        self.get(name).unwrap_or(&Value::Null)
    }
}

impl Read for Value {
    fn field(&self, name: &str) -> &Value {
        self.get(name).unwrap_or(&Value::Null)
    }
}

/// Sets a field, or removes it if `value` is null or an empty list, which replies omit.
pub(crate) fn set(fields: &mut Fields, name: &str, value: impl Into<Value>) {
    match value.into() {
        Value::Null => fields.remove(name),
        Value::Array(items) if items.is_empty() => fields.remove(name),
        value => fields.insert(name.to_owned(), value),
    };
}
