//! The limit on a project's calls to Certificate Manager per minute.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use crate::error::{ApiError, Result};
use crate::service::Service;

const WINDOW: Duration = Duration::from_secs(60);

/// The times of each project's recent calls.
#[derive(Default)]
pub(crate) struct Quota(HashMap<u64, VecDeque<Duration>>);

impl Quota {
    /// Counts a call, or refuses it. A `limit` of 0 is none.
    ///
    /// Guess: the minute slides, which is its strictest reading; polls count and refusals do not.
    pub(crate) fn spend(&mut self, project: u64, limit: usize, now: Duration) -> Result<()> {
        if limit == 0 {
            return Ok(());
        }
        let calls = self.0.entry(project).or_default();
        while calls.pop_front_if(|at| *at + WINDOW <= now).is_some() {}
        if calls.len() >= limit {
            return Err(ApiError::rate_limited(Service::Certificates, project));
        }
        calls.push_back(now);
        Ok(())
    }
}
