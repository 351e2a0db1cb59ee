//! What counts as the same, and what is refused, for each kind.

mod odd_certificates;
mod pem;
mod refusals;
mod text;
