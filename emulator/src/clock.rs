//! Time, as a distance from the emulator's start on tokio's clock.

use std::time::{Duration, SystemTime};

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;
use tokio::time::Instant;

pub(crate) struct Clock {
    start: Instant,
    calendar_start: OffsetDateTime,
    last_stamp: Duration,
}

impl Clock {
    pub(crate) fn starting_at(start: SystemTime) -> Self {
        Self { start: Instant::now(), calendar_start: start.into(), last_stamp: Duration::ZERO }
    }

    pub(crate) fn now(&self) -> Duration {
        self.start.elapsed()
    }

    pub(crate) fn date(&self, at: Duration) -> OffsetDateTime {
        self.calendar_start + at
    }

    /// The timestamp of a write at `at`. No two are equal, even on a paused clock.
    pub(crate) fn stamp(&mut self, at: Duration) -> String {
        self.last_stamp = at.max(self.last_stamp + Duration::from_micros(1));
        rfc3339(self.date(self.last_stamp))
    }
}

/// Empty for a year past 9999, which no certificate can state.
pub(crate) fn rfc3339(date: OffsetDateTime) -> String {
    date.format(&Rfc3339).unwrap_or_default()
}

pub(crate) fn from_ms(ms: u32) -> Duration {
    Duration::from_millis(ms.into())
}

pub(crate) fn to_ms(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
