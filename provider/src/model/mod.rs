//! Values, property paths, field declarations and the schema. This module does no I/O, and knows
//! nothing of what the provider manages.

mod field;
mod form;
mod kind;
mod path;
mod problem;
pub mod schema;
mod secrecy;
mod value;

pub use field::{Alias, Field, Role};
pub use form::{Canonical, Form, Meaning, Parsed, Spelled, Undecided, Wire};
pub use kind::{Format, Kind, Scope};
pub use path::{Path, Step};
pub use problem::{Problem, nearest, spelling_advice};
pub use secrecy::Secrecy;
pub use value::Value;

/// Whether a property is for the engine or a provider alone. Pulumi stores such properties in the
/// stack's state, and does not display them.
pub fn is_hidden(property: &str) -> bool {
    property.starts_with("__")
}
