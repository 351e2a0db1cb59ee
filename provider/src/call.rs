//! The context of one call from the engine: its deadline, its cancellation and its voice.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::redact::Redactor;

/// As Terraform's provider allows. Time spent waiting for quota comes on top.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20 * 60);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// How a message is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Progress, which the next such message replaces.
    Status,
    /// An explanation.
    Info,
    /// Something that the user should look into.
    Warning,
}

/// Where messages for the user go.
#[async_trait::async_trait]
pub trait Reporter: Send + Sync {
    /// Shows a message beside the resource `urn`, or beside the stack when that is empty.
    async fn report(&self, urn: &str, level: Level, message: &str);

    /// Takes note of where the engine listens.
    fn attach(&self, _engine_address: &str) {}
}

/// Why a call was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Interrupted {
    #[error("cancelled")]
    Cancelled,
    #[error("timed out (the customTimeouts option allows more time)")]
    TimedOut,
}

/// What all the calls to one plugin process share.
pub struct Run {
    pub reporter: Arc<dyn Reporter>,
    pub cancel: CancellationToken,
    said: Mutex<HashSet<u64>>,
}

pub struct Call<'a> {
    run: &'a Run,
    pub urn: &'a str,
    deadline: Mutex<Instant>,
    /// Whether the deadline is the user's, and so not ours to move.
    is_firm: bool,
    redactor: Mutex<Redactor>,
}

impl Run {
    pub fn new(reporter: Arc<dyn Reporter>) -> Self {
        Self { reporter, cancel: CancellationToken::new(), said: Mutex::default() }
    }

    /// Starts a call. `timeout` is in seconds, and 0 means the default.
    pub fn call<'a>(&'a self, urn: &'a str, timeout: f64) -> Call<'a> {
        let timeout = Duration::try_from_secs_f64(timeout).ok().filter(|t| !t.is_zero());
        let deadline = Instant::now() + timeout.unwrap_or(DEFAULT_TIMEOUT).min(LONGEST_TIMEOUT);
        let (deadline, is_firm) = (Mutex::new(deadline), timeout.is_some());
        Call { run: self, urn, deadline, is_firm, redactor: Mutex::default() }
    }
}

impl Call<'_> {
    /// Runs `work` until it ends or the call does.
    pub async fn guard<T>(&self, work: impl Future<Output = T>) -> Result<T, Interrupted> {
        let deadline = *lock(&self.deadline);
        tokio::select! {
            biased;
            () = self.run.cancel.cancelled() => Err(Interrupted::Cancelled),
            () = sleep_until(deadline) => Err(Interrupted::TimedOut),
            done = work => Ok(done),
        }
    }

    /// As [`guard`](Self::guard), but the time does not count against the default time-out.
    pub async fn guard_off_the_clock<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, Interrupted> {
        if self.is_firm {
            return self.guard(work).await;
        }
        let started = Instant::now();
        let done = self.run.cancel.run_until_cancelled(work).await;
        *lock(&self.deadline) += started.elapsed();
        done.ok_or(Interrupted::Cancelled)
    }

    pub async fn sleep(&self, duration: Duration) -> Result<(), Interrupted> {
        self.guard(sleep(duration.min(LONGEST_TIMEOUT))).await
    }

    pub fn time_left(&self) -> Duration {
        lock(&self.deadline).saturating_duration_since(Instant::now())
    }

    /// Tells the user something about this resource, once in a run.
    pub async fn say(&self, level: Level, message: &str) {
        self.say_about(self.urn, level, message).await;
    }

    /// Tells the user something about the whole stack, once in a run.
    pub async fn announce(&self, level: Level, message: &str) {
        self.say_about("", level, message).await;
    }

    pub fn redactor(&self) -> MutexGuard<'_, Redactor> {
        lock(&self.redactor)
    }

    async fn say_about(&self, urn: &str, level: Level, message: &str) {
        if level == Level::Status || lock(&self.run.said).insert(digest(&(urn, message))) {
            let message = self.redactor().redact(message);
            self.run.reporter.report(urn, level, &message).await;
        }
    }
}

/// Nothing here panics while holding a lock, so poison means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Enough to recognise a value again within one run.
pub fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
