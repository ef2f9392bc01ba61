//! Finds the stretch of text with the most of a query in it.

use std::ops::Range;

use super::Needle;

struct Match {
    range: Range<usize>,
    /// Matches of one needle and weight share a class, and count once in a window.
    class: usize,
}

/// From the first to the last match of the best window of `max_bytes`. The earliest wins a tie.
pub(super) fn densest(needles: &[Needle], text: &str, max_bytes: usize) -> Range<usize> {
    let (matches, worths) = matches(needles, text);
    let mut counts = vec![0_u32; worths.len()];
    let (mut first, mut worth) = (0, 0);
    let (mut best, mut best_worth) = (0..0, 0);
    for (last, found) in matches.iter().enumerate() {
        counts[found.class] += 1;
        if counts[found.class] == 1 {
            worth += worths[found.class];
        }
        // Matches leave from the front when they are too far back, or have been repeated.
        while first < last {
            let Match { range, class } = &matches[first];
            if counts[*class] == 1 && found.range.end - range.start <= max_bytes {
                break;
            }
            counts[*class] -= 1;
            if counts[*class] == 0 {
                worth -= worths[*class];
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

/// All matches in order, and the worth of each class, in whole numbers so that ties are exact.
fn matches(needles: &[Needle], text: &str) -> (Vec<Match>, Vec<u64>) {
    let (mut matches, mut worths) = (Vec::new(), Vec::new());
    for needle in needles {
        let mut found = needle.find(text);
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        for alike in found.chunk_by(|a, b| a.1 == b.1) {
            let class = worths.len();
            // A word that is all over the body says little about where to look.
            worths.push((1e4 * alike[0].1 / (1.0 + (alike.len() as f32).ln())) as u64 + 1);
            matches.extend(alike.iter().map(|(range, _)| Match { range: range.clone(), class }));
        }
    }
    matches.sort_by_key(|found| found.range.start);
    (matches, worths)
}
