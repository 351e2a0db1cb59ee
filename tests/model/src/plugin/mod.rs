//! The real provider, started in this process and spoken to in JSON.

pub mod bag;
mod host;
mod link;

pub use host::{Host, Mode, Refused, Stored};
pub use link::{Link, TOKEN};
