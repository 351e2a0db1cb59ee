//! Kinds of value. A field's kind decides its type in the schema, and when two values are equal.

use std::any::Any;
use std::sync::Arc;

use super::{Canonical, Field};

/// What a field holds.
#[derive(Clone)]
pub enum Kind {
    /// Text that is equal only to the same text.
    Text,
    Bool,
    Integer,
    /// The name of the schema's type, and its values with their descriptions.
    Enum(&'static str, &'static [(&'static str, &'static str)]),
    /// Text that has several spellings for one meaning.
    Formatted(Arc<dyn Format>),
    List(Box<Kind>),
    /// A list in which order and repetition mean nothing.
    Set(Box<Kind>),
    Map(Box<Kind>),
    Block(Block),
}

/// An object with declared fields.
#[derive(Clone)]
pub struct Block {
    /// The name of the schema's type.
    pub name: &'static str,
    pub about: &'static str,
    pub fields: Vec<Field>,
}

/// Parses one kind of text, such as a duration.
pub trait Format: Any + Send + Sync {
    /// What `text` means: either its standard spelling, or a [`Meaning`](super::Meaning).
    ///
    /// An error continues a sentence that starts with the field's path, and never quotes `text`.
    fn parse(&self, text: &str, scope: &dyn Scope) -> Result<Canonical, String>;
}

/// What a value's meaning can depend on besides its own text, as a relative path depends on the
/// current directory. The core only passes it on to formats and to defaults.
pub trait Scope: Any + Send + Sync {}

/// The scope of values that belong to no resource.
impl Scope for () {}

impl dyn Scope {
    /// The scope, if it is a `T`.
    pub fn downcast<T: Scope>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

impl Kind {
    pub fn formatted(format: impl Format) -> Self {
        Self::Formatted(Arc::new(format))
    }

    pub fn list(element: Self) -> Self {
        Self::List(Box::new(element))
    }

    pub fn set(member: Self) -> Self {
        Self::Set(Box::new(member))
    }

    pub fn map(value: Self) -> Self {
        Self::Map(Box::new(value))
    }

    pub fn block(name: &'static str, about: &'static str, fields: Vec<Field>) -> Self {
        Self::Block(Block { name, about, fields })
    }

    /// A block's fields. Any other kind has none.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Block(block) => &block.fields,
            _ => &[],
        }
    }

    /// The format of this kind's text, if it is a `T`.
    pub fn format<T: Format>(&self) -> Option<&T> {
        match self {
            Self::Formatted(format) => (&**format as &dyn Any).downcast_ref(),
            _ => None,
        }
    }
}
