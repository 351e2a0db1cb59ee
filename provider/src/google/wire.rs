//! Translates between a resource's declared fields and the API's JSON.

use crate::model::{Canonical, Field, Kind, Path, Problem, Role, Spelled, Value, Wire};

/// The request body that writes these `fields` of `wanted`.
pub fn encode<'a>(
    fields: impl IntoIterator<Item = &'a Field>,
    wanted: &Canonical,
) -> Result<Wire, Problem> {
    encode_block(fields, wanted, &Path::default())
}

/// What an API object says of the declared fields. Input-only fields are never taken from it.
pub fn decode(fields: &[Field], object: &Wire) -> Spelled {
    let is_returned = |f: &&Field| matches!(f.role, Role::Input | Role::Shared | Role::Output);
    let mut live = Value::Null;
    for field in fields.iter().filter(is_returned) {
        live.set(field.name, decode_value(&field.kind, object.get(field.api_name)));
    }
    live
}

fn encode_block<'a>(
    fields: impl IntoIterator<Item = &'a Field>,
    block: &Canonical,
    path: &Path,
) -> Result<Wire, Problem> {
    let mut body = Value::object();
    for field in fields.into_iter().filter(|field| field.is_sent()) {
        let value = encode_value(&field.kind, block.get(field.name), &path.key(field.name))?;
        body.set(field.api_name, value);
    }
    Ok(body)
}

fn encode_value(kind: &Kind, value: &Canonical, path: &Path) -> Result<Wire, Problem> {
    let refuse = |message: &str| Problem::new(path.clone(), message);
    Ok(match (kind, value) {
        (_, Value::Null) => Value::Null,
        (_, Value::Unknown) => return Err(refuse("is not known yet, so it cannot be sent")),
        (_, Value::Parsed(parsed)) => {
            Value::Text(parsed.meaning().request_text().map_err(|message| refuse(&message))?)
        }
        (Kind::Block(block), _) => encode_block(&block.fields, value, path)?,
        (Kind::List(kind) | Kind::Set(kind), Value::List(items)) => {
            let encode = |(at, item)| encode_value(kind, item, &path.index(at));
            Value::List(items.iter().enumerate().map(encode).collect::<Result<_, _>>()?)
        }
        (Kind::Map(kind), Value::Object(_)) => {
            let encode = |(key, entry)| Ok((key, encode_value(kind, entry, &path.key(key))?));
            value.entries().map(encode).collect::<Result<_, _>>()?
        }
        _ => value.to_json().into(),
    })
}

fn decode_value(kind: &Kind, value: &Wire) -> Spelled {
    let decode_member = |kind, member| match decode_value(kind, member) {
        Value::Null => Value::object(),
        decoded => decoded,
    };
    match (kind, value) {
        (_, Value::Null) => Value::Null,
        (Kind::Block(block), _) => decode(&block.fields, value),
        // Some fields are declared as lists where the API has a single object.
        (Kind::List(kind), Value::Object(_)) => vec![decode_value(kind, value)].into(),
        (Kind::List(kind) | Kind::Set(kind), _) => {
            Value::List(value.items().iter().map(|item| decode_member(kind, item)).collect())
        }
        (Kind::Map(kind), _) => {
            value.entries().map(|(key, entry)| (key, decode_member(kind, entry))).collect()
        }
        _ => value.spell(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::{Key, KeyFormat};
    use crate::testing::{key, key_id};

    #[test]
    fn a_fingerprint_is_never_sent_in_place_of_its_key() {
        let field = Field::input("key", Kind::formatted(KeyFormat), "");
        let fingerprint = Canonical::of(Key::from(key_id(&key().serialize_pem())));
        let refusal = encode([&field], &Value::from_iter([("key", fingerprint)])).unwrap_err();
        assert!(refusal.to_string().starts_with("key is only the fingerprint"), "{refusal}");
    }
}
