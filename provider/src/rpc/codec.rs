//! Property bags to values and back. Secretness is set aside on the way in and restored on the way out.

use gcpcerts_proto::shallow::{self, Kind, ListValue, Struct};
use prost::Message;
use prost::bytes::Bytes;
use tonic::Status;

use crate::model::{Path, Secrecy, Value};

const DEPTH_LIMIT: usize = 64;
/// The property that says what kind of special object a struct is.
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
/// The engine takes the unknown string for an unknown of any type.
const UNKNOWN_STRING: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const UNKNOWNS: [&str; 7] = [
    UNKNOWN_STRING,
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
];

/// A decoded bag of properties.
#[derive(Debug, Default)]
pub struct Bag {
    pub value: Value,
    pub secrecy: Secrecy,
}

pub fn decode(bag: Option<Struct>) -> Result<Bag, Status> {
    let mut secrecy = Secrecy::default();
    let value = decode_fields(bag.unwrap_or_default(), &Path::default(), &mut secrecy)?;
    Ok(Bag { value, secrecy })
}

/// Encodes an object's properties, marking those at `secrets`.
pub fn encode(object: &Value, secrets: &[Path]) -> Struct {
    encode_fields(object, &Path::default(), secrets)
}

fn decode_fields(bag: Struct, path: &Path, secrecy: &mut Secrecy) -> Result<Value, Status> {
    let decode = |(key, encoded): (String, Bytes)| {
        let value = decode_value(encoded, &path.key(&key), secrecy)?;
        Ok((key, value))
    };
    bag.fields.into_iter().map(decode).collect()
}

fn decode_value(encoded: Bytes, path: &Path, secrecy: &mut Secrecy) -> Result<Value, Status> {
    if path.steps().len() > DEPTH_LIMIT {
        return Err(Status::invalid_argument(format!(
            "{} is nested deeper than the limit of {DEPTH_LIMIT} levels. Check that it is the value \
             that you meant to pass",
            path.root()
        )));
    }
    let (mut kind, mut is_secret) = (kind_of(encoded)?, false);
    while let Some(inner) = secret_contents(kind.as_ref()) {
        (kind, is_secret) = (kind_of(inner)?, true);
    }
    let value = match kind {
        None | Some(Kind::Null(_)) => Value::Null,
        Some(Kind::Bool(flag)) => Value::Bool(flag),
        Some(Kind::Number(number)) => Value::Number(number),
        Some(Kind::Text(text)) if UNKNOWNS.contains(&text.as_str()) => Value::Unknown,
        Some(Kind::Text(text)) => text.into(),
        Some(Kind::Struct(bag)) => decode_fields(bag, path, secrecy)?,
        Some(Kind::List(list)) => {
            let items = list.values.into_iter().enumerate();
            let items = items.map(|(at, item)| decode_value(item, &path.index(at), secrecy));
            Value::List(items.collect::<Result<_, _>>()?)
        }
    };
    if is_secret {
        secrecy.mark(path.clone(), value.clone());
    }
    Ok(value)
}

fn kind_of(encoded: Bytes) -> Result<Option<Kind>, Status> {
    let value = shallow::Value::decode(encoded);
    Ok(value.map_err(|_| Status::invalid_argument("a property is not a protobuf Value"))?.kind)
}

fn secret_contents(kind: Option<&Kind>) -> Option<Bytes> {
    let Some(Kind::Struct(bag)) = kind else { return None };
    let signature = kind_of(bag.fields.get(SIGNATURE)?.clone()).ok()??;
    let is_secret = matches!(signature, Kind::Text(text) if text == SECRET);
    is_secret.then(|| bag.fields.get("value").cloned().unwrap_or_default())
}

fn encode_fields(object: &Value, path: &Path, secrets: &[Path]) -> Struct {
    let encode =
        |(key, value): (&str, _)| (key.to_owned(), encode_value(value, &path.key(key), secrets));
    Struct { fields: object.entries().map(encode).collect() }
}

fn encode_value(value: &Value, path: &Path, secrets: &[Path]) -> Bytes {
    let is_secret = !value.is_null() && secrets.contains(path);
    let secrets = if is_secret { &[] } else { secrets };
    let plain = pack(match value {
        Value::Null => Kind::Null(0),
        Value::Unknown => Kind::Text(UNKNOWN_STRING.to_owned()),
        Value::Bool(flag) => Kind::Bool(*flag),
        Value::Number(number) => Kind::Number(*number),
        Value::Text(text) => Kind::Text(text.to_string()),
        Value::Object(_) => Kind::Struct(encode_fields(value, path, secrets)),
        Value::List(items) => {
            let items = items.iter().enumerate();
            let values = items.map(|(at, item)| encode_value(item, &path.index(at), secrets));
            Kind::List(ListValue { values: values.collect() })
        }
    });
    if !is_secret {
        return plain;
    }
    let signature = (SIGNATURE.to_owned(), pack(Kind::Text(SECRET.to_owned())));
    pack(Kind::Struct(Struct { fields: [signature, ("value".to_owned(), plain)].into() }))
}

fn pack(kind: Kind) -> Bytes {
    shallow::Value { kind: Some(kind) }.encode_to_vec().into()
}
