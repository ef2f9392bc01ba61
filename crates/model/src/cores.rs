//! Spreads texts over the processor's cores.

use std::{panic::resume_unwind, thread};

use parking_lot::Mutex;
use rayon::{ThreadPoolBuilder, prelude::*};

use crate::Error;

/// What `work` makes of each text, in order.
///
/// A multiplication uses all threads of the pool that it runs in. That suits a few texts. Many are
/// done sooner if each core takes whole texts, in a pool of one thread.
pub(crate) fn map<T: Send>(
    texts: &[&str],
    work: impl Fn(&str) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let cores = rayon::current_num_threads();
    if texts.len() < 2 * cores {
        // Within the scope, the threads stay awake between a text's many multiplications.
        return rayon::scope(|_| texts.par_iter().map(|text| work(text)).collect());
    }
    // The longest are taken first, so that the cores finish together.
    let mut waiting = Vec::from_iter(0..texts.len());
    waiting.sort_by_key(|&place| texts[place].len());
    let waiting = Mutex::new(waiting);
    let take_turns = || {
        let pool = ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::run)?;
        let places = std::iter::from_fn(|| waiting.lock().pop());
        pool.install(|| places.map(|place| Ok((place, work(texts[place])?))).collect())
    };
    let shares: Result<Vec<Vec<_>>, Error> = thread::scope(|scope| {
        let running = Vec::from_iter((0..cores).map(|_| scope.spawn(take_turns)));
        running.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it))).collect()
    });
    let mut done = Vec::from_iter(shares?.into_iter().flatten());
    done.sort_by_key(|(place, _)| *place);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

#[test]
fn few_texts_and_many_keep_their_order_and_an_error_is_not_lost() {
    let all = Vec::from_iter((0..1_000).map(|number| "x".repeat(number * 7 % 31)));
    let all = Vec::from_iter(all.iter().map(String::as_str));
    for texts in [&all[..0], &all[..1], &all] {
        assert_eq!(map(texts, |text| Ok(text.to_owned())).unwrap(), texts);
    }
    let work = |text: &str| if text.is_empty() { Err(Error::DamagedCopy) } else { Ok(()) };
    assert_eq!(map(&all, work), Err(Error::DamagedCopy));
}
