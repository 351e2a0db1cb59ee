//! Creates that were not seen to finish, and what a later run finds has become of them.

use std::time::Duration;

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Failure, Object};
use crate::google::{Operation, instant};
use crate::model::Value;
use crate::plan::hidden;

/// How much longer to wait for an operation that has already outlasted one run.
const PATIENCE: Duration = Duration::from_secs(20);

/// What state records of such a create, under [`hidden::CREATING`].
#[derive(Clone, Default)]
pub(super) struct Creation {
    /// Unknown when the reply was lost.
    operation: Option<String>,
    /// An object born after this is someone else's, who took the name once our create had failed.
    born_by: Option<OffsetDateTime>,
    /// Whether the engine will delete a predecessor as soon as this one is called finished.
    pub is_replacement: bool,
}

pub(super) struct Fate {
    /// The API's object, if it exists and is ours.
    pub object: Option<Value>,
    pub is_still_creating: bool,
}

impl Creation {
    pub fn of(operation: &Operation) -> Self {
        let (operation, born_by) = (Some(operation.name().to_owned()), operation.born_by());
        Self { operation, born_by, is_replacement: false }
    }

    pub fn read(outputs: &Value) -> Option<Self> {
        let record = Some(outputs.get(hidden::CREATING)).filter(|record| !record.is_null())?;
        Some(Self {
            operation: record.get("operation").text().map(str::to_owned),
            born_by: instant(record.get("bornBy")),
            is_replacement: record.get("isReplacement").bool().unwrap_or_default(),
        })
    }

    pub fn record(self, outputs: &mut Value) {
        outputs.edit(hidden::CREATING, |record| {
            record.set("operation", self.operation);
            record.set("bornBy", self.born_by.and_then(|time| time.format(&Rfc3339).ok()));
            record.set("isReplacement", self.is_replacement);
        });
    }
}

impl Object<'_> {
    /// [`PATIENCE`], or less if the call would have no time left for its own work.
    pub(super) fn patience(&self) -> Duration {
        PATIENCE.min(self.call.time_left() / 2)
    }

    /// Looks for the object, having given its create up to `patience` to end.
    pub(super) async fn fate(
        &self,
        creation: &Creation,
        patience: Duration,
    ) -> Result<Fate, Failure> {
        let client = &self.provider.client;
        let unreadable = |error| self.cannot("finish creating", error);
        let mut create = match &creation.operation {
            Some(name) => client.operation(self.call, name).await.map_err(unreadable)?,
            None => None,
        };
        let mut is_still_creating = false;
        if let Some(running) = create.take_if(|create| !create.is_done()) {
            match tokio::time::timeout(patience, client.finish(self.call, running)).await {
                Ok(finished) => create = Some(finished.map_err(unreadable)?),
                Err(_) => is_still_creating = true,
            }
        }
        // The API forgets operations, so the record in state may be all there is to go by.
        let born_by = create.map_or(creation.born_by, |create| create.born_by());
        let is_ours = |object: &Value| {
            born_by.zip(instant(object.get("createTime"))).is_none_or(|(limit, born)| born <= limit)
        };
        Ok(Fate { object: self.get().await?.filter(is_ours), is_still_creating })
    }
}
