//! Values, paths and declarations: the vocabulary of everything else. No I/O.

mod field;
mod path;
mod problem;
mod resource;
pub mod schema;
mod secrecy;
mod value;

pub use field::{Alias, Field, Kind, Role, Target};
pub use path::{Path, Step};
pub use problem::{Problem, advice, nearest};
pub use resource::{Coverage, Holder, Lookup, Parent, Readiness, Resource, Stage};
pub use secrecy::Secrecy;
pub use value::Value;
