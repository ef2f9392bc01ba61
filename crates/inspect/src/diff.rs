use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{
    ChangeTag, DiffOp,
    algorithms::{Capture, Replace, myers},
};

const CONTEXT_LINES: usize = 3;
/// After this long, the rest of the text is shown as removed and added whole, which is still correct.
const TIME_LIMIT: Duration = Duration::from_secs(1);

/// One line of a diff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DiffLine {
    /// Whether it was kept, removed or added.
    pub change: LineChange,
    /// The line, without its line break.
    pub text: String,
}

ziggurat_canon::words! {
    /// What happened to a line. A gap stands for unchanged lines that are left out.
    pub enum LineChange { Same = "same", Removed = "removed", Added = "added", Gap = "gap" }
}

impl LineChange {
    /// The character that a unified diff puts before such a line.
    pub fn sign(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Removed => '-',
            Self::Added => '+',
            Self::Gap => '⋮',
        }
    }
}

/// The changed lines with those around them. It is empty if the texts are the same.
pub fn diff(old: &str, new: &str) -> Vec<DiffLine> {
    compare(old, new, |operations| similar::group_diff_ops(operations, CONTEXT_LINES))
}

/// Every line of both texts, with no gaps.
pub fn diff_in_full(old: &str, new: &str) -> Vec<DiffLine> {
    compare(old, new, |operations| vec![operations])
}

fn compare(old: &str, new: &str, hunks: fn(Vec<DiffOp>) -> Vec<Vec<DiffOp>>) -> Vec<DiffLine> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut operations = Replace::new(Capture::new());
    // `similar`'s usual entry points also tidy the result, which takes quadratic time.
    let deadline = Instant::now().checked_add(TIME_LIMIT);
    let Ok(()) =
        myers::diff_deadline(&mut operations, &old, 0..old.len(), &new, 0..new.len(), deadline);

    let hunks = hunks(operations.into_inner().into_ops());
    let lines = hunks.iter().enumerate().flat_map(|(index, hunk)| {
        let changes = hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new));
        let lines = changes.map(|line| match line.tag() {
            ChangeTag::Equal => (LineChange::Same, line.value()),
            ChangeTag::Delete => (LineChange::Removed, line.value()),
            ChangeTag::Insert => (LineChange::Added, line.value()),
        });
        (index > 0).then_some((LineChange::Gap, "")).into_iter().chain(lines)
    });
    lines
        .map(|(change, text)| DiffLine { change, text: text.trim_end_matches('\n').into() })
        .collect()
}
