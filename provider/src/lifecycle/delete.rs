//! Delete. It waits for the operation to end, and takes an object that is already gone as success.

use super::guard::{Guard, Moment};
use super::in_use::InUse;
use super::object::Object;
use super::pending_create::PendingCreate;
use super::resolver::Resolver;
use super::{Failure, Provider};
use crate::behaviours::{DeletionPolicy, Resource};
use crate::call::Call;
use crate::google::{Code, Error};
use crate::model::Spelled;
use crate::plan::Reader;

struct Delete<'a> {
    object: &'a Object<'a>,
    inputs: &'a Spelled,
    outputs: &'a Spelled,
}

impl Provider {
    pub(crate) async fn delete(
        &self,
        call: &Call,
        resource: &Resource,
        id: &str,
        (inputs, outputs): (&Spelled, &Spelled),
    ) -> Result<(), Failure> {
        Delete { object: &Object::new(self, call, resource, id)?, inputs, outputs }.run().await
    }
}

impl Delete<'_> {
    async fn run(&self) -> Result<(), Failure> {
        let object @ Object { provider, call, resource, name } = self.object;
        if self.is_kept().await? {
            let warning =
                format!("{name} is not deleted, since another resource in the stack still has it");
            call.warn(&warning).await;
            return Ok(());
        }
        match self.policy()? {
            DeletionPolicy::Delete => {}
            DeletionPolicy::Abandon => return Ok(()),
            DeletionPolicy::Prevent => {
                let cause =
                    "its deletionPolicy is PREVENT. Set it to DELETE and run `pulumi up` first";
                return Err(object.cannot("delete", cause));
            }
        }
        // The engine is about to create a successor that has no key to send.
        if let Some(denied) = provider.memory.resources.denied_key(call) {
            return Err(object.cannot("replace", denied));
        }
        let stored = Reader::new(&()).inputs(&resource.fields, self.inputs);
        Guard::new(object, Moment::Write, &stored).delete(self.outputs).await?;
        let deleted = self.delete().await;
        provider.memory.note_write(name);
        deleted
    }

    /// Whether this run has imported the object, or found that a resource keeps it.
    async fn is_kept(&self) -> Result<bool, Failure> {
        let Object { provider, name, .. } = self.object;
        for kept in provider.memory.kept.like(name) {
            let mut resolver = Resolver::from_state(self.object, self.inputs, self.outputs);
            if resolver.resolve(|numbers| numbers.same(&kept.project, &name.project)).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The stored policy. The stored inputs of a replaced object can never be edited again, so if
    /// they say `PREVENT`, the policy of the resource that replaced it applies instead.
    fn policy(&self) -> Result<DeletionPolicy, Failure> {
        let Object { provider, call, .. } = self.object;
        let stored = DeletionPolicy::of(self.inputs, &provider.defaults);
        let stored = stored.map_err(|problem| self.object.cannot("delete", problem))?;
        let successors = provider.memory.resources.deletion_policy(call);
        Ok(successors.filter(|_| stored == DeletionPolicy::Prevent).unwrap_or(stored))
    }

    async fn delete(&self) -> Result<(), Failure> {
        let object = self.object;
        if let Some(pending) = PendingCreate::recorded(self.outputs) {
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
