//! Sends requests to one service: with credentials, paced, and retried where that can help.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method};
use tokio::time::Instant;

use super::api::Api;
use super::auth::Auth;
use super::pacing::Pacer;
use super::retry::{LONGEST_PAUSE, MOST_RETRIES, backoff};
use super::transport::LARGEST_REPLY;
use super::{Code, Endpoint, Error, Transport, status};
use crate::call::{Call, Level, scrub_reply};

/// When a call is cut short during a write, it waits this long for the reply, to learn whether the
/// write created anything.
const GRACE: Duration = Duration::from_secs(2);

/// Where one service is, and how often it may be called.
#[derive(Clone, Default)]
pub struct ServiceSettings {
    pub endpoint: Endpoint,
    /// 0 turns pacing off.
    pub requests_per_minute: u32,
}

/// What must still be true when a write leaves, which may be minutes after it was asked for.
#[async_trait::async_trait]
pub trait Precondition: Send + Sync {
    /// Is asked before each attempt, once any wait for quota is over.
    async fn holds(&self) -> bool;
}

pub(super) struct Service {
    endpoint: Endpoint,
    pacer: Pacer,
    auth: Arc<Auth>,
    transport: Arc<dyn Transport>,
}

pub(super) struct Request<'a> {
    pub method: Method,
    pub api: Api<'a>,
    /// Starts with `projects/PROJECT`.
    pub path: &'a str,
    pub query: &'a [(&'a str, &'a str)],
    pub body: Bytes,
    pub precondition: Option<&'a dyn Precondition>,
}

impl<'a> Request<'a> {
    pub fn get(api: Api<'a>, path: &'a str) -> Self {
        Self { method: Method::GET, api, path, query: &[], body: Bytes::new(), precondition: None }
    }

    /// The method and the path, with the mask of an update or the id of a create.
    fn summary(&self) -> String {
        let shown = self.query.iter().find(|(key, _)| *key == "updateMask" || key.ends_with("Id"));
        let query = shown.map(|(key, value)| format!("?{key}={value}")).unwrap_or_default();
        format!("{} /{}/{}{query}", self.method, self.api.version, self.path)
    }
}

impl Service {
    pub fn new(settings: ServiceSettings, auth: Arc<Auth>, transport: Arc<dyn Transport>) -> Self {
        let pacer = Pacer::new(settings.requests_per_minute);
        Self { endpoint: settings.endpoint, pacer, auth, transport }
    }

    /// Whether a request about `project` names another project for its quota.
    pub async fn bills_elsewhere(&self, project: &str) -> Result<bool, Error> {
        self.auth.bills_elsewhere(project).await
    }

    /// Returns the body of a successful reply.
    pub async fn send(&self, call: &Call, request: &Request<'_>) -> Result<String, Error> {
        let mut backoff = backoff();
        // Only retries after an outage are limited, so they are counted apart.
        let (mut attempts, mut retries, mut earlier) = (0, 0, None);
        let mut refused_write = None;
        loop {
            let had_fallback = self.auth.has_fallback();
            let error = match self.attempt(call, request, attempts).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error.redacted(call).after(earlier.as_ref()),
            };
            attempts += 1;
            let pause = error.pause(backoff.next().unwrap_or(LONGEST_PAUSE));
            // A PATCH is built from a read of the object, so its caller must retry from that read.
            let may_repeat = error.is_retryable() && request.method != Method::PATCH;
            let paused = match error.code {
                Code::Unauthenticated if had_fallback => {
                    self.auth.fall_back(call).await;
                    Ok(())
                }
                Code::RateLimited => {
                    self.pacer.slow_down();
                    if request.precondition.is_some() {
                        refused_write.get_or_insert_with(|| self.pacer.note_refused_write());
                    }
                    call.report_for_stack(Level::Info, "waiting for quota: the API answered 429")
                        .await;
                    call.sleep(pause).await
                }
                _ if may_repeat && retries < MOST_RETRIES => {
                    retries += 1;
                    call.sleep(pause).await
                }
                _ => return Err(error),
            };
            paused.map_err(|interrupted| Error::from(interrupted).after(Some(&error)))?;
            earlier = Some(error);
        }
    }

    /// Sends the request once. `retry` is the number of earlier attempts.
    async fn attempt(
        &self,
        call: &Call,
        request: &Request<'_>,
        retry: usize,
    ) -> Result<String, Error> {
        self.pacer.admit(call).await?;
        if let Some(precondition) = request.precondition
            && !precondition.holds().await
        {
            return Err(Error::new(Code::Outdated, "the write is no longer known to be safe"));
        }
        let project = request.path.split('/').nth(1).unwrap_or_default();
        let started = Instant::now();
        let headers = call.deadline.run(self.auth.headers(project)).await?;
        if headers.is_err() {
            log(call, request, "no token", started, retry).await;
        }
        let headers = headers?;
        let authorization = headers.get(AUTHORIZATION).cloned();
        let token =
            authorization.as_ref().and_then(|value| value.to_str().ok()).unwrap_or_default();
        let token = token.trim_start_matches("Bearer ");
        call.redactor().add_credential(token);

        let is_write = request.method != Method::GET;
        let with_outcome = |mut error: Error, may_have_arrived: bool| {
            error.may_have_applied = is_write && may_have_arrived;
            error
        };
        let started = Instant::now();
        let mut exchange = pin!(self.transport.exchange(self.assemble(request, headers)?));
        let exchanged = match call.deadline.run(&mut exchange).await {
            Ok(exchanged) => Ok(exchanged),
            Err(interrupted) => {
                let grace = if is_write { GRACE } else { Duration::ZERO };
                tokio::time::timeout(grace, exchange).await.map_err(|_| interrupted)
            }
        };
        let outcome = match &exchanged {
            Ok(Ok(reply)) => reply.status().as_u16().to_string(),
            Ok(Err(_)) => "no reply".to_owned(),
            Err(interrupted) => interrupted.cause().to_owned(),
        };
        log(call, request, &outcome, started, retry).await;
        let exchanged = exchanged.map_err(|interrupted| with_outcome(interrupted.into(), true))?;
        let reply = exchanged.map_err(|lost| {
            let code = if lost.is_retryable { Code::Unavailable } else { Code::Other };
            let cause = format!("no reply from the API: {}", lost.cause);
            let mut error = Error::new(code, cause).with_remedy(lost.remedy);
            if self.endpoint.custom_root().is_some() && request.api.endpoint_setting.is_some() {
                error = error.with_remedy(request.api.check_address());
            }
            with_outcome(error, lost.may_have_arrived)
        })?;
        if reply.body().len() > LARGEST_REPLY {
            let limit = format!("within the limit of {} MiB", LARGEST_REPLY >> 20);
            return Err(with_outcome(request.api.malformed(&limit), true));
        }
        let body = String::from_utf8_lossy(reply.body());
        if !reply.status().is_success() {
            let error = status::from_reply(request.api, reply.status(), reply.headers(), &body);
            return Err(with_outcome(error, reply.status().is_server_error()));
        }
        self.pacer.speed_up();
        Ok(scrub_reply(&body, token).into_owned())
    }

    fn assemble(
        &self,
        request: &Request<'_>,
        mut headers: HeaderMap,
    ) -> Result<http::Request<Bytes>, Error> {
        let url = self.endpoint.url(request.api, request.path, request.query);
        let uri = url.and_then(|url| url.as_str().parse().ok());
        let uri = uri.ok_or_else(|| Error::new(Code::Other, "the request's URL is too long"))?;
        if !request.body.is_empty() {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        let mut assembled = http::Request::new(request.body.clone());
        *assembled.method_mut() = request.method.clone();
        (*assembled.uri_mut(), *assembled.headers_mut()) = (uri, headers);
        Ok(assembled)
    }
}

/// Adds one attempt at `request` to the debug log.
async fn log(call: &Call, request: &Request<'_>, outcome: &str, started: Instant, retry: usize) {
    let (summary, elapsed) = (request.summary(), started.elapsed().as_millis());
    let retry = if retry == 0 { String::new() } else { format!(", retry {retry}") };
    call.debug(&format!("{summary}: {outcome} after {elapsed} ms{retry}")).await;
}

#[cfg(test)]
mod tests;
