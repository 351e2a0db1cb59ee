//! A native Pulumi provider for Google Cloud Certificate Manager.
//!
//! A preview shows a change when, and only when, what the program means differs from what is live.
//! Each resource is a declaration, and one core derives everything else from it. Imports point one
//! way, down this list:
//!
//! | Module | Job |
//! |---|---|
//! | `rpc` | gRPC in and out; the only code that knows the secret and unknown markers |
//! | `config`, `resources` | The provider's settings; one declaration for each resource |
//! | `lifecycle` | Create, read, update and delete, for any declared resource |
//! | `plan` | Check, Diff and refresh, as pure functions |
//! | `google` | Credentials, HTTP, retries, pacing, operations and listings |
//! | `call`, `redact` | Deadlines, cancellation and messages; keeping secrets out of the last |
//! | `model` | Values, paths, declarations and the schema |
//! | `meaning` | What text means: chains, keys, names, domains, durations |
//!
//! The library exists for the plugin's binary and its tests. [`serve`] runs the plugin, and
//! [`Plugin::new`] builds one whose network and engine are the caller's.

mod call;
mod config;
mod google;
mod lifecycle;
mod meaning;
mod model;
mod plan;
mod redact;
mod resources;
mod rpc;
#[cfg(test)]
mod testing;

pub use call::{Level, Reporter};
pub use config::Environment;
pub use google::{Transport, Undelivered};
pub use meaning::{Chain, Flaw, KeyId, Name, PrivateKey};
pub use model::{Path, Step};
pub use rpc::{Plugin, serve};

/// The package's schema, as `schema.json` holds it.
pub fn schema() -> String {
    model::schema::render(&config::FIELDS, &resources::all(), &resources::LOOKUPS)
}
