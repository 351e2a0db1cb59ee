//! The emulator, through its public surface.

// A failed assumption in a helper should fail its test.
#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::unwrap_used)]

mod authorizations;
mod certificates;
mod command;
mod faults;
mod lists;
mod maps;
mod operations;
mod options;
mod recordings;
mod secrets;
mod serving;
mod support;
mod tls_client;
mod trust;
mod validation;
