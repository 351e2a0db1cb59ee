//! The REST API: one generic client for every collection.

mod auth;
mod client;
mod credentials;
mod endpoint;
mod error;
mod listing;
mod operation;
mod pacing;
mod polling;
mod transport;
pub mod wire;

pub use auth::Access;
pub use client::{Client, Connection, MOST_RETRIES, backoff};
pub use credentials::{Impersonation, Source};
pub use endpoint::Endpoint;
pub use error::{Code, Error};
pub use operation::{Operation, instant};
pub use transport::{Transport, Undelivered};
