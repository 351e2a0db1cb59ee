//! Sends requests: signed, paced, and retried where that can help.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method};

use super::auth::Auth;
use super::endpoint::Service;
use super::listing::Listings;
use super::pacing::Pacer;
use super::polling::Schedules;
use super::transport::Https;
use super::{Access, Code, Endpoint, Error, Transport};
use crate::call::{Call, Level};
use crate::meaning::is_project_number;
use crate::model::Value;
use crate::redact::scrub_reply;

const FIRST_RETRY: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// About twenty seconds' worth. Waits for quota do not count: only the deadline ends those.
pub const MOST_RETRIES: usize = 7;
/// How long a write in flight may outlast its call, to learn whether it made something.
const GRACE: Duration = Duration::from_secs(2);

/// How to reach the API.
#[derive(Clone, Default)]
pub struct Connection {
    pub endpoint: Endpoint,
    pub access: Access,
    pub requests_per_minute: u32,
}

pub struct Client {
    endpoint: Endpoint,
    transport: Arc<dyn Transport>,
    auth: Auth,
    pacer: Pacer,
    pub(super) listings: Listings,
    pub(super) schedules: Schedules,
}

pub(super) struct Request<'a> {
    pub method: Method,
    pub service: Service,
    pub path: &'a str,
    pub query: &'a [(&'a str, &'a str)],
    pub body: Bytes,
}

impl<'a> Request<'a> {
    pub fn get(path: &'a str) -> Self {
        let service = Service::CertificateManager;
        Self { method: Method::GET, service, path, query: &[], body: Bytes::new() }
    }
}

impl Client {
    /// Touches neither the network nor the credentials until the first request.
    pub fn new(connection: Connection, transport: Option<Arc<dyn Transport>>) -> Self {
        let Connection { endpoint, access, requests_per_minute } = connection;
        Self {
            transport: transport.unwrap_or_else(|| Arc::new(Https::new(endpoint.is_plain_http()))),
            endpoint,
            auth: Auth::new(access),
            pacer: Pacer::new(requests_per_minute),
            listings: Listings::default(),
            schedules: Schedules::default(),
        }
    }

    /// The object as it is now, or `None` if the API says that there is none.
    pub async fn get(&self, call: &Call<'_>, name: &str) -> Result<Option<Value>, Error> {
        match self.send(call, &Request::get(name)).await {
            Ok(reply) => parse_object(&reply).map(Some),
            Err(error) if error.code == Code::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Asks Resource Manager for the number of the project `id`.
    pub async fn project_number(&self, call: &Call<'_>, id: &str) -> Result<String, Error> {
        let path = format!("projects/{id}");
        let request = Request { service: Service::ResourceManager, ..Request::get(&path) };
        let project = parse_object(&self.send(call, &request).await?)?;
        let number = project.get("name").text().and_then(|name| name.strip_prefix("projects/"));
        let number = number.filter(|number| is_project_number(number));
        number.map(str::to_owned).ok_or_else(|| Error::malformed("a project"))
    }

    pub(super) async fn send(
        &self,
        call: &Call<'_>,
        request: &Request<'_>,
    ) -> Result<String, Error> {
        let mut backoff = backoff();
        let (mut retries, mut earlier) = (0, None);
        loop {
            let had_fallback = self.auth.has_fallback();
            let error = match self.attempt(call, request).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error.after(earlier.as_ref()),
            };
            let pause = error.pause(backoff.next().unwrap_or(LONGEST_BACKOFF));
            // An update's body rests on a read, so its caller tries again from that read.
            let may_repeat = error.may_pass() && request.method != Method::PATCH;
            let paused = match error.code {
                Code::Unauthenticated if had_fallback => {
                    self.auth.fall_back(call).await;
                    Ok(())
                }
                Code::RateLimited => {
                    self.pacer.slow_down();
                    call.announce(Level::Info, "waiting for quota: the API answered 429").await;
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

    async fn attempt(&self, call: &Call<'_>, request: &Request<'_>) -> Result<String, Error> {
        self.pacer.admit(call).await?;
        let project = request.path.split('/').nth(1).unwrap_or_default();
        let headers = call.guard(self.auth.headers(project)).await??;
        let authorization = headers.get(AUTHORIZATION).cloned();
        let token =
            authorization.as_ref().and_then(|value| value.to_str().ok()).unwrap_or_default();
        let token = token.trim_start_matches("Bearer ");
        call.redactor().add_credential(token);

        let is_write = request.method != Method::GET;
        let unsure = |mut error: Error, is_unsure: bool| {
            error.may_have_applied = is_write && is_unsure;
            error
        };
        let mut exchange = pin!(self.transport.exchange(self.assemble(request, headers)?));
        let exchanged = match call.guard(&mut exchange).await {
            Ok(exchanged) => exchanged,
            Err(interrupted) => {
                let grace = if is_write { GRACE } else { Duration::ZERO };
                let late = tokio::time::timeout(grace, exchange).await;
                late.map_err(|_| unsure(interrupted.into(), true))?
            }
        };
        let reply = exchanged.map_err(|lost| {
            let message = format!(
                "no reply from the API: {}. Check the network, any proxy and gcpcerts:endpoint",
                lost.reason
            );
            unsure(Error::new(Code::Unavailable, message), lost.may_have_arrived)
        })?;
        let body = String::from_utf8_lossy(reply.body());
        if !reply.status().is_success() {
            let error = Error::from_reply(reply.status(), reply.headers(), &body);
            return Err(unsure(error, reply.status().is_server_error()));
        }
        self.pacer.speed_up();
        Ok(scrub_reply(&body, token).into_owned())
    }

    fn assemble(
        &self,
        request: &Request<'_>,
        mut headers: HeaderMap,
    ) -> Result<http::Request<Bytes>, Error> {
        let url = self.endpoint.url(request.service, request.path, request.query);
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

/// Pauses that double, each stretched at random so that concurrent retries drift apart.
pub fn backoff() -> impl Iterator<Item = Duration> + Send {
    let doubling =
        ExponentialBuilder::new().with_min_delay(FIRST_RETRY).with_max_delay(LONGEST_BACKOFF / 2);
    doubling.with_jitter().without_max_times().build()
}

/// Everything that the API returns by itself has a name.
pub(super) fn parse_object(reply: &str) -> Result<Value, Error> {
    let object = serde_json::from_str::<serde_json::Value>(reply).map(Value::from).ok();
    let object = object.filter(|object| object.get("name").text().is_some());
    object.ok_or_else(|| Error::malformed("an object of the API"))
}
