//! Faults that can be injected, and which call each one hits.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::call::Call;

/// Something that goes wrong with the calls that match.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Fault {
    /// The HTTP method to match; any, if `None`.
    pub method: Option<String>,
    /// A pattern for the whole path, in which `*` stands for any text; any path, if `None`.
    pub path: Option<String>,
    /// Matching calls to let through first.
    #[serde(default)]
    pub skip: u32,
    /// Calls to hit; 0 means all, until the fault is removed.
    #[serde(default = "once")]
    pub times: u32,
    /// What goes wrong.
    #[serde(flatten)]
    pub effect: Effect,
}

fn once() -> u32 {
    1
}

/// What a [`Fault`] does to a call.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[serde(deny_unknown_fields)]
pub enum Effect {
    /// An error reply; the call has no effect.
    Error {
        /// The HTTP status.
        status: u16,
        /// The message; by default a general one, which for 429 and 503 is Google's own.
        message: Option<String>,
        /// The gRPC code's name; by default the one that usually goes with `status`.
        rpc_status: Option<String>,
        /// The error's `details`.
        #[serde(default)]
        details: Vec<Value>,
        /// Seconds for a `Retry-After` header.
        retry_after: Option<u32>,
        /// Whether the error repeats the request's headers and body.
        #[serde(default)]
        echo: bool,
    },
    /// The 403 for a missing permission.
    PermissionDenied {
        /// By default, the permission that the call needs.
        permission: Option<String>,
    },
    /// The 403 for an API that the project has not enabled.
    ApiDisabled,
    /// The 429 of the per-minute quota.
    RateLimited {
        /// Seconds for a `Retry-After` header.
        retry_after: Option<u32>,
    },
    /// The 429 of a resource quota, which waiting cannot cure.
    QuotaExhausted,
    /// A redirect.
    Redirect {
        /// The `Location` header.
        location: String,
        /// By default 307.
        status: Option<u16>,
    },
    /// The connection closes; the call has no effect.
    Drop,
    /// The call takes effect, but the client does not learn of it.
    LoseReply {
        /// The status of an error to reply with; if `None`, the connection closes.
        status: Option<u16>,
    },
    /// The call is slow.
    Delay {
        /// The delay in milliseconds.
        ms: u32,
        /// Whether the call takes effect first, so that only its reply is late.
        #[serde(default)]
        after: bool,
    },
    /// The write is accepted, and its operation fails.
    FailOperation {
        /// The gRPC code; by default 13, `INTERNAL`.
        code: Option<u8>,
        /// The message; by default a general one, which for code 3 comes with a field violation.
        message: Option<String>,
        /// Whether the write takes effect all the same.
        #[serde(default)]
        applied: bool,
        /// Whether the error repeats the write's headers and body.
        #[serde(default)]
        echo: bool,
    },
    /// The write is accepted, and its operation runs until [`crate::Emulator::release`].
    HangOperation,
    /// Just before a create, someone else creates the same name.
    CreateFirst {
        /// Their object; by default the client's, described as `someone else's` and unlabelled.
        body: Option<Value>,
    },
    /// Just before the call, someone else updates the object in its path.
    ChangeFirst {
        /// The fields that they set. Their `labels` are added to the existing ones.
        body: Value,
    },
}

impl Effect {
    /// A plain [`Effect::Error`] with this HTTP status.
    pub fn status(status: u16) -> Self {
        Self::Error {
            status,
            message: None,
            rpc_status: None,
            details: Vec::new(),
            retry_after: None,
            echo: false,
        }
    }

    /// Its `kind` in JSON.
    pub(crate) fn kind(&self) -> Option<String> {
        Some(serde_json::to_value(self).ok()?.get("kind")?.as_str()?.to_owned())
    }
}

impl Fault {
    /// A fault that hits the next call with this method and a path that matches `path`.
    pub fn once(method: &str, path: &str, effect: Effect) -> Self {
        let (method, path) = (Some(method.to_owned()), Some(path.to_owned()));
        Self { method, path, skip: 0, times: 1, effect }
    }

    fn matches(&self, call: &Call) -> bool {
        self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(call.method.as_str()))
            && self.path.as_ref().is_none_or(|pattern| fits(pattern, &call.path))
    }
}

fn fits(pattern: &str, path: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    (pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some_and(|rest| rest.ends_with(last))
}

/// The faults that are not yet spent, oldest first.
#[derive(Default)]
pub(crate) struct Faults(pub(crate) Vec<Fault>);

impl Faults {
    /// Counts `call` against each fault that it matches, and gives the effect that hits it.
    pub(crate) fn take(&mut self, call: &Call) -> Option<Effect> {
        let mut hit = None;
        self.0.retain_mut(|fault| {
            if !fault.matches(call) {
                return true;
            }
            let is_due = fault.skip == 0 && hit.is_none();
            fault.skip = fault.skip.saturating_sub(1);
            if !is_due {
                return true;
            }
            hit = Some(fault.effect.clone());
            let is_spent = fault.times == 1;
            fault.times = fault.times.saturating_sub(1);
            !is_spent
        });
        hit
    }
}
