//! The part of Pulumi's wire protocol that gcpcerts speaks.
//!
//! [`pulumirpc`] is generated from the files in `proto/pulumi/` by `make generate`. Its property
//! bags are [`shallow::Struct`]s, whose `Debug` shows no values, so a request can be printed safely.

pub mod shallow;

/// Messages, servers and clients generated from the `.proto` files.
#[allow(missing_docs, clippy::all, clippy::restriction)]
pub mod pulumirpc {
    include!("generated/pulumirpc.rs");
}
