//! Writes, and the long-running operations that carry them out.

use std::time::Duration;

use http::Method;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::client::{Request, parse_object};
use super::{Client, Code, Error};
use crate::call::Call;
use crate::meaning::Name;
use crate::model::Value;

/// Far beyond any time-out that clients allow a create.
const LONGEST_CREATE: time::Duration = time::Duration::HOUR;

/// A write that the API has accepted.
pub struct Operation(Value);

impl Operation {
    pub fn name(&self) -> &str {
        self.0.get("name").text().unwrap_or_default()
    }

    pub fn is_done(&self) -> bool {
        self.0.get("done").bool() == Some(true)
    }

    pub fn error(&self) -> Option<Error> {
        let error = self.0.get("error");
        (!error.is_null()).then(|| Error::from_operation(error))
    }

    /// This finished operation, or the error that it ended with.
    pub fn succeeded(self) -> Result<Self, Error> {
        self.error().map_or(Ok(self), Err)
    }

    /// The object as the write left it, if the operation carries it.
    pub fn into_object(mut self) -> Option<Value> {
        Some(self.0.take("response")).filter(|object| object.get("name").text().is_some())
    }

    /// The latest that an object made by this create can have been born. No limit once it succeeds.
    pub fn born_by(&self) -> Option<OffsetDateTime> {
        let time = |key| instant(self.0.get("metadata").get(key));
        match (self.is_done(), self.error()) {
            (true, None) => None,
            (true, Some(_)) => time("endTime"),
            (false, _) => time("createTime")?.checked_add(LONGEST_CREATE),
        }
    }

    /// How long it took by the server's clock, which no wait for quota distorts.
    fn duration(&self) -> Option<Duration> {
        let metadata = self.0.get("metadata");
        (instant(metadata.get("endTime"))? - instant(metadata.get("createTime"))?).try_into().ok()
    }

    /// Operations of one verb on one collection take about as long as each other.
    fn kind(&self) -> String {
        let text = |key| self.0.get("metadata").get(key).text().unwrap_or_default();
        format!("{} {}", text("verb"), text("target").rsplit('/').nth(1).unwrap_or_default())
    }
}

impl Client {
    pub async fn create(
        &self,
        call: &Call<'_>,
        name: &Name,
        body: &Value,
    ) -> Result<Operation, Error> {
        let singular = match name.collection.strip_suffix("ies") {
            Some(stem) => format!("{stem}y"),
            None => name.collection.trim_end_matches('s').to_owned(),
        };
        let query = [(&*format!("{singular}Id"), name.id.as_str())];
        self.start(call, Method::POST, &name.collection_path(), &query, Some(body)).await
    }

    pub async fn update(
        &self,
        call: &Call<'_>,
        name: &Name,
        mask: &[&str],
        body: &Value,
    ) -> Result<Operation, Error> {
        let query = [("updateMask", &*mask.join(","))];
        self.start(call, Method::PATCH, &name.to_string(), &query, Some(body)).await
    }

    pub async fn delete(&self, call: &Call<'_>, name: &Name) -> Result<Operation, Error> {
        self.start(call, Method::DELETE, &name.to_string(), &[], None).await
    }

    /// An operation from an earlier run, unless the API has forgotten it.
    pub async fn operation(&self, call: &Call<'_>, name: &str) -> Result<Option<Operation>, Error> {
        Ok(self.get(call, name).await?.map(Operation))
    }

    /// Polls until the operation is done. It may have failed: see [`Operation::error`].
    pub async fn finish(
        &self,
        call: &Call<'_>,
        mut operation: Operation,
    ) -> Result<Operation, Error> {
        let name = operation.name().to_owned();
        let mut schedule = self.schedules.start(operation.kind());
        while !operation.is_done() {
            call.guard(schedule.next_poll(call.time_left())).await?;
            match self.operation(call, &name).await {
                Ok(Some(polled)) => operation = polled,
                // Not `NotFound`, which would be taken for news of the object.
                Ok(None) => return Err(Error::new(Code::Other, format!("{name} has vanished"))),
                // The write goes on whether or not we can see it, so only the deadline ends this.
                Err(error) if error.code == Code::Unavailable => {}
                Err(error) => return Err(error),
            }
        }
        schedule.end(operation.duration());
        self.listings.void();
        Ok(operation)
    }

    async fn start(
        &self,
        call: &Call<'_>,
        method: Method,
        path: &str,
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Operation, Error> {
        let body = body.map(|body| body.to_json().to_string()).unwrap_or_default().into();
        let reply = self.send(call, &Request { method, query, body, ..Request::get(path) }).await;
        self.listings.void();
        parse_object(&reply?).map(Operation).map_err(|mut error| {
            error.may_have_applied = true;
            error
        })
    }
}

/// Reads one of the API's timestamps.
pub fn instant(timestamp: &Value) -> Option<OffsetDateTime> {
    OffsetDateTime::parse(timestamp.text()?, &Rfc3339).ok()
}
