//! How a call to the provider fails.

use std::fmt::Display;

use super::State;
use crate::call::first_few;

/// A call that did not succeed.
#[derive(Debug)]
pub struct Failure {
    /// This may hold secrets, so show it only through [`Call::printable`](crate::Call::printable).
    pub message: String,
    /// Set if an object may exist all the same, so that the engine keeps track of it.
    pub partial: Option<Box<State>>,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), partial: None }
    }

    /// A failure with one line for each reason.
    pub(crate) fn all(reasons: &[impl Display]) -> Self {
        Self::new(first_few(reasons.iter().map(ToString::to_string).collect()).join("\n"))
    }

    /// Has the engine store `state`. It then stops the run, and calls Update in the next one.
    pub(super) fn keeping(self, state: State) -> Self {
        Self { partial: Some(Box::new(state)), ..self }
    }
}
