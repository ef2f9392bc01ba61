use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// The rate limit, unless the operator sets one.
pub const DEFAULT_CALLS_PER_SECOND: NonZeroU32 = NonZeroU32::new(10_000).unwrap();

/// Allows so many calls in a period, evenly or in one burst.
#[derive(Debug)]
pub struct RateLimit {
    period: Duration,
    interval: Duration,
    /// Each call adds one interval to this time. A call is refused if that would put it more
    /// than one period ahead.
    busy_until: Mutex<Option<Instant>>,
}

impl RateLimit {
    /// A limit of `calls` in each `period`.
    pub fn new(calls: NonZeroU32, period: Duration) -> Self {
        Self { period, interval: period / calls.get(), busy_until: Mutex::default() }
    }

    /// Counts a call.
    ///
    /// # Errors
    ///
    /// Past the limit, returns how long it is until a call is allowed.
    pub fn take(&self, now: Instant) -> Result<(), Duration> {
        let mut busy_until = self.busy_until.lock();
        let next = busy_until.unwrap_or(now).max(now) + self.interval;
        match (next - now).checked_sub(self.period).filter(|wait| !wait.is_zero()) {
            Some(wait) => Err(wait),
            None => {
                *busy_until = Some(next);
                Ok(())
            }
        }
    }
}
