//! Waits until Google has issued a certificate.
//!
//! If the wait does not finish, the resource is stored as partly created. That stops the engine
//! before it changes any map entry or deletes the old certificate, and makes the next `up` call
//! Update, which resumes the wait.

use std::time::Duration;

use super::Failure;
use super::object::Object;
use super::resolver::Resolver;
use crate::behaviours::{Issuance, Stage};
use crate::call::Level;
use crate::google::{Code, ProjectNumbers};
use crate::kinds::Place;
use crate::model::{Canonical, Spelled, Wire};
use crate::plan::Reader;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

pub struct Wait<'a> {
    pub object: &'a Object<'a>,
    pub issuance: Issuance,
    pub news: &'a Spelled,
}

impl Wait<'_> {
    /// Takes the certificate's latest outputs, and returns those that it has once it is issued.
    pub async fn run(&self, mut outputs: Spelled) -> Result<Spelled, Failure> {
        let Self { object, issuance, news } = *self;
        let mut authorizations = None;
        let mut pause = FIRST_PAUSE;
        loop {
            let stage = issuance.stage(&outputs);
            if matches!(stage, Stage::Active | Stage::Uploaded) {
                return Ok(outputs);
            }
            if authorizations.is_none() {
                authorizations = Some(self.authorizations(&outputs).await);
            }
            let progress =
                issuance.progress(&outputs, authorizations.as_deref().unwrap_or_default());
            let (status, remedy) = if stage == Stage::Provisioning {
                object.call.report(Level::Info, &format!("waiting until ACTIVE: {progress}")).await;
                match self.poll(pause, &outputs).await {
                    Ok(newer) => {
                        (outputs, pause) = (newer, (pause * 3 / 2).min(LONGEST_PAUSE));
                        continue;
                    }
                    Err(cause) => (format!("is not ACTIVE yet: {cause}"), "resumes the wait"),
                }
            } else {
                ("has FAILED".to_owned(), "replaces it, so fix the cause first")
            };
            Issuance::record_waiting(&mut outputs);
            let name = &object.name;
            let message = format!("{name} {status}. {progress}. The next `pulumi up` {remedy}");
            return Err(Failure::new(message).keeping(object.state(news, outputs)));
        }
    }

    async fn poll(&self, pause: Duration, outputs: &Spelled) -> Result<Spelled, String> {
        let object = self.object;
        object.call.sleep(pause).await.map_err(|interrupted| interrupted.to_string())?;
        match object.api().get(object.call, &object.name).await {
            Ok(Some(found)) => Resolver::from_state(object, &Spelled::Null, outputs)
                .outputs_after_write(self.news, &Canonical::Null, &found)
                .await
                .map_err(|failure| failure.message),
            Ok(None) => Err("it has been deleted".to_owned()),
            Err(error) if error.code == Code::Unavailable => Ok(outputs.clone()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// The certificate's DNS authorizations, whose records the progress report shows.
    async fn authorizations(&self, outputs: &Spelled) -> Vec<Wire> {
        let object = self.object;
        let place = Place::of(&object.name, &ProjectNumbers::NONE);
        let inputs = Reader::new(&place).inputs(&object.resource.fields, outputs);
        let mut found = Vec::new();
        for name in self.issuance.authorizations(&inputs) {
            match object.api().get(object.call, &name).await {
                Ok(authorization) => found.extend(authorization),
                Err(error) => {
                    let message = format!("cannot show the DNS record that {name} needs: {error}");
                    object.call.report(Level::Info, &message).await;
                }
            }
        }
        found
    }
}
