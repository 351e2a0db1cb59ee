//! The tree that holds inputs, outputs and API objects, in any of their [forms](super::form).

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Form, Path, Step};

/// A property value. Which parts of it are secret is kept apart, in a [`Secrecy`](super::Secrecy).
#[derive(Clone, Default, PartialEq)]
pub enum Value<F> {
    #[default]
    Null,
    /// Not known until `up`.
    Unknown,
    Bool(bool),
    Number(f64),
    Text(Arc<str>),
    /// Occurs in the canonical form only.
    Parsed(F),
    List(Vec<Self>),
    Object(BTreeMap<String, Self>),
}

impl<F: Form> Value<F> {
    pub fn object() -> Self {
        Self::Object(BTreeMap::new())
    }

    /// The named property: null when absent, unknown when this whole value is.
    pub fn get(&self, key: &str) -> &Self {
        match self {
            Self::Object(entries) => entries.get(key).unwrap_or(&Self::Null),
            Self::Unknown => self,
            _ => &Self::Null,
        }
    }

    /// The list's element, with the same conventions as [`get`](Self::get).
    pub fn item(&self, index: usize) -> &Self {
        match self {
            Self::Unknown => self,
            _ => self.items().get(index).unwrap_or(&Self::Null),
        }
    }

    /// The value at a path without wildcards.
    pub fn at(&self, path: &Path) -> &Self {
        path.steps().iter().fold(self, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.item(*index),
            Step::Any => &Self::Null,
        })
    }

    /// Every text under these keys, looking through the lists on the way.
    pub fn texts_under(&self, keys: &[&str]) -> Vec<&str> {
        match (self, keys) {
            (Self::List(items), _) => items.iter().flat_map(|v| v.texts_under(keys)).collect(),
            (_, [key, rest @ ..]) => self.get(key).texts_under(rest),
            (_, []) => self.text().into_iter().collect(),
        }
    }

    /// Every text in here, at any depth.
    pub fn all_texts(&self) -> Vec<&str> {
        self.text().into_iter().chain(self.children().flat_map(Self::all_texts)).collect()
    }

    /// A list's elements, or the values of an object's properties.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().map(|(_, value)| value))
    }

    /// Sets a property, making this an object if need be. Null removes the property.
    pub fn set(&mut self, key: &str, value: impl Into<Self>) {
        match (self, value.into()) {
            (Self::Object(entries), Self::Null) => drop(entries.remove(key)),
            (Self::Object(entries), value) => drop(entries.insert(key.to_owned(), value)),
            (_, Self::Null) => {}
            (other, value) => *other = Self::from_iter([(key, value)]),
        }
    }

    /// Removes a property and returns it.
    pub fn take(&mut self, key: &str) -> Self {
        match self {
            Self::Object(entries) => entries.remove(key).unwrap_or_default(),
            _ => Self::Null,
        }
    }

    /// Changes a property in place, whether or not it exists yet.
    pub fn edit(&mut self, key: &str, change: impl FnOnce(&mut Self)) {
        let mut value = self.take(key);
        change(&mut value);
        self.set(key, value);
    }

    /// The text, which for a parsed value is its standard spelling.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Parsed(parsed) => Some(parsed.text()),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    /// A list's elements; none for anything else.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// An object's properties, in key order; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries = match self {
            Self::Object(entries) => Some(entries),
            _ => None,
        };
        entries.into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether anything in here is unknown.
    pub fn has_unknown(&self) -> bool {
        self.is_unknown() || self.children().any(Self::has_unknown)
    }

    /// Whether this is one of the spellings of "not set": null, `""`, `[]` or `{}`.
    pub fn is_unset(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Object(entries) => entries.is_empty(),
            Self::Unknown | Self::Bool(_) | Self::Number(_) | Self::Parsed(_) => false,
        }
    }

    /// This value, or null when it is not set.
    pub fn or_null(self) -> Self {
        if self.is_unset() { Self::Null } else { self }
    }

    /// The value as JSON. Whole numbers lose their `.0`, and unknowns become null.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null | Self::Unknown => serde_json::Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Number(number) if *number as i64 as f64 == *number => (*number as i64).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(_) | Self::Parsed(_) => self.text().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Object(_) => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }
}

impl<F: Form> Eq for Value<F> {}

/// Null properties do not count, since the engine may drop them between two calls.
impl<F: Form> Hash for Value<F> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null | Self::Unknown => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Number(number) => (*number as i64).hash(state),
            Self::Text(_) | Self::Parsed(_) => self.text().hash(state),
            Self::List(items) => items.hash(state),
            Self::Object(_) => {
                self.entries().filter(|(_, value)| !value.is_null()).for_each(|e| e.hash(state));
            }
        }
    }
}

/// Shows the shape and no text, since any text may be a secret.
impl<F: Form> fmt::Debug for Value<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Unknown => f.write_str("unknown"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write!(f, "<{} bytes>", text.len()),
            Self::Parsed(_) => f.write_str("<parsed>"),
            Self::List(items) => items.fmt(f),
            Self::Object(entries) => entries.fmt(f),
        }
    }
}

impl<F> From<&str> for Value<F> {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<F> From<String> for Value<F> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<F> From<bool> for Value<F> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl<F, T: Into<Self>> From<Option<T>> for Value<F> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<F, T: Into<Self>> From<Vec<T>> for Value<F> {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<F, K: Into<String>> FromIterator<(K, Self)> for Value<F> {
    fn from_iter<I: IntoIterator<Item = (K, Self)>>(entries: I) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}
