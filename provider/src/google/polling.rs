//! When to poll an operation.
//!
//! Nobody knows how long operations take, so it is learned. Among concurrent operations of one
//! kind, one scout polls at growing intervals while the others keep still. Once some have ended,
//! each polls first when those did, and falls back on growing intervals if that was too early.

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
/// When a scout first looks whether a long history is misleading.
const FIRST_DOUBT: Duration = Duration::from_secs(2);
/// When the others first look for themselves, in case the scout's operation is stuck.
const FIRST_IMPATIENCE: Duration = Duration::from_secs(8);
const HISTORY: usize = 9;

#[derive(Default)]
pub(super) struct Schedules(Mutex<HashMap<String, Arc<Experience>>>);

/// What is known of one kind of operation.
struct Experience {
    durations: watch::Sender<VecDeque<Duration>>,
    scout: Arc<Semaphore>,
}

/// The polls of one operation.
pub(super) struct Schedule {
    experience: Arc<Experience>,
    started: Instant,
    /// Its age at the latest poll.
    polled_at: Duration,
    scouting: Option<OwnedSemaphorePermit>,
}

impl Schedules {
    pub fn start(&self, kind: String) -> Schedule {
        let mut known = lock(&self.0);
        let experience = known.entry(kind).or_insert_with(|| {
            let scout = Arc::new(Semaphore::new(1));
            Arc::new(Experience { durations: watch::Sender::default(), scout })
        });
        let experience = Arc::clone(experience);
        Schedule { experience, started: Instant::now(), polled_at: Duration::ZERO, scouting: None }
    }
}

impl Schedule {
    /// Waits until the next poll is due, which moves whenever another operation ends. However long
    /// that is, there is one more look before the call's `time_left` runs out.
    pub async fn next_poll(&mut self, time_left: Duration) {
        let latest = self.started.elapsed() + (time_left / 2).max(SHORTEST_INTERVAL);
        let mut durations = self.experience.durations.subscribe();
        loop {
            if self.scouting.is_none() {
                self.scouting = Arc::clone(&self.experience.scout).try_acquire_owned().ok();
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

    /// Adds the operation to what is known. It took no longer than we watched it.
    pub fn end(self, duration: Option<Duration>) {
        let duration = duration.unwrap_or(self.polled_at).min(self.polled_at);
        drop(self.scouting);
        self.experience.durations.send_modify(|durations| {
            durations.truncate(HISTORY - 1);
            durations.push_front(duration);
        });
    }

    /// The age at which to poll next.
    fn due(&self, usual: Option<Duration>) -> Duration {
        let age = self.polled_at;
        let close = age + (age / 3).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        let sparse = |first| (age * 3).clamp(first, age + 6 * LONGEST_INTERVAL);
        match (usual.map(|usual| usual + MARGIN), self.scouting.is_some()) {
            (Some(expected), true) if age < expected => expected.min(sparse(FIRST_DOUBT)),
            (Some(expected), false) if age < expected => expected,
            (None, false) => sparse(FIRST_IMPATIENCE),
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
