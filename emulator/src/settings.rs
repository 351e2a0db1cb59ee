//! What a user can tune, at start or while the emulator runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How the emulated service behaves. The default is instant, unlimited and open to any token.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// Milliseconds added to every call.
    pub latency_ms: u32,
    /// Milliseconds that an operation runs.
    pub operation_ms: u32,
    /// Calls that a project may make in any 60 seconds; 0 for no limit.
    pub requests_per_minute: usize,
    /// The largest page of a list.
    pub max_page_size: usize,
    /// Milliseconds after which a new managed certificate turns ACTIVE by itself.
    pub issue_after_ms: Option<u32>,
    /// The bearer tokens to accept; any, if empty.
    pub tokens: Vec<String>,
    /// Labels that the server adds to whatever a client creates or updates.
    pub server_labels: BTreeMap<String, String>,
    /// Requests to keep in the log; 0 turns it off.
    pub log_limit: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            latency_ms: 0,
            operation_ms: 0,
            requests_per_minute: 0,
            max_page_size: 1000,
            issue_after_ms: None,
            tokens: Vec::new(),
            server_labels: BTreeMap::new(),
            log_limit: 100_000,
        }
    }
}
