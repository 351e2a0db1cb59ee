//! How long to pause before a request is tried again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
pub(super) const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// This many pauses take about twenty seconds. A request that is refused for quota is retried
/// until the call's deadline instead.
pub const MOST_RETRIES: usize = 7;

/// Pauses that double, each stretched at random so that concurrent retries drift apart.
pub fn backoff() -> impl Iterator<Item = Duration> + Send {
    let doubling =
        ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_delay(LONGEST_PAUSE / 2);
    doubling.with_jitter().without_max_times().build()
}
