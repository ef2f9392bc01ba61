use std::time::{Duration, UNIX_EPOCH};

use proptest::prelude::*;
use ziggurat_canon::{PageTime, Timestamp};

use crate::support::*;

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

#[test]
fn every_spelling_of_an_instant_is_written_one_way() {
    for text in [
        "2026-01-02T03:04:05Z",
        "2026-01-02t03:04:05.000z",
        "2026-01-02 08:34:05+05:30",
        "2026-01-01T23:04:05-04:00",
    ] {
        assert_eq!(time(text).to_string(), "2026-01-02T03:04:05.000Z");
    }
    assert_eq!(time("2026-01-02T03:04:05.123456789Z").to_string(), "2026-01-02T03:04:05.123456Z");
    let from_the_clock = Timestamp::from(UNIX_EPOCH + Duration::from_micros(1_999));
    assert_eq!(from_the_clock.to_string(), "1970-01-01T00:00:00.001Z");
}

#[test]
fn only_rfc_3339_is_a_time() {
    let endings =
        ["", "+01", "+0100", "+01:00:00", ",5Z", ",5+01:00", "Z[UTC]", "+01:00[UTC]", "Z "];
    let wrong =
        ["2026-02-30T03:04:05Z", "2026-01-02T03:04Z", "20260102T030405Z", "2026-01-02", "today"];
    for text in endings
        .map(|end| format!("2026-01-02T03:04:05{end}"))
        .into_iter()
        .chain(wrong.map(String::from))
    {
        assert!(text.parse::<Timestamp>().is_err(), "{text}");
    }
}

#[test]
fn clocks_may_differ_by_five_minutes() {
    let now = time("2026-01-02T03:00:00Z");
    assert!(!time("2026-01-02T03:05:00Z").is_future(now));
    assert!(time("2026-01-02T03:05:00.001Z").is_future(now));
}

#[test]
fn a_plain_date_is_midnight_in_utc_and_begins_fourteen_hours_earlier() {
    let date: PageTime = "2026-01-02".parse().unwrap();
    assert_eq!(date.instant(), time("2026-01-02T00:00:00Z"));
    assert_eq!(date.earliest(), time("2026-01-01T10:00:00Z"));
    assert!("2026-13-02".parse::<PageTime>().is_err());
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn whatever_time_is_written_can_be_read_again(
        days in prop_oneof![-800_000..3_000_000_i64, any::<i64>()], milliseconds in 0..86_400_000_i64,
    ) {
        let moved = time("2026-01-02T03:04:05Z").plus_days(days).plus_milliseconds(milliseconds);
        prop_assert_eq!(moved.to_string().parse(), Ok(moved));
        prop_assert!(moved.to_string().starts_with(&moved.date()));
    }

    #[test]
    fn days_count_only_once_they_are_whole(days in 1..100_000_i64) {
        let start = time("2026-01-02T03:04:05Z");
        prop_assert_eq!(start.plus_days(days).days_since(start), days);
        prop_assert_eq!(start.plus_days(days).plus_milliseconds(-1).days_since(start), days - 1);
    }
}
