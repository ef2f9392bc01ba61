//! Finds the stretch of text with the most of a query in it.

use std::ops::Range;

use super::Needle;

struct Match {
    range: Range<usize>,
    /// A needle counts once in a window, however often it matches.
    needle: usize,
}

/// From the first to the last match of the best window of `max_bytes`. The earliest wins a tie.
pub(super) fn densest(needles: &[Needle], text: &str, max_bytes: usize) -> Range<usize> {
    let (matches, worths) = matches(needles, text);
    let mut counts = vec![0_u32; worths.len()];
    let (mut first, mut worth) = (0, 0);
    let (mut best, mut best_worth) = (0..0, 0);
    for (last, found) in matches.iter().enumerate() {
        counts[found.needle] += 1;
        if counts[found.needle] == 1 {
            worth += worths[found.needle];
        }
        // Matches leave from the front when they are too far back, or have been repeated.
        while first < last {
            let Match { range, needle } = &matches[first];
            if counts[*needle] == 1 && found.range.end - range.start <= max_bytes {
                break;
            }
            counts[*needle] -= 1;
            if counts[*needle] == 0 {
                worth -= worths[*needle];
            }
            first += 1;
        }
        if worth > best_worth {
            (best, best_worth) = (first..last + 1, worth);
        }
    }
    let best = &matches[best];
    let end = best.iter().map(|found| found.range.end).max();
    best.first().map_or(0, |found| found.range.start)..end.unwrap_or(0)
}

/// All matches in order, and the worth of each needle, in whole numbers so that ties are exact.
fn matches(needles: &[Needle], text: &str) -> (Vec<Match>, Vec<u64>) {
    let (mut matches, mut worths) = (Vec::new(), Vec::new());
    for (needle, (found, weight)) in needles.iter().map(|needle| needle.find(text)).enumerate() {
        // A word that is all over the body says little about where to look.
        worths.push((1e4 * weight / (1.0 + (found.len() as f32).ln_1p())) as u64);
        matches.extend(found.into_iter().map(|range| Match { range, needle }));
    }
    matches.sort_by_key(|found| found.range.start);
    (matches, worths)
}
