//! When to poll an operation.
//!
//! Polls count against the quota, and Google does not say how long operations take, so each run
//! measures that. Among concurrent operations of one kind, one is the leader: it is polled at
//! growing intervals while the others wait. Once some have ended, each later operation is first
//! polled at the age at which those ended, and at growing intervals if that was too early.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{Instant, sleep_until};

use crate::call::lock;

const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_INTERVAL: Duration = Duration::from_secs(5);
/// Allows for an operation that is a little slower than the usual one.
const MARGIN: Duration = Duration::from_millis(25);
/// The leader is polled by this age even if earlier operations took longer, in case it is faster.
const LEADER_FIRST_POLL: Duration = Duration::from_secs(2);
/// The others are polled by this age even if none has ended yet, in case the leader is stuck.
const FOLLOWER_FIRST_POLL: Duration = Duration::from_secs(8);
/// How many recent durations are kept for each kind of operation.
const HISTORY: usize = 9;

/// How long each kind of operation has taken in this run.
#[derive(Default)]
pub(super) struct PollingHistory(Mutex<HashMap<String, Arc<History>>>);

/// What is known of one kind of operation.
struct History {
    durations: watch::Sender<VecDeque<Duration>>,
    leader: Arc<Semaphore>,
}

/// The polls of one operation.
pub(super) struct Schedule {
    history: Arc<History>,
    started: Instant,
    /// Its age at the latest poll.
    polled_at: Duration,
    leadership: Option<OwnedSemaphorePermit>,
}

impl PollingHistory {
    pub fn schedule(&self, kind: String) -> Schedule {
        let mut known = lock(&self.0);
        let history = known.entry(kind).or_insert_with(|| {
            let leader = Arc::new(Semaphore::new(1));
            Arc::new(History { durations: watch::Sender::default(), leader })
        });
        let history = Arc::clone(history);
        Schedule { history, started: Instant::now(), polled_at: Duration::ZERO, leadership: None }
    }
}

impl Schedule {
    /// Waits until the next poll is due, which moves whenever another operation ends. However long
    /// that is, there is one more look before the call's `time_left` runs out.
    pub async fn next_poll(&mut self, time_left: Duration) {
        // The last poll may have waited for quota, which does not count against the time-out. If the
        // interval ran from before that wait, a call could poll for ever without pausing.
        if !self.polled_at.is_zero() {
            self.polled_at = self.started.elapsed();
        }
        let latest = self.started.elapsed() + (time_left / 2).max(SHORTEST_INTERVAL);
        let mut durations = self.history.durations.subscribe();
        loop {
            if self.leadership.is_none() {
                self.leadership = Arc::clone(&self.history.leader).try_acquire_owned().ok();
            }
            let due = self.due(usual(&durations.borrow_and_update())).min(latest);
            tokio::select! {
                biased;
                () = sleep_until(self.started + due) => break,
                _ = durations.changed() => {}
            }
        }
        self.polled_at = self.started.elapsed();
    }

    /// Records how long the operation took, which is at most its age at the last poll.
    pub fn end(self, duration: Option<Duration>) {
        let duration = duration.unwrap_or(self.polled_at).min(self.polled_at);
        drop(self.leadership);
        self.history.durations.send_modify(|durations| {
            durations.truncate(HISTORY - 1);
            durations.push_front(duration);
        });
    }

    /// The age at which to poll next.
    fn due(&self, usual: Option<Duration>) -> Duration {
        let age = self.polled_at;
        let close = age + (age / 3).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        let sparse = |first| (age * 3).clamp(first, age + 6 * LONGEST_INTERVAL);
        match (usual.map(|usual| usual + MARGIN), self.leadership.is_some()) {
            (Some(expected), true) if age < expected => expected.min(sparse(LEADER_FIRST_POLL)),
            (Some(expected), false) if age < expected => expected,
            (None, false) => sparse(FOLLOWER_FIRST_POLL),
            _ => close,
        }
    }
}

/// The time within which two thirds of recent operations ended.
fn usual(durations: &VecDeque<Duration>) -> Option<Duration> {
    let mut sorted = Vec::from(durations.clone());
    sorted.sort_unstable();
    sorted.get(sorted.len().checked_sub(1)? * 2 / 3).copied()
}
