use std::time::{Duration, Instant};

use ziggurat_mcp::RateLimit;

#[test]
fn a_burst_takes_one_periods_calls_however_long_the_pause_before_it() {
    let (limit, start) =
        (RateLimit::new(4.try_into().unwrap(), Duration::from_secs(1)), Instant::now());
    for now in [start, start + Duration::from_secs(3600)] {
        (0..4).for_each(|_| limit.take(now).unwrap());
        let wait = limit.take(now).unwrap_err();
        assert_eq!(wait, Duration::from_millis(250));
        assert_eq!(limit.take(now), Err(wait), "a refused call costs nothing");
        assert_eq!(limit.take(now + wait), Ok(()));
    }
}
