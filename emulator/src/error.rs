//! Errors in Google's envelope and wording.

use std::fmt;

use serde_json::{Value, json};

use crate::service::Service;

/// Name, gRPC code and HTTP status. Of those that share a status, the usual one comes first.
const CODES: [(&str, u8, u16); 16] = [
    ("INVALID_ARGUMENT", 3, 400),
    ("FAILED_PRECONDITION", 9, 400),
    ("OUT_OF_RANGE", 11, 400),
    ("UNAUTHENTICATED", 16, 401),
    ("PERMISSION_DENIED", 7, 403),
    ("NOT_FOUND", 5, 404),
    ("ALREADY_EXISTS", 6, 409),
    ("ABORTED", 10, 409),
    ("RESOURCE_EXHAUSTED", 8, 429),
    ("CANCELLED", 1, 499),
    ("INTERNAL", 13, 500),
    ("UNKNOWN", 2, 500),
    ("DATA_LOSS", 15, 500),
    ("UNIMPLEMENTED", 12, 501),
    ("UNAVAILABLE", 14, 503),
    ("DEADLINE_EXCEEDED", 4, 504),
];

pub(crate) type Result<T> = std::result::Result<T, ApiError>;

/// A refusal, as the API reports it.
#[derive(Clone, Debug, PartialEq)]
pub struct ApiError {
    /// The HTTP status.
    pub code: u16,
    /// The name of the gRPC code, such as `NOT_FOUND`.
    pub status: String,
    /// The text for people.
    pub message: String,
    /// Messages of the `google.rpc` package, each with its `@type`.
    pub details: Vec<Value>,
}

impl ApiError {
    /// An error with the gRPC code that usually goes with the HTTP status `code`.
    pub(crate) fn new(code: u16, message: impl Into<String>) -> Self {
        let status = CODES.iter().find(|row| row.2 == code).map_or("UNKNOWN", |row| row.0);
        Self { code, status: status.to_owned(), message: message.into(), details: Vec::new() }
    }

    pub(crate) fn from_grpc(code: u8, message: impl Into<String>) -> Self {
        let (status, _, http) =
            CODES.into_iter().find(|row| row.1 == code).unwrap_or(("UNKNOWN", 2, 500));
        Self::new(http, message).named(status)
    }

    pub(crate) fn named(self, status: &str) -> Self {
        Self { status: status.to_owned(), ..self }
    }

    pub(crate) fn with_detail(mut self, message_type: &str, mut detail: Value) -> Self {
        if let Some(fields) = detail.as_object_mut() {
            let url = format!("type.googleapis.com/google.rpc.{message_type}");
            fields.insert("@type".to_owned(), url.into());
        }
        self.details.push(detail);
        self
    }

    fn with_reason(self, reason: &str, domain: &str, metadata: Value) -> Self {
        let info = json!({"reason": reason, "domain": domain, "metadata": metadata});
        self.with_detail("ErrorInfo", info)
    }

    /// A validation error. As in public reports, the cause is in the details alone.
    ///
    /// Guess: the wording of each cause, and that this is the form of any error not known to differ.
    pub(crate) fn invalid(field: &str, cause: impl Into<String>) -> Self {
        Self::explained(field, cause).saying("Config validation failed")
    }

    /// A validation error whose message states the cause as well.
    pub(crate) fn explained(field: &str, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        let violations = json!({"fieldViolations": [{"field": field, "description": cause}]});
        Self::new(400, cause).with_detail("BadRequest", violations)
    }

    pub(crate) fn saying(self, message: &str) -> Self {
        Self { message: message.to_owned(), ..self }
    }

    pub(crate) fn not_found(name: &impl fmt::Display) -> Self {
        Self::new(404, format!("Resource '{name}' was not found"))
    }

    pub(crate) fn aborted(message: impl Into<String>) -> Self {
        Self::new(409, message).named("ABORTED")
    }

    pub(crate) fn precondition(message: impl Into<String>) -> Self {
        Self::new(400, message).named("FAILED_PRECONDITION")
    }

    // Guess: from here on, the wording is that of other Google APIs.

    pub(crate) fn unauthenticated(service: Service, token_given: bool) -> Self {
        let (problem, reason) = match token_given {
            true => ("had invalid authentication credentials", "ACCESS_TOKEN_EXPIRED"),
            false => ("is missing required authentication credential", "CREDENTIALS_MISSING"),
        };
        let message = format!(
            "Request {problem}. Expected OAuth 2 access token, login cookie or other valid \
             authentication credential. See \
             https://developers.google.com/identity/sign-in/web/devconsole-project."
        );
        let metadata = json!({"service": service.host()});
        Self::new(401, message).with_reason(reason, "googleapis.com", metadata)
    }

    pub(crate) fn permission_denied(service: Service, permission: &str, resource: &str) -> Self {
        let message = format!("Permission '{permission}' denied on '{resource}'");
        let metadata = json!({"permission": permission, "resource": resource});
        Self::new(403, message).with_reason("IAM_PERMISSION_DENIED", service.host(), metadata)
    }

    pub(crate) fn api_disabled(service: Service, project: &str) -> Self {
        let (service, title) = (service.host(), service.title());
        let url = format!(
            "https://console.developers.google.com/apis/api/{service}/overview?project={project}"
        );
        let message = format!(
            "{title} has not been used in project {project} before or it is disabled. Enable it by \
             visiting {url} then retry. If you enabled this API recently, wait a few minutes for \
             the action to propagate to our systems and retry."
        );
        let metadata = json!({
            "activationUrl": url,
            "consumer": format!("projects/{project}"),
            "service": service,
            "serviceTitle": title,
        });
        Self::new(403, message).with_reason("SERVICE_DISABLED", "googleapis.com", metadata)
    }

    pub(crate) fn rate_limited(service: Service, project_number: u64) -> Self {
        let service = service.host();
        let message = format!(
            "Quota exceeded for quota metric 'Requests' and limit 'Requests per minute' of service \
             '{service}' for consumer 'project_number:{project_number}'."
        );
        let metadata = json!({
            "consumer": format!("projects/{project_number}"),
            "quota_limit": "RequestsPerMinutePerProject",
            "quota_metric": format!("{service}/requests"),
            "service": service,
        });
        Self::new(429, message).with_reason("RATE_LIMIT_EXCEEDED", "googleapis.com", metadata)
    }

    pub(crate) fn quota_exhausted(quota: &str, limit: usize, project_number: u64) -> Self {
        let message = format!("Quota limit '{quota}' has been exceeded. Limit: {limit}.");
        let subject = format!("project:{project_number}");
        let violations = json!({"violations": [{"subject": subject, "description": message}]});
        Self::new(429, message).with_detail("QuotaFailure", violations)
    }

    /// The body of an error reply.
    pub(crate) fn envelope(&self) -> Value {
        let error = json!({"code": self.code, "message": self.message, "status": self.status});
        json!({"error": self.beside_details(error)})
    }

    /// The `error` of a failed operation, whose code is gRPC's.
    pub(crate) fn rpc_status(&self) -> Value {
        let code = CODES.iter().find(|row| row.0 == self.status).map_or(2, |row| row.1);
        self.beside_details(json!({"code": code, "message": self.message}))
    }

    fn beside_details(&self, mut error: Value) -> Value {
        if let Some(fields) = error.as_object_mut().filter(|_| !self.details.is_empty()) {
            fields.insert("details".to_owned(), self.details.clone().into());
        }
        error
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.code, self.status, self.message)
    }
}

impl std::error::Error for ApiError {}

/// Refuses `field` for `cause` unless `condition` holds.
pub(crate) fn require(condition: bool, field: &str, cause: impl fmt::Display) -> Result<()> {
    match condition {
        true => Ok(()),
        false => Err(ApiError::invalid(field, cause.to_string())),
    }
}

/// As [`require`], with the cause in the error's message too.
pub(crate) fn require_explained(
    condition: bool,
    field: &str,
    cause: impl fmt::Display,
) -> Result<()> {
    match condition {
        true => Ok(()),
        false => Err(ApiError::explained(field, cause.to_string())),
    }
}
