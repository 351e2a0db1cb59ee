//! One version of a secret, from its creation to its destruction.

use serde_json::{Value, json};

use super::payload::Payload;
use crate::Fields;
use crate::error::{ApiError, Result};
use crate::wire::set;

pub(super) struct Version {
    name: String,
    created: String,
    state: VersionState,
    /// `None` once it is destroyed.
    payload: Option<Payload>,
    came_with_checksum: bool,
    /// Whether it is read with a wrong checksum.
    pub(super) is_corrupt: bool,
}

pub(super) enum VersionState {
    Enabled,
    Disabled,
    Destroyed { at: String },
}

impl Version {
    pub(super) fn new(
        name: String,
        payload: Payload,
        came_with_checksum: bool,
        created: String,
    ) -> Self {
        let (state, payload) = (VersionState::Enabled, Some(payload));
        Self { name, created, state, payload, came_with_checksum, is_corrupt: false }
    }

    /// Its metadata.
    pub(super) fn render(&self) -> Value {
        let mut fields = Fields::new();
        set(&mut fields, "name", self.name.as_str());
        set(&mut fields, "createTime", self.created.as_str());
        set(&mut fields, "state", self.state.name());
        set(&mut fields, "clientSpecifiedPayloadChecksum", self.came_with_checksum.then_some(true));
        if let VersionState::Destroyed { at } = &self.state {
            set(&mut fields, "destroyTime", at.as_str());
        }
        fields.into()
    }

    pub(super) fn access(&self) -> Result<Value> {
        match (&self.state, &self.payload) {
            (VersionState::Enabled, Some(payload)) => {
                Ok(json!({"name": self.name, "payload": payload.encode(self.is_corrupt)}))
            }
            _ => Err(self.wrong_state()),
        }
    }

    /// Guess: a destroyed version refuses any change as it refuses access.
    pub(super) fn turn(&mut self, state: VersionState) -> Result<Value> {
        if matches!(self.state, VersionState::Destroyed { .. }) {
            return Err(self.wrong_state());
        }
        if matches!(state, VersionState::Destroyed { .. }) {
            self.payload = None;
        }
        self.state = state;
        Ok(self.render())
    }

    fn wrong_state(&self) -> ApiError {
        let (name, state) = (&self.name, self.state.name());
        ApiError::precondition(format!("Secret Version [{name}] is in {state} state."))
    }
}

impl VersionState {
    fn name(&self) -> &'static str {
        match self {
            Self::Enabled => "ENABLED",
            Self::Disabled => "DISABLED",
            Self::Destroyed { .. } => "DESTROYED",
        }
    }
}
