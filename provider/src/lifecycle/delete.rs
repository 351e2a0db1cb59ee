//! Delete. It waits for the operation to end, and takes an object that is already gone as success.

use super::guard::{Guard, Moment};
use super::in_use::InUse;
use super::object::Object;
use super::pending_create::PendingCreate;
use super::{Failure, Provider};
use crate::behaviours::{DeletionPolicy, Resource};
use crate::call::Call;
use crate::google::{Code, Error};
use crate::model::Spelled;
use crate::plan::Reader;

struct Delete<'a> {
    object: &'a Object<'a>,
}

impl Provider {
    pub(crate) async fn delete(
        &self,
        call: &Call,
        resource: &Resource,
        id: &str,
        (inputs, outputs): (&Spelled, &Spelled),
    ) -> Result<(), Failure> {
        let object = &Object::new(self, call, resource, id)?;
        let policy = DeletionPolicy::of(inputs, &self.defaults);
        match policy.map_err(|problem| object.cannot("delete", problem))? {
            DeletionPolicy::Delete => {
                let stored = Reader::new(&()).inputs(&resource.fields, inputs);
                Guard::new(object, Moment::Write, &stored).delete(outputs).await?;
                let deleted = Delete { object }.run(outputs).await;
                self.memory.note_write(&object.name);
                deleted
            }
            DeletionPolicy::Abandon => Ok(()),
            DeletionPolicy::Prevent => Err(object.cannot(
                "delete",
                "its deletionPolicy is PREVENT. Set it to DELETE and run `pulumi up` first",
            )),
        }
    }
}

impl Delete<'_> {
    async fn run(&self, outputs: &Spelled) -> Result<(), Failure> {
        let object = self.object;
        if let Some(pending) = PendingCreate::recorded(outputs) {
            let status = pending.status(object, PendingCreate::short_wait(object.call)).await?;
            match (status.object, status.is_still_running) {
                (Some(_), _) => {}
                (None, false) => return Ok(()),
                (None, true) => {
                    return Err(
                        object.cannot("delete", "it is still being created. Try again later")
                    );
                }
            }
        }
        let mut in_use = InUse::new(object);
        loop {
            match self.send().await {
                Err(error) if error.code == Code::FailedPrecondition => in_use.wait(&error).await?,
                Err(error) if error.code != Code::NotFound => {
                    return Err(object.cannot("delete", error));
                }
                _ => return Ok(()),
            }
        }
    }

    async fn send(&self) -> Result<(), Error> {
        let (api, Object { call, name, .. }) = (self.object.api(), self.object);
        api.finish(call, api.delete(call, name).await?).await?.succeeded().map(drop)
    }
}
