//! Acts on the verdict about a write: lets it go ahead, waits, or refuses it.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    Guard, GuardedWrite, LiveReader, PollResult, Pollable, RESUME, ReadError, Review,
    TIME_TO_APPEAR, require_dns_records,
};
use crate::call::{Audience, Interrupted, Level};
use crate::google::{Code, Name};
use crate::lifecycle::{Failure, Moment, Step, Verdict, Write};
use crate::site::findings::list;
use crate::site::verdict::{Awaited, Refusals};

/// How long a certificate is given to appear, if this run has begun to create it.
const TIME_TO_BE_CREATED: Duration = Duration::from_secs(120);

/// How to follow the advice to set an `allow` on an entry that is being deleted.
pub const DEPLOY_THE_ALLOW: &str = "A delete gets the inputs of the last `up`. So undo the change, \
    run `pulumi up` with that `allow` on this entry, and then make the change again";

type Conclusion = Result<Verdict, Failure>;

/// One write on its way through the guard.
pub(super) struct PendingWrite<'a> {
    guard: &'a Guard,
    write: &'a Write<'a>,
    guarded: &'a dyn GuardedWrite,
    /// Why the latest poll did not let the write go ahead.
    delay: Option<Delay>,
}

enum Delay {
    /// Something has to finish.
    Wait { status: String, how_to_skip: String },
    /// The write fails like this, unless the cause goes away soon.
    Grace { failure: Failure, since: Instant },
}

#[async_trait::async_trait]
impl Pollable for PendingWrite<'_> {
    type Outcome = Conclusion;

    async fn poll(&mut self, pause: Option<Duration>) -> PollResult<Conclusion> {
        let Self { guard, write, guarded, .. } = *self;
        let began = std::time::Instant::now();
        let mut reader = guard.reader(write.object, write.moment).after_pause(pause);
        let mut review = guard.begin_review(write);
        let mut reviewed = guarded.review(&reader, &mut review).await;
        if write.moment == Moment::Write && review.is_refused() {
            // The proxy may have moved, or a certificate been mended, since another call read it.
            (reader, review) = (reader.asking_after(began), guard.begin_review(write));
            reviewed = guarded.review(&reader, &mut review).await;
        }
        if let Err(unread) = reviewed
            && let Some(result) = self.without_read(unread, &review.refusals).await
        {
            return result;
        }
        if let Some(refusal) = review.refusal(self.audience())
            && self.keeps_looking(refusal, review.grace)
        {
            return PollResult::Waiting("waiting, since another entry may be deleted too".into());
        }
        if let Err(refusal) = review.conclude(write).await {
            return PollResult::Done(Err(refusal));
        }
        review.drop_declined_waits(&guard.program, write.object).await;
        self.wait_for(review, &reader).await
    }

    fn give_up(&mut self, cause: Interrupted) -> Conclusion {
        Err(self.unfinished(&cause))
    }
}

impl<'a> PendingWrite<'a> {
    pub fn new(guard: &'a Guard, write: &'a Write<'a>, guarded: &'a dyn GuardedWrite) -> Self {
        Self { guard, write, guarded, delay: None }
    }

    /// Decides how to go on with a `review` that is not refused.
    async fn wait_for(
        &mut self,
        review: Review,
        reader: &LiveReader<'_>,
    ) -> PollResult<Conclusion> {
        let Some(first) = review.waits.first() else {
            let verdict = if self.delay.is_some() { Verdict::PlanAgain } else { Verdict::Write };
            return PollResult::Done(Ok(verdict));
        };
        let (call, is_preview) = (self.write.object.call, self.write.moment == Moment::Preview);
        let how_to_skip = review.how_to_skip_waits();
        // Whoever has only added a second load balancer must not have to wait for a time-out.
        let hold = if review.hold.is_some() { format!("\n{how_to_skip}") } else { String::new() };
        if !matches!(self.delay, Some(Delay::Wait { .. }))
            && let Err(failure) = require_dns_records(self.write, &review.waits, reader).await
        {
            let failure = failure.with_remedy(hold.trim_start());
            if !is_preview {
                return PollResult::Done(Err(failure));
            }
            // A preview can only guess which of the new certificates the entry gets.
            call.warn(&format!("`up` is likely to stop here. {failure}")).await;
            return PollResult::Done(Ok(Verdict::Write));
        }
        let cause = &first.finding.cause;
        if is_preview {
            let (writer, hosts) = (self.writer(), list(&Vec::from_iter(&first.finding.hosts)));
            let note = format!(
                "{writer} will wait, since {cause}. What serves {hosts} stays until then{hold}"
            );
            call.report(Level::Info, &note).await;
            return PollResult::Done(Ok(Verdict::Write));
        }
        if let Some(interim) = review.interim {
            return PollResult::Done(Ok(Verdict::WriteFirst(interim)));
        }
        let status = match &first.awaited {
            Awaited::Issuance(names) => {
                format!("waiting until ACTIVE: {}", reader.progress_of(names).await)
            }
            Awaited::Time => format!("waiting, since {cause}"),
        };
        self.delay = Some(Delay::Wait { status: status.clone(), how_to_skip });
        PollResult::Waiting(status + &hold)
    }

    /// Whether to look again before the write fails with `failure`, which is given `grace` to pass.
    fn keeps_looking(&mut self, failure: Failure, grace: Duration) -> bool {
        let since = match self.delay {
            Some(Delay::Grace { since, .. }) => since,
            _ => Instant::now(),
        };
        self.delay = Some(Delay::Grace { failure, since });
        self.write.moment == Moment::Write && since.elapsed() < grace
    }

    /// What becomes of a write whose review lacks a read. `None` if it goes on, with a warning.
    async fn without_read(
        &mut self,
        unread: ReadError,
        refusals: &Refusals,
    ) -> Option<PollResult<Conclusion>> {
        let cause = unread.describe(self.audience());
        let is_preview = self.write.moment == Moment::Preview;
        let how_to_skip = refusals.how_to_skip(self.guarded.looks_for());
        let failure = match (&unread, &self.delay, how_to_skip) {
            (ReadError::Failed { error, .. }, Some(Delay::Wait { status, .. }), _) => {
                if error.is_retryable() {
                    return Some(PollResult::Waiting(status.clone()));
                }
                self.unfinished(error)
            }
            (ReadError::Failed { error, .. }, ..) if error.code == Code::Interrupted => {
                Failure::new(cause)
            }
            (ReadError::Missing(name), ..) if !is_preview => {
                return Some(self.wait_for_missing(name));
            }
            (ReadError::Failed { error, permission, .. }, _, Some(advice)) if !is_preview => {
                let remedy = match error.code {
                    Code::PermissionDenied => format!("Grant {permission}"),
                    _ => "Try again".to_owned(),
                };
                let is_delete = matches!(self.write.step, Step::Delete { .. });
                let remedy = format!(
                    "Nothing was written. {remedy} or, to write without the check, {advice}"
                );
                let failure = Failure::new(cause).with_remedy(remedy);
                failure.with_remedy(if is_delete { DEPLOY_THE_ALLOW } else { "" })
            }
            (.., how_to_skip) => {
                let again = how_to_skip
                    .map(|_| format!(". {} checks again before it writes", self.writer()));
                self.write.object.call.warn(&(cause + &again.unwrap_or_default())).await;
                return None;
            }
        };
        Some(PollResult::Done(Err(failure)))
    }

    /// Gives the object `name` a little time to appear. No write is made without it.
    fn wait_for_missing(&mut self, name: &Name) -> PollResult<Conclusion> {
        let is_on_its_way = self.guard.program.is_creating(name);
        let failure = Failure::new(format!(
            "{name} does not exist, so the provider cannot tell what clients would get"
        ))
        .with_remedy(
            "Nothing was written. Check that name. If this program declares the object, \
             refer to it by its `id` output. If someone has deleted it, run `pulumi \
             refresh` and then `pulumi up`",
        );
        let grace = if is_on_its_way { TIME_TO_BE_CREATED } else { TIME_TO_APPEAR };
        match self.keeps_looking(failure, grace) {
            true => PollResult::Waiting(format!("waiting for {name} to appear")),
            false => PollResult::Done(self.give_up(Interrupted::TimedOut)),
        }
    }

    fn audience(&self) -> Audience {
        self.write.object.call.audience
    }

    /// What carries out the write that is being previewed.
    fn writer(&self) -> &'static str {
        self.audience().choose("`up`", "A run without --dry-run")
    }

    /// The failure of a delay that `cause` has cut short.
    fn unfinished(&mut self, cause: &dyn std::fmt::Display) -> Failure {
        let (name, resume) =
            (&self.write.object.name, self.audience().choose(RESUME, "Run the command again"));
        match self.delay.take() {
            None => Failure::new(cause),
            Some(Delay::Grace { failure, .. }) => failure,
            Some(Delay::Wait { status, how_to_skip }) => Failure::new(format!(
                "the change of {name} is held back, and the site stays up: {cause}\nIt was {status}"
            ))
            .with_remedy(format!("{resume}\n{how_to_skip}")),
        }
    }
}
