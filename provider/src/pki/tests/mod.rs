//! Which PEM texts count as the same, and which are refused.

mod odd_certificates;
mod pem;
mod refusals;
