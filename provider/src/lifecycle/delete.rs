//! Delete. It waits for the end, and takes an object that is already gone as success.

use super::evidence::without_service;
use super::unfinished::Creation;
use super::{Failure, Object};
use crate::google::{Code, Error, backoff};
use crate::model::Value;

/// The API's check for users of an object may lag behind the write that released it.
const RETRIES_WITHOUT_HOLDER: usize = 4;

impl Object<'_> {
    pub async fn delete(&self, inputs: &Value, outputs: &Value) -> Result<(), Failure> {
        match self.provider.policy.deletion_policy(inputs) {
            "ABANDON" => return Ok(()),
            "PREVENT" => {
                let cause =
                    "its deletionPolicy is PREVENT. Set it to DELETE and run `pulumi up` first";
                return Err(self.cannot("delete", cause));
            }
            _ => {}
        }
        if let Some(creation) = Creation::read(outputs) {
            let fate = self.fate(&creation, self.patience()).await?;
            match (fate.object, fate.is_still_creating) {
                (Some(_), _) => {}
                (None, false) => return Ok(()),
                (None, true) => {
                    return Err(self.cannot("delete", "it is still being created. Try again later"));
                }
            }
        }
        let mut pauses = backoff().take(RETRIES_WITHOUT_HOLDER);
        loop {
            let error = match self.remove().await {
                Err(error) if error.code == Code::FailedPrecondition => error,
                Err(error) if error.code != Code::NotFound => {
                    return Err(self.cannot("delete", error));
                }
                _ => return Ok(()),
            };
            let holders = self.holders().await.unwrap_or_default();
            match pauses.next().filter(|_| holders.is_empty()) {
                Some(pause) if self.call.sleep(pause).await.is_ok() => {}
                _ => return Err(self.in_use(&error, holders)),
            }
        }
    }

    async fn remove(&self) -> Result<(), Error> {
        let client = &self.provider.client;
        let operation = client.delete(self.call, &self.name).await?;
        client.finish(self.call, operation).await?.succeeded().map(drop)
    }

    fn in_use(&self, error: &Error, mut holders: Vec<String>) -> Failure {
        if holders.is_empty() {
            holders.extend(error.holders.iter().map(|holder| without_service(holder)));
        }
        if holders.is_empty() {
            return self.cannot("delete", error);
        }
        let holders = holders.join(", ");
        self.cannot(
            "delete",
            format!("it is in use by {holders}. Detach or delete that first. {error}"),
        )
    }
}
