//! A length of time, as a person types and reads it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ziggurat_canon::Timestamp;

const DAY: u64 = 24 * 60 * 60;
const UNITS: [(&str, u64); 5] =
    [("week", 7 * DAY), ("day", DAY), ("hour", 60 * 60), ("minute", 60), ("second", 1)];

/// A number of seconds. It displays in its largest whole unit, up to days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Period(pub u64);

/// The text is not a length of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a number with w, d, h, m or s, such as 30d")]
pub struct InvalidPeriod;

impl Period {
    /// So many days.
    pub const fn days(days: u64) -> Self {
        Self(days * DAY)
    }

    /// The time that has passed, which is none if `then` is still ahead.
    pub fn since(then: Timestamp, now: Timestamp) -> Self {
        let microseconds = now.unix_microseconds() - then.unix_microseconds();
        Self(u64::try_from(microseconds / 1_000_000).unwrap_or(0))
    }

    /// The instant this long before `now`.
    pub fn before(self, now: Timestamp) -> Timestamp {
        now.plus_milliseconds(i64::try_from(self.0).unwrap_or(i64::MAX).saturating_mul(-1000))
    }
}

impl FromStr for Period {
    type Err = InvalidPeriod;

    /// A number alone means days.
    fn from_str(text: &str) -> Result<Self, InvalidPeriod> {
        let text = text.trim().to_ascii_lowercase();
        let unit = text.trim_start_matches(|it: char| it.is_ascii_digit());
        let number: u64 = text[..text.len() - unit.len()].parse().map_err(|_| InvalidPeriod)?;
        let unit = Some(unit.trim()).filter(|it| !it.is_empty()).unwrap_or("d");
        let known = UNITS.iter().find(|(name, _)| format!("{name}s").starts_with(unit));
        known.and_then(|(_, seconds)| number.checked_mul(*seconds)).map(Self).ok_or(InvalidPeriod)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, seconds) = UNITS[1..].iter().find(|(_, it)| self.0 >= *it).unwrap_or(&UNITS[4]);
        let count = self.0 / seconds;
        write!(f, "{count} {name}{}", if count == 1 { "" } else { "s" })
    }
}
