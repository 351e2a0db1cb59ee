//! Delete. It waits for the operation to end, and takes an object that is already gone as success.

use super::guard::{Guard, Moment};
use super::object::Object;
use super::pending_create::PendingCreate;
use super::users::{users_of, without_service};
use super::{Failure, Provider};
use crate::behaviours::{DeletionPolicy, Resource};
use crate::call::Call;
use crate::google::{Code, Error, backoff};
use crate::model::Spelled;
use crate::plan::Reader;

/// The API may still say that an object is in use just after its last user has let go of it. So
/// that answer is retried this many times while no user can be found.
const RETRIES_WITHOUT_USER: usize = 4;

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
        let mut pauses = backoff().take(RETRIES_WITHOUT_USER);
        loop {
            let error = match self.send().await {
                Err(error) if error.code == Code::FailedPrecondition => error,
                Err(error) if error.code != Code::NotFound => {
                    return Err(object.cannot("delete", error));
                }
                _ => return Ok(()),
            };
            let users = users_of(object).await;
            let has_users = users.as_ref().is_ok_and(|users| !users.is_empty());
            match pauses.next().filter(|_| !has_users) {
                Some(pause) if object.call.sleep(pause).await.is_ok() => {}
                _ => return Err(self.in_use(&error, users)),
            }
        }
    }

    async fn send(&self) -> Result<(), Error> {
        let (api, Object { call, name, .. }) = (self.object.api(), self.object);
        api.finish(call, api.delete(call, name).await?).await?.succeeded().map(drop)
    }

    fn in_use(&self, error: &Error, users: Result<Vec<String>, Failure>) -> Failure {
        let users = match users {
            Ok(users) if users.is_empty() => {
                error.users.iter().map(|it| without_service(it)).collect()
            }
            Ok(users) => users,
            Err(unknown) => {
                return self.object.cannot("delete", format!("{error}\n{}", unknown.message));
            }
        };
        if users.is_empty() {
            return self.object.cannot("delete", error);
        }
        let users = users.join(", ");
        let cause = format!("it is in use by {users}. Detach or delete that first. {error}");
        self.object.cannot("delete", cause)
    }
}
