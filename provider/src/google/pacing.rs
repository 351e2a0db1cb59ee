//! Keeps the calls to one service within its quota.
//!
//! It admits a call when fewer than the quota were made in the last minute, so a small stack never
//! waits and a large one uses all that it may. Other clients share the quota, so a 429 also puts
//! a gap between calls, which shrinks again with each success. It does not shrink while a write is
//! being refused, or the reads that judge that write again could use up all the quota that comes free.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::call::{Audience, Call, Interrupted, Level, lock};

/// A minute, and a little for calls that reach the server later than they left.
const WINDOW: Duration = Duration::from_millis(60_500);
const WIDEST_GAP: Duration = Duration::from_secs(5);
/// 429s this close together widen the gap only once.
const ONE_BURST: Duration = Duration::from_secs(1);
const SHORTEST_REPORTED_WAIT: Duration = Duration::from_secs(1);
const SHORTEST_LOGGED_WAIT: Duration = Duration::from_millis(50);
const PROGRESS_EVERY: Duration = Duration::from_secs(10);

pub(super) struct Pacer {
    /// 0 for no pacing.
    per_minute: u32,
    /// Held by the call that goes next. Tokio's mutex is fair, so calls go in their order.
    turn: tokio::sync::Mutex<()>,
    state: Mutex<State>,
    /// Each write that the API is refusing for quota has a clone.
    refused_writes: Arc<()>,
}

#[derive(Default)]
struct State {
    /// When the latest calls were made: at most `per_minute` of them.
    recent: VecDeque<Instant>,
    made: u64,
    /// The least time between two calls.
    gap: Duration,
    slowed_at: Option<Instant>,
    reported_at: Option<Instant>,
}

impl Pacer {
    pub fn new(per_minute: u32) -> Self {
        let (turn, state, refused_writes) = Default::default();
        Self { per_minute, turn, state, refused_writes }
    }

    /// Waits until one more call is allowed, and counts it.
    pub async fn admit(&self, call: &Call) -> Result<(), Interrupted> {
        if self.per_minute == 0 {
            return Ok(());
        }
        let arrived = Instant::now();
        call.deadline
            .run_untimed(async {
                let _turn = self.turn.lock().await;
                while let Some(due) = self.next_due().filter(|due| *due > Instant::now()) {
                    self.report(call, due).await;
                    sleep_until(due.min(Instant::now() + PROGRESS_EVERY)).await;
                }
                let mut state = lock(&self.state);
                if state.recent.len() >= self.per_minute as usize {
                    state.recent.pop_front();
                }
                state.recent.push_back(Instant::now());
                state.made += 1;
            })
            .await?;
        let waited = arrived.elapsed();
        if waited >= SHORTEST_LOGGED_WAIT {
            call.debug(&format!("waited {} ms for quota", waited.as_millis())).await;
        }
        Ok(())
    }

    pub fn slow_down(&self) {
        let mut state = lock(&self.state);
        if state.slowed_at.is_none_or(|at| at.elapsed() >= ONE_BURST) {
            let even = WINDOW.checked_div(self.per_minute).unwrap_or_default();
            state.gap = (state.gap * 2).max(even).min(WIDEST_GAP);
            state.slowed_at = Some(Instant::now());
        }
    }

    /// Keeps the gap between calls from shrinking, until the result is dropped.
    pub fn note_refused_write(&self) -> Arc<()> {
        Arc::clone(&self.refused_writes)
    }

    pub fn speed_up(&self) {
        if Arc::strong_count(&self.refused_writes) == 1 {
            let mut state = lock(&self.state);
            state.gap = state.gap * 9 / 10;
        }
    }

    fn next_due(&self) -> Option<Instant> {
        let state = lock(&self.state);
        let is_full = state.recent.len() >= self.per_minute as usize;
        let room = state.recent.front().filter(|_| is_full).map(|oldest| *oldest + WINDOW);
        room.max(state.recent.back().map(|latest| *latest + state.gap))
    }

    async fn report(&self, call: &Call, due: Instant) {
        let wait = due.saturating_duration_since(Instant::now());
        let made = {
            let mut state = lock(&self.state);
            if wait < SHORTEST_REPORTED_WAIT
                || state.reported_at.is_some_and(|at| at.elapsed() < PROGRESS_EVERY)
            {
                return;
            }
            state.reported_at = Some(Instant::now());
            state.made
        };
        let limit = self.per_minute;
        let source = match call.audience {
            Audience::Stack => "gcpcerts:requestsPerMinute",
            Audience::Command => "Google's default quota",
        };
        let why = format!("waiting for quota: {source} allows {limit} calls a minute");
        call.report_for_stack(Level::Info, &why).await;
        let progress =
            format!("waiting for quota: {made} calls made, the next in {} s", wait.as_secs());
        call.report(Level::Status, &progress).await;
    }
}
