//! The three forms of a value. Each is a type of its own, so one cannot be passed for another.

use std::any::Any;
use std::sync::Arc;

use super::Value;

/// A value as a program wrote it, or as the stack's state holds it. Two spellings may mean the
/// same, so comparing these says nothing about whether a resource has changed.
pub type Spelled = Value<AsSpelled>;

/// A value reduced to what it means. Only values in this form are compared.
pub type Canonical = Value<Parsed>;

/// The body of a request to the API or of its reply, under the API's own field names.
pub type Wire = Value<OnTheWire>;

/// What a form of [`Value`] holds besides JSON's own types.
pub trait Form: Clone + PartialEq {
    /// The value as text.
    fn text(&self) -> &str;
}

/// Marks a [`Spelled`] value, which holds nothing besides JSON's types.
#[derive(Clone, PartialEq)]
pub enum AsSpelled {}

/// Marks a [`Wire`] value, which holds nothing besides JSON's types.
#[derive(Clone, PartialEq)]
pub enum OnTheWire {}

/// Text that a [`Format`](super::Format) has parsed, so that nothing has to parse it again.
#[derive(Clone)]
pub struct Parsed(Arc<dyn Meaning>);

/// What parsed text stands for. Each implementation decides when two of its values are equal.
pub trait Meaning: Any + Send + Sync {
    /// Its standard spelling. This may be stored and shown, so it never holds a secret.
    fn text(&self) -> &str;

    /// Whether `other` means the same, although its standard spelling is different.
    fn is_equivalent(&self, _other: &Parsed) -> Result<bool, Undecided> {
        Ok(false)
    }

    /// The separate members that it stands for in a set. `None` if it is one member.
    fn members(&self) -> Option<Vec<Canonical>> {
        None
    }

    /// The text to send to the API. An error continues a sentence that starts with the path.
    fn request_text(&self) -> Result<Arc<str>, String> {
        Ok(self.text().into())
    }
}

/// Two names that may or may not stand for one thing. The caller has to find out, add the answer
/// to the [`Scope`](super::Scope), and compare again.
#[derive(Debug, PartialEq, Eq)]
pub struct Undecided(pub String, pub String);

impl Parsed {
    /// The meaning, whatever its type.
    pub fn meaning(&self) -> &dyn Meaning {
        &*self.0
    }

    /// The meaning, if it is a `T`.
    pub fn downcast<T: Meaning>(&self) -> Option<&T> {
        (self.meaning() as &dyn Any).downcast_ref()
    }
}

impl Canonical {
    /// A value that holds `meaning`.
    pub fn of(meaning: impl Meaning) -> Self {
        Self::Parsed(Parsed(Arc::new(meaning)))
    }

    /// The parsed value, if this is a `T`.
    pub fn meaning<T: Meaning>(&self) -> Option<&T> {
        match self {
            Self::Parsed(parsed) => parsed.downcast(),
            _ => None,
        }
    }

    /// Every `T` in here, at any depth.
    pub fn all_meanings<T: Meaning>(&self) -> Vec<&T> {
        self.meaning().into_iter().chain(self.children().flat_map(Self::all_meanings)).collect()
    }

    /// The value in its standard spelling.
    pub fn spell(&self) -> Spelled {
        self.convert()
    }
}

impl Spelled {
    /// Takes the spelling itself for the meaning. This is for text that cannot be parsed.
    pub fn verbatim(&self) -> Canonical {
        self.convert()
    }
}

impl Wire {
    /// A value from the API whose field names need no translation.
    pub fn spell(&self) -> Spelled {
        self.convert()
    }
}

impl<F: Form> Value<F> {
    fn convert<G: Form>(&self) -> Value<G> {
        match self {
            Self::Null => Value::Null,
            Self::Unknown => Value::Unknown,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(Arc::clone(text)),
            Self::Parsed(parsed) => parsed.text().into(),
            Self::List(items) => Value::List(items.iter().map(Self::convert).collect()),
            Self::Object(_) => self.entries().map(|(key, value)| (key, value.convert())).collect(),
        }
    }
}

impl Form for AsSpelled {
    fn text(&self) -> &str {
        match *self {}
    }
}

impl Form for OnTheWire {
    fn text(&self) -> &str {
        match *self {}
    }
}

impl Form for Parsed {
    fn text(&self) -> &str {
        self.0.text()
    }
}

/// Compares standard spellings only. `plan::same` also asks [`Meaning::is_equivalent`].
impl PartialEq for Parsed {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl From<serde_json::Value> for Spelled {
    fn from(json: serde_json::Value) -> Self {
        from_json(json)
    }
}

impl From<serde_json::Value> for Wire {
    fn from(json: serde_json::Value) -> Self {
        from_json(json)
    }
}

fn from_json<F: Form>(json: serde_json::Value) -> Value<F> {
    use serde_json::Value as Json;
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => number.as_f64().map_or(Value::Null, Value::Number),
        Json::String(text) => text.into(),
        Json::Array(items) => Value::List(items.into_iter().map(from_json).collect()),
        Json::Object(entries) => entries.into_iter().map(|(k, v)| (k, from_json(v))).collect(),
    }
}
