use std::{fmt, str::FromStr, time::SystemTime};

use jiff::{SignedDuration, civil, fmt::temporal::Pieces};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const MILLISECOND: i64 = 1_000;
const MINUTE: i64 = 60_000 * MILLISECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const CLOCK_TOLERANCE: i64 = 5 * MINUTE;
const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// Tells the time, for a job that outlasts one call.
#[derive(Clone)]
pub struct Clock(std::sync::Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    /// A clock that asks `now`.
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(std::sync::Arc::new(now))
    }

    /// The time.
    pub fn now(&self) -> Timestamp {
        (self.0)()
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clock")
    }
}

/// An instant, read from RFC 3339 and written as `2026-01-02T03:04:05.000Z`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp {
    microseconds: i64,
}

/// The text is not a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a time with seconds and a zone, such as 2026-01-02T03:04:05Z")]
pub struct InvalidTime;

impl Timestamp {
    /// Whether this is still ahead of `now`, allowing that clocks differ by five minutes.
    pub fn is_future(self, now: Self) -> bool {
        self > now.plus(CLOCK_TOLERANCE)
    }

    /// This instant, `days` later.
    pub fn plus_days(self, days: i64) -> Self {
        self.plus(days.saturating_mul(DAY))
    }

    /// This instant, `milliseconds` later.
    pub fn plus_milliseconds(self, milliseconds: i64) -> Self {
        self.plus(milliseconds.saturating_mul(MILLISECOND))
    }

    /// The whole days from `earlier` to this instant.
    pub fn days_since(self, earlier: Self) -> i64 {
        self.microseconds.saturating_sub(earlier.microseconds) / DAY
    }

    /// The date in UTC, as `2026-01-02`.
    pub fn date(self) -> String {
        self.civil().date().to_string()
    }

    /// The microseconds since 1970.
    pub fn unix_microseconds(self) -> i64 {
        self.microseconds
    }

    /// The time this many microseconds after the start of 1970.
    pub fn from_unix_microseconds(microseconds: i64) -> Self {
        Self::clamped(microseconds)
    }

    fn plus(self, microseconds: i64) -> Self {
        Self::clamped(self.microseconds.saturating_add(microseconds))
    }

    /// Keeps to the years 0000 to 9999, so that whatever is written can be read again.
    fn clamped(microseconds: i64) -> Self {
        Self { microseconds: microseconds.clamp(-719_528 * DAY, 2_932_897 * DAY - 1) }
    }

    fn from_civil(time: civil::DateTime, offset_seconds: i32) -> Self {
        let utc = time.duration_since(EPOCH) - SignedDuration::from_secs(offset_seconds.into());
        Self::clamped(utc.as_micros().try_into().unwrap_or(i64::MAX))
    }

    fn civil(self) -> civil::DateTime {
        EPOCH.saturating_add(SignedDuration::from_micros(self.microseconds))
    }
}

impl From<SystemTime> for Timestamp {
    /// Cut to the millisecond, which is how Ziggurat writes times.
    fn from(time: SystemTime) -> Self {
        let elapsed = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self::clamped(0).plus_milliseconds(elapsed.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl FromStr for Timestamp {
    type Err = InvalidTime;

    fn from_str(text: &str) -> Result<Self, InvalidTime> {
        // The parser knows all of ISO 8601, of which RFC 3339 is one shape.
        let separators = [(4, b'-'), (7, b'-'), (13, b':'), (16, b':')];
        let ends_in_zone =
            matches!(text.as_bytes(), [.., b'Z' | b'z'] | [.., b'+' | b'-', _, _, b':', _, _]);
        if !ends_in_zone
            || text.contains(['[', ','])
            || separators.iter().any(|(at, is)| text.as_bytes().get(*at) != Some(is))
        {
            return Err(InvalidTime);
        }
        let pieces = Pieces::parse(text).map_err(|_| InvalidTime)?;
        let (time, offset) = pieces.time().zip(pieces.to_numeric_offset()).ok_or(InvalidTime)?;
        Ok(Self::from_civil(pieces.date().to_datetime(time), offset.seconds()))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.microseconds % MILLISECOND == 0 { 3 } else { 6 };
        write!(f, "{:.digits$}Z", self.civil())
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::words::deserialize_parsed(deserializer)
    }
}

/// A time as a page may spell it: RFC 3339, or a plain date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageTime {
    instant: Timestamp,
    earliest: Timestamp,
}

impl PageTime {
    /// The instant; for a plain date, its midnight in UTC.
    pub fn instant(self) -> Timestamp {
        self.instant
    }

    /// The instant; for a plain date, when it first begins anywhere.
    pub fn earliest(self) -> Timestamp {
        self.earliest
    }
}

impl FromStr for PageTime {
    type Err = InvalidTime;

    fn from_str(text: &str) -> Result<Self, InvalidTime> {
        if text.len() == "2026-01-02".len() {
            let instant: Timestamp = format!("{text}T00:00:00Z").parse()?;
            return Ok(Self { instant, earliest: instant.plus(-14 * HOUR) });
        }
        text.parse().map(|instant| Self { instant, earliest: instant })
    }
}
