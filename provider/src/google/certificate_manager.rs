//! The client for Certificate Manager. All of its collections take the same calls.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use http::Method;
use serde_json::value::RawValue;

use super::polling::PollingHistory;
use super::service::{Api, Request, Service, parse_object};
use super::{Code, Error, Name, Operation};
use crate::call::Call;
use crate::model::Wire;

const API: Api = Api { host: CertificateManager::HOST, version: "v1" };
/// The server may return fewer.
const PAGE_SIZE: &str = "1000";

pub struct CertificateManager {
    service: Service,
    polling: PollingHistory,
    write_events: AtomicU64,
}

/// One page of a list.
pub struct Page {
    /// Left as JSON text, which takes far less memory than parsed objects do.
    objects: Vec<Box<RawValue>>,
    /// Empty on the last page.
    pub next_token: String,
    /// The locations whose objects are missing from the list.
    unreachable: Vec<String>,
}

impl CertificateManager {
    pub const HOST: &str = "certificatemanager.googleapis.com";

    pub(super) fn new(service: Service) -> Self {
        Self { service, polling: PollingHistory::default(), write_events: AtomicU64::new(0) }
    }

    /// The object as it is now, or `None` if the API says that there is none.
    pub async fn get(&self, call: &Call, name: &Name) -> Result<Option<Wire>, Error> {
        self.get_path(call, &name.to_string()).await
    }

    /// Every member of the collection at `path` that passes `filter`.
    pub async fn list(&self, call: &Call, path: &str, filter: &str) -> Result<Vec<Wire>, Error> {
        let (mut objects, mut tokens) = (Vec::new(), HashSet::new());
        let mut token = String::new();
        while tokens.insert(token.clone()) {
            let page = self.page(call, path, filter, &token).await?;
            if !page.unreachable.is_empty() {
                let locations = page.unreachable.join(", ");
                let message = format!("the API could not reach {locations}. Try again later");
                return Err(Error::new(Code::Unavailable, message));
            }
            for object in page.objects {
                objects.push(parse_object(object.get())?);
            }
            token = page.next_token;
            if token.is_empty() {
                return Ok(objects);
            }
        }
        Err(Error::malformed("a list that ends: it repeats a page"))
    }

    /// One page of a list. The first has an empty `token`.
    pub async fn page(
        &self,
        call: &Call,
        path: &str,
        filter: &str,
        token: &str,
    ) -> Result<Page, Error> {
        let query = [("pageSize", PAGE_SIZE), ("pageToken", token), ("filter", filter)];
        let request = Request { query: &query, ..Request::get(API, path) };
        let reply = self.service.send(call, &request).await?;
        let collection = path.rsplit('/').next().unwrap_or_default();
        Page::parse(&reply, collection).map_err(|_| Error::malformed("a list"))
    }

    pub async fn create(&self, call: &Call, name: &Name, body: &Wire) -> Result<Operation, Error> {
        let singular = match name.collection.strip_suffix("ies") {
            Some(stem) => format!("{stem}y"),
            None => name.collection.trim_end_matches('s').to_owned(),
        };
        let query = [(&*format!("{singular}Id"), name.id.as_str())];
        self.start(call, Method::POST, &name.collection_path(), &query, Some(body)).await
    }

    /// Writes the fields of `body` that are named in `mask`.
    pub async fn update(
        &self,
        call: &Call,
        name: &Name,
        mask: &[&str],
        body: &Wire,
    ) -> Result<Operation, Error> {
        let query = [("updateMask", &*mask.join(","))];
        self.start(call, Method::PATCH, &name.to_string(), &query, Some(body)).await
    }

    pub async fn delete(&self, call: &Call, name: &Name) -> Result<Operation, Error> {
        self.start(call, Method::DELETE, &name.to_string(), &[], None).await
    }

    /// An operation as it is now, or `None` if the API has forgotten it.
    pub async fn operation(&self, call: &Call, name: &str) -> Result<Option<Operation>, Error> {
        Ok(self.get_path(call, name).await?.map(Operation))
    }

    /// Polls until the operation is done. It may have failed: see [`Operation::error`].
    pub async fn finish(&self, call: &Call, mut operation: Operation) -> Result<Operation, Error> {
        let name = operation.name().to_owned();
        let mut schedule = self.polling.schedule(operation.kind());
        while !operation.is_done() {
            call.run(schedule.next_poll(call.time_left())).await?;
            match self.operation(call, &name).await {
                Ok(Some(polled)) => operation = polled,
                // Callers would take `Code::NotFound` to mean that the object does not exist.
                Ok(None) => return Err(Error::new(Code::Other, format!("{name} has vanished"))),
                // The write goes on whether or not we can see it, so only the deadline ends this.
                Err(error) if error.code == Code::Unavailable => {}
                Err(error) => return Err(error),
            }
        }
        schedule.end(operation.duration());
        self.write_events.fetch_add(1, Ordering::Relaxed);
        Ok(operation)
    }

    /// A count that rises whenever this client starts a write or sees one end. What was read
    /// under an earlier count may be out of date.
    pub fn write_events(&self) -> u64 {
        self.write_events.load(Ordering::Relaxed)
    }

    async fn get_path(&self, call: &Call, path: &str) -> Result<Option<Wire>, Error> {
        match self.service.send(call, &Request::get(API, path)).await {
            Ok(reply) => parse_object(&reply).map(Some),
            Err(error) if error.code == Code::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn start(
        &self,
        call: &Call,
        method: Method,
        path: &str,
        query: &[(&str, &str)],
        body: Option<&Wire>,
    ) -> Result<Operation, Error> {
        let body = body.map(|body| body.to_json().to_string()).unwrap_or_default().into();
        let request = Request { method, query, body, ..Request::get(API, path) };
        let reply = self.service.send(call, &request).await;
        self.write_events.fetch_add(1, Ordering::Relaxed);
        parse_object(&reply?).map(Operation).map_err(|mut error| {
            error.may_have_applied = true;
            error
        })
    }
}

impl Page {
    /// The JSON text of each object.
    pub fn into_objects(self) -> Vec<Box<RawValue>> {
        self.objects
    }

    fn parse(reply: &str, collection: &str) -> serde_json::Result<Self> {
        let parts: HashMap<&str, &RawValue> = serde_json::from_str(reply)?;
        let part = |key, empty| parts.get(key).map_or(empty, |raw| raw.get());
        Ok(Self {
            objects: serde_json::from_str(part(collection, "[]"))?,
            next_token: serde_json::from_str(part("nextPageToken", "\"\""))?,
            unreachable: serde_json::from_str(part("unreachable", "[]"))?,
        })
    }
}
