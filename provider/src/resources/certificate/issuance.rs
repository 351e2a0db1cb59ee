//! Has the create of a managed certificate wait until Google has issued it.
//!
//! If the wait does not finish, the resource is stored as partly created. That stops the engine
//! before it repoints anything or deletes the old certificate. It also makes the next `up` call
//! Update, which resumes the wait.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use time::OffsetDateTime;
use tokio::time::Instant;

use super::wanted::as_wanted;
use super::{RESOURCE, takeover};
use crate::behaviours::hidden::{REPLACES, WAITING};
use crate::call::Interrupted;
use crate::google::Name;
use crate::lifecycle::{
    Failure, Moment, Object, Predecessor, Resolver, Reuse, Written, outputs_in, users_of,
};
use crate::model::{Canonical, Field, Kind, Spelled, Wire};
use crate::site::findings::{ChangeKind, Explanation};
use crate::site::guard::{
    Guard, PollResult, Pollable, RESUME, Review, TIME_TO_APPEAR, require_record_for_one, wait,
};
use crate::site::serving::issuance::{
    Stage, is_issued, is_issued_unattached, lacks_expected_record,
};
use crate::site::verdict::{Allow, issuance_warnings};

pub const WAIT_FOR_ACTIVE: &str = "waitForActive";
const DECLINE_THE_WAIT: &str = "To go on without waiting, set `waitForActive: false` on this \
    certificate. Every host that moves to it is then down until Google has issued it";

/// Why a certificate waits until it is issued.
enum Reason {
    /// The program asks for the wait, or the certificate replaces one that is serving.
    Direct,
    /// It may be about to take over from another certificate. The text says from which, and how to
    /// go on without waiting.
    Hold(String),
}

pub fn wait_field() -> Field {
    let about = "Whether `up` waits until a managed certificate is `ACTIVE`. Unset, it waits only \
                 when it may take over from one that is serving. `false` also stops map entries from waiting for \
                 it, so their hosts fail until it is issued. With load-balancer authorization only \
                 the entries wait, and `true` is refused: issuance needs the map entry first.";
    Field::local(WAIT_FOR_ACTIVE, Kind::Bool, about)
}

/// Whether the certificate with these `inputs` is not to be waited for.
pub fn declines_waits(inputs: &Spelled) -> bool {
    !inputs.get(WAIT_FOR_ACTIVE).is_null()
        && RESOURCE.wanted(inputs).get(WAIT_FOR_ACTIVE).bool() == Some(false)
}

/// The certificate `old`, and those that still serve in its place because it was never issued.
pub fn replaced_certificates(old: &Predecessor) -> Vec<Name> {
    [old.name.clone()].into_iter().chain(REPLACES.get(&old.outputs)).collect()
}

/// Waits for issuance after a write, if that is due.
pub async fn finish(
    guard: &Guard,
    written: &Written<'_>,
    mut result: Result<Spelled, Failure>,
) -> Result<Spelled, Failure> {
    let Written { object, inputs, old_outputs, replaces } = *written;
    let Some(outputs) = outputs_in(&mut result) else { return result };
    if is_issued(outputs, OffsetDateTime::now_utc()) {
        return result;
    }
    let mut replaced = replaces.map_or_else(|| REPLACES.get(old_outputs), replaced_certificates);
    // If it had already failed, Diff has warned that it is left as it is.
    let is_left_failed = [old_outputs, outputs].iter().all(|side| Stage::of(side) == Stage::Failed);
    if !is_left_failed && let Some(reason) = reason_to_wait(guard, written).await {
        WAITING.set(outputs, &true);
        if matches!(reason, Reason::Hold(_)) {
            // Nothing that it replaces is serving. So a later run resumes the wait as a hold.
            replaced.clear();
        }
        if let Ok(outputs) = result {
            let issuance = Issuance {
                object,
                guard,
                reason,
                replaced: &replaced,
                inputs,
                outputs,
                began: Instant::now(),
                latest: None,
                progress: String::new(),
            };
            result = Box::pin(issuance.run()).await;
        }
    }
    outputs_in(&mut result).into_iter().for_each(|outputs| record_replaced(outputs, &replaced));
    result
}

/// Warns of trouble with the issuance or the renewal of the certificate that was just `found`.
pub async fn live_warnings(guard: &Guard, object: &Object<'_>, found: &Wire) -> Vec<String> {
    let reader = guard.reader(object, Moment::Preview);
    let authorizations = match lacks_expected_record(found) {
        true => reader.authorizations(found).await,
        false => Vec::new(),
    };
    issuance_warnings(found, &authorizations, reader.now)
}

/// Keeps the records of a certificate that is not issued yet.
pub fn keep_records(found: &Wire, stored: &Spelled, outputs: &mut Spelled) {
    record_replaced(outputs, &REPLACES.get(stored));
    if WAITING.get(stored) && !is_issued(found, OffsetDateTime::now_utc()) {
        WAITING.set(outputs, &true);
    }
}

/// Unless the program says, a certificate waits if it may take over from one that is serving.
async fn reason_to_wait(guard: &Guard, written: &Written<'_>) -> Option<Reason> {
    let wanted = RESOURCE.wanted(written.inputs);
    let found = match wanted.get(WAIT_FOR_ACTIVE).bool() {
        _ if !is_issued_unattached(&wanted) => return None,
        Some(setting) => return setting.then_some(Reason::Direct),
        _ if Allow::of(&wanted).lists_kind(ChangeKind::NotIssued) => return None,
        None => default_reason(guard, written, &wanted).await,
    };
    match found {
        Ok(reason) => reason,
        Err(failure) => {
            let warning = format!(
                "{failure}\nThe provider assumes that the old certificate is serving, and waits \
                 until the new certificate is ACTIVE"
            );
            written.object.call.warn(&warning).await;
            Some(Reason::Direct)
        }
    }
}

/// Looks at the certificate that is replaced, and then at those with the same names. An update may
/// resume a wait.
async fn default_reason(
    guard: &Guard,
    written: &Written<'_>,
    wanted: &Canonical,
) -> Result<Option<Reason>, Failure> {
    let Written { object, old_outputs, replaces, .. } = *written;
    if let Some(old) = replaces
        && is_in_use(guard, &Object { name: old.name.clone(), ..*object }, old).await?
    {
        return Ok(Some(Reason::Direct));
    }
    let resumed = WAITING.get(old_outputs).then_some(Reason::Direct);
    let is_held =
        old_outputs.is_null() || (resumed.is_some() && REPLACES.get(old_outputs).is_empty());
    let reader = guard.reader(object, Moment::Write);
    let Some(new) = as_wanted(&reader, wanted).filter(|_| is_held) else { return Ok(resumed) };
    let takeover = takeover::of_namesakes(&reader, &new, wanted, &[]).await;
    let takeover =
        takeover.map_err(|unread| Failure::new(unread.describe(object.call.audience)))?;
    let mut review =
        Review::new(Explanation::default(), guard.refusals(object.call, &RESOURCE, wanted));
    review.waits = review.hold_for(takeover, takeover::ASSUMPTION, &guard.program).waits;
    if review.waits.is_empty() {
        return Ok(resumed);
    }
    review.drop_declined_waits(&guard.program, object).await;
    Ok((!review.waits.is_empty()).then(|| Reason::Hold(review.how_to_skip_waits())))
}

/// Whether clients depend on the certificate `old`, or on an earlier one that it was to replace.
async fn is_in_use(guard: &Guard, object: &Object<'_>, old: &Predecessor) -> Result<bool, Failure> {
    if WAITING.get(&old.outputs) {
        return Ok(true);
    }
    let Some(live) = object.get().await? else {
        return Ok(Stage::of(&old.outputs) == Stage::Active);
    };
    let served = guard.reader(object, Moment::Write).served(&object.name, &live);
    Ok(match served.stage {
        Stage::Uploaded => served.may_be_held_directly() || !users_of(object).await?.is_empty(),
        _ => served.is_issued(),
    })
}

/// The wait for one certificate.
struct Issuance<'a> {
    object: &'a Object<'a>,
    guard: &'a Guard,
    reason: Reason,
    /// The certificates that serve until this one is issued.
    replaced: &'a [Name],
    inputs: &'a Spelled,
    /// The outputs when the wait began.
    outputs: Spelled,
    began: Instant,
    latest: Option<Arc<Wire>>,
    progress: String,
}

impl Issuance<'_> {
    /// Returns the outputs of the issued certificate.
    async fn run(mut self) -> Result<Spelled, Failure> {
        let Self { object, inputs, .. } = self;
        let ended = wait(object.call, &mut self).await;
        let mut outputs = self.outputs;
        if let Some(latest) = &self.latest {
            let mut resolver = Resolver::from_state(object, &Spelled::Null, &outputs);
            match resolver.outputs_after_write(inputs, &Canonical::Null, latest).await {
                Ok(newer) => outputs = newer,
                Err(failure) => return Err(failure.keeping(object.state(inputs, outputs))),
            }
        }
        let Err(failure) = ended else { return Ok(outputs) };
        WAITING.set(&mut outputs, &true);
        Err(failure.keeping(object.state(inputs, outputs)))
    }

    fn unfinished(&self, cause: impl Display) -> Failure {
        let Self { object, progress, .. } = self;
        let failure =
            Failure::new(format!("{} is not ACTIVE yet: {cause}. {progress}", object.name));
        failure.with_remedy(RESUME).with_remedy(self.how_to_skip())
    }

    fn how_to_skip(&self) -> &str {
        match &self.reason {
            Reason::Hold(how_to_skip) => how_to_skip,
            Reason::Direct if self.object.call.placement.is_child => "",
            Reason::Direct => DECLINE_THE_WAIT,
        }
    }
}

#[async_trait::async_trait]
impl Pollable for Issuance<'_> {
    type Outcome = Result<(), Failure>;

    async fn poll(&mut self, pause: Option<Duration>) -> PollResult<Self::Outcome> {
        let Self { object, guard, .. } = *self;
        let reader = guard.reader(object, Moment::Write);
        match object.shared(&object.name, Reuse::within(pause.unwrap_or_default() / 2)).await {
            Ok(Some(found)) => {
                let is_first_read = self.latest.replace(found.clone()).is_none();
                if is_issued(&found, reader.now) {
                    return PollResult::Done(Ok(()));
                }
                self.progress = reader.progress(&found).await;
                if Stage::of(&found) == Stage::Failed {
                    let cause = format!("{} has FAILED. {}", object.name, self.progress);
                    let remedy = "Fix the cause first. The next `pulumi up` replaces the \
                        certificate, if its deletionPolicy allows that";
                    return PollResult::Done(Err(Failure::new(cause).with_remedy(remedy)));
                }
                let (names, cause) =
                    ([object.name.clone()], format!("{} is not ACTIVE yet", object.name));
                if is_first_read
                    && let Err(failure) =
                        require_record_for_one(&names, self.replaced, &cause, &reader).await
                {
                    return PollResult::Done(Err(failure.with_remedy(self.how_to_skip())));
                }
            }
            // A read may lag the end of the create.
            Ok(None) if self.latest.is_none() && self.began.elapsed() < TIME_TO_APPEAR => {}
            Ok(None) => return PollResult::Done(Err(self.unfinished("it has been deleted"))),
            Err(error) if error.is_retryable() => {}
            Err(error) => return PollResult::Done(Err(self.unfinished(error))),
        }
        let status = format!("waiting until ACTIVE: {}", self.progress);
        PollResult::Waiting(match &self.reason {
            Reason::Hold(how_to_skip) => format!("{status}\n{how_to_skip}"),
            Reason::Direct => status,
        })
    }

    fn give_up(&mut self, cause: Interrupted) -> Self::Outcome {
        Err(self.unfinished(cause))
    }
}

/// Records `replaced` in `outputs`, unless the certificate is ready to take over from them.
fn record_replaced(outputs: &mut Spelled, replaced: &[Name]) {
    if !replaced.is_empty() && !is_issued(outputs, OffsetDateTime::now_utc()) {
        REPLACES.set(outputs, &replaced.to_vec());
    }
}
