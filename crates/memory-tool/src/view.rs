//! How a file and a folder look to the model.

use std::ops::Range;

use ziggurat_canon::text;

use crate::error::Error;

/// A longer answer ends early, and says where to go on.
const MOST_BYTES: usize = 32_000;

/// The places of the lines that `view_range` asks for, of `count`.
pub(crate) fn wanted(view_range: Option<[i64; 2]>, count: usize) -> Result<Range<usize>, Error> {
    let [first, last] = view_range.unwrap_or([1, -1]).map(|number| usize::try_from(number).ok());
    let range = first.unwrap_or(1).saturating_sub(1)..last.unwrap_or(count).min(count);
    (!range.is_empty() || count == 0 && range.start == 0)
        .then_some(range)
        .ok_or(Error::Lines(count))
}

/// Each line of a file after its number and a tab, as the model was trained to expect.
pub(crate) fn file(
    heading: &str,
    content: &str,
    view_range: Option<[i64; 2]>,
) -> Result<String, Error> {
    let range = wanted(view_range, text::lines(content).count())?;
    let lines = text::lines(content).zip(1..).map(|(line, number)| format!("{number:6}\t{line}"));
    Ok(bounded(heading, lines.skip(range.start), range))
}

/// As many lines of the `range` as fit, and at least one. `lines` starts at the first of them.
pub(crate) fn bounded(
    heading: &str,
    lines: impl Iterator<Item = String>,
    range: Range<usize>,
) -> String {
    let (mut shown, mut next) = (heading.to_owned(), range.start);
    for line in lines.take(range.len()) {
        if next > range.start && shown.len() + line.len() > MOST_BYTES {
            break;
        }
        shown.extend(["\n", &line]);
        next += 1;
    }
    if next < range.end {
        shown += &format!("\nFor the rest, give view_range [{}, {}].", next + 1, range.end);
    }
    shown
}
