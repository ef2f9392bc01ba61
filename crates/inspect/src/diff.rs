use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 3;
/// Past this the diff is coarser, and still right.
const PATIENCE: Duration = Duration::from_secs(1);

/// One line of a diff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DiffLine {
    /// What became of it.
    pub change: Change,
    /// The line, without its end.
    pub text: String,
}

ziggurat_canon::words! {
    /// What became of a line. A gap stands for unchanged lines that are left out.
    pub enum Change { Same = "same", Removed = "removed", Added = "added", Gap = "gap" }
}

impl Change {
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
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let hunks = diff.grouped_ops(CONTEXT_LINES).into_iter().map(|operations| {
        let lines =
            operations.iter().flat_map(|operation| diff.iter_changes(operation)).map(|line| {
                let change = match line.tag() {
                    ChangeTag::Equal => Change::Same,
                    ChangeTag::Delete => Change::Removed,
                    ChangeTag::Insert => Change::Added,
                };
                DiffLine { change, text: line.value().trim_end_matches('\n').into() }
            });
        lines.collect::<Vec<_>>()
    });
    hunks.collect::<Vec<_>>().join(&DiffLine { change: Change::Gap, text: String::new() })
}
