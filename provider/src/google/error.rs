//! What can go wrong with a request, and what the user can do about it.

use std::fmt;
use std::time::{Duration, SystemTime};

use http::{HeaderMap, StatusCode};

use crate::call::Interrupted;
use crate::model::Wire;

/// A server that echoes the request would otherwise fill the screen.
const LONGEST_MESSAGE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    message: String,
    /// Whether a write may have taken effect although this error came back.
    pub may_have_applied: bool,
    retry_after: Option<Duration>,
    /// What keeps the object in use, if the API names it.
    pub users: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// The API itself said so. A 404 from anything in between is `Other`.
    NotFound,
    AlreadyExists,
    /// A stale etag, or another operation on the same object.
    Aborted,
    FailedPrecondition,
    Unauthenticated,
    /// The caller lacks a permission.
    PermissionDenied,
    /// A quota per minute, which waiting cures.
    RateLimited,
    /// A server error or a lost connection.
    Unavailable,
    Interrupted,
    Other,
}

/// Each status that matters, with its gRPC number and its HTTP code.
const STATUSES: [(&str, f64, u16); 7] = [
    ("NOT_FOUND", 5.0, 404),
    ("ALREADY_EXISTS", 6.0, 409),
    ("PERMISSION_DENIED", 7.0, 403),
    ("RESOURCE_EXHAUSTED", 8.0, 429),
    ("FAILED_PRECONDITION", 9.0, 400),
    ("ABORTED", 10.0, 409),
    ("UNAUTHENTICATED", 16.0, 401),
];

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message, may_have_applied: false, retry_after: None, users: Vec::new() }
    }

    pub(super) fn malformed(what: &str) -> Self {
        let message = format!("the reply is not {what}. Check gcpcerts:endpoint and any proxy");
        Self::new(Code::Other, message)
    }

    /// Reads a reply whose status is not a success.
    pub(super) fn from_reply(http: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        if http.is_redirection() {
            let message = format!(
                "the server answered with a redirect ({http}), which is not followed, since keys \
                 and tokens would go with it. Set gcpcerts:endpoint to the final address"
            );
            return Self::new(Code::Other, message);
        }
        let body = Wire::from(serde_json::from_str::<serde_json::Value>(body).unwrap_or_default());
        let error = body.get("error");
        let retry_after = retry_after(headers);
        let mut read =
            Self::from_status(error, error.get("status").text(), http, retry_after.is_some());
        read.retry_after = retry_after;
        read
    }

    /// Reads the `error` of an operation, whose code is gRPC's.
    pub(super) fn from_operation(error: &Wire) -> Self {
        let known = STATUSES.iter().find(|(_, code, _)| error.get("code").number() == Some(*code));
        let http = known.and_then(|(.., http)| StatusCode::from_u16(*http).ok());
        let status = known.map(|(status, ..)| *status);
        let mut read = Self::from_status(error, status, http.unwrap_or(StatusCode::OK), false);
        read.message.insert_str(0, "the operation failed: ");
        read
    }

    fn from_status(
        error: &Wire,
        status: Option<&str>,
        http: StatusCode,
        has_retry_after: bool,
    ) -> Self {
        let message: String =
            error.get("message").text().unwrap_or_default().chars().take(LONGEST_MESSAGE).collect();
        let detail = |keys: &[&str]| error.get("details").texts_under(keys).first().copied();
        let lower = message.to_lowercase();
        let is_rate = lower.contains("per minute")
            || (!lower.contains("per day")
                && (detail(&["reason"]) == Some("RATE_LIMIT_EXCEEDED")
                    || (http == 429
                        && (has_retry_after
                            || !lower.contains("quota") && !lower.contains("limit")))));
        let (code, remedy) = match (http.as_u16(), status) {
            (404, Some("NOT_FOUND")) => (Code::NotFound, String::new()),
            (404, _) => (Code::Other, "Check gcpcerts:endpoint".to_owned()),
            (409, Some("ABORTED")) => (Code::Aborted, String::new()),
            (409, _) => (Code::AlreadyExists, String::new()),
            (400, Some("FAILED_PRECONDITION")) => (Code::FailedPrecondition, String::new()),
            (401, _) => (Code::Unauthenticated, SIGN_IN_AGAIN.to_owned()),
            (403 | 429, _) if is_rate => (Code::RateLimited, SLOW_DOWN.to_owned()),
            (403, _)
                if detail(&["reason"]) == Some("SERVICE_DISABLED")
                    || lower.contains("is disabled") =>
            {
                let service = detail(&["metadata", "service"]);
                let service = service.unwrap_or("certificatemanager.googleapis.com");
                (Code::Other, format!("Enable the API: gcloud services enable {service}"))
            }
            (403, _) => (Code::PermissionDenied, grant(detail(&["metadata", "permission"]))),
            (429, _) => (Code::Other, RAISE_QUOTA.to_owned()),
            (408 | 500 | 502 | 503 | 504, _) => (Code::Unavailable, "Try again later".to_owned()),
            _ => (Code::Other, String::new()),
        };
        let origin = match (http.is_success(), status) {
            (true, _) => format!("(code {})", error.get("code").number().unwrap_or_default()),
            (false, Some(status)) => format!("({} {status})", http.as_u16()),
            (false, None) => format!("(HTTP {http})"),
        };
        let stop = if remedy.is_empty() { "" } else { ". " };
        let users = error.texts_under(&["details", "violations", "subject"]);
        Self {
            users: users.into_iter().map(str::to_owned).collect(),
            ..Self::new(code, format!("{message} {origin}{stop}{remedy}").trim_start())
        }
    }
}

const SIGN_IN_AGAIN: &str = "The credentials were refused. Renew gcpcerts:accessToken or \
    GOOGLE_OAUTH_ACCESS_TOKEN, or run `gcloud auth application-default login`";
const SLOW_DOWN: &str = "Lower gcpcerts:requestsPerMinute, or ask Google for more quota";
const RAISE_QUOTA: &str =
    "Waiting will not cure this quota. Delete what is unused, or ask Google to raise it";

fn grant(permission: Option<&str>) -> String {
    if let Some(other) = permission.filter(|name| !name.starts_with("certificatemanager.")) {
        return format!("Grant the caller {other} on the project");
    }
    format!(
        "Grant the caller {} on the project. roles/certificatemanager.owner has all of Certificate \
         Manager's permissions; the editor role cannot delete",
        permission.unwrap_or("the missing permission")
    )
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(http::header::RETRY_AFTER)?.to_str().ok()?;
    let until = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse::<u32>().ok().map(|seconds| Duration::from_secs(seconds.into())).or_else(until)
}

impl From<Interrupted> for Error {
    fn from(interrupted: Interrupted) -> Self {
        Self::new(Code::Interrupted, interrupted.to_string())
    }
}

impl Error {
    /// Whether the same request, a little later, may well succeed.
    pub fn is_retryable(&self) -> bool {
        matches!(self.code, Code::Unavailable | Code::Aborted)
    }

    /// How long to wait before trying again: `backoff`, unless the server asked for longer.
    pub fn pause(&self, backoff: Duration) -> Duration {
        backoff.max(self.retry_after.unwrap_or_default())
    }

    /// Combines this error with that of the previous attempt at the same request.
    pub(super) fn after(mut self, earlier: Option<&Self>) -> Self {
        if let Some(earlier) = earlier {
            self.may_have_applied |= earlier.may_have_applied;
            if self.code == Code::Interrupted {
                self.message =
                    format!("{} while retrying after: {}", self.message, earlier.message);
            }
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(http: u16, body: &str) -> Error {
        Error::from_reply(StatusCode::from_u16(http).unwrap(), &HeaderMap::new(), body)
    }

    fn envelope(status: &str, message: &str) -> String {
        json!({"error": {"status": status, "message": message}}).to_string()
    }

    #[test]
    fn only_the_apis_own_404_means_gone() {
        assert_eq!(read(404, &envelope("NOT_FOUND", "gone")).code, Code::NotFound);
        assert_eq!(read(404, "<html>Not Found</html>").code, Code::Other);
    }

    #[test]
    fn only_a_quota_that_waiting_cures_is_retried() {
        let exhausted = |message| read(429, &envelope("RESOURCE_EXHAUSTED", message)).code;
        assert_eq!(exhausted("Quota exceeded for limit 'Requests per minute'"), Code::RateLimited);
        assert_eq!(exhausted("Quota exceeded for limit 'Requests per day'"), Code::Other);
        assert_eq!(exhausted("Quota 'CERTIFICATES' exceeded. Limit: 1000"), Code::Other);
        assert_eq!(read(429, "Too Many Requests").code, Code::RateLimited);
    }

    #[test]
    fn retry_after_may_be_seconds_or_a_date() {
        let in_a_minute = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(60));
        for text in ["59", &in_a_minute] {
            let headers =
                HeaderMap::from_iter([(http::header::RETRY_AFTER, text.parse().unwrap())]);
            assert!((50..=60).contains(&retry_after(&headers).unwrap().as_secs()));
        }
    }
}
