use serde::Serialize;

use crate::Step;

/// An error with a stable code for scripts and advice for people.
pub trait Diagnostic: std::error::Error {
    /// The code, such as `silver.malformed`.
    fn code(&self) -> &'static str;

    /// What to do next, in plain words that name no command.
    fn hint(&self) -> String;

    /// The job or the setting that the hint speaks of, if it has one.
    fn next_step(&self) -> Option<Step> {
        None
    }
}

/// A problem with one file. Other files are not affected.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The file. Whoever wrote it chose this name, so print it through [`crate::hidden`].
    pub path: String,
    /// The stable code.
    pub code: &'static str,
    /// The line, if the problem is on one.
    pub line: Option<usize>,
    /// The cause and the fix, in Ziggurat's own words.
    pub detail: String,
}

impl Finding {
    /// A finding about a whole file.
    pub fn new(path: impl ToString, code: &'static str, detail: impl ToString) -> Self {
        Self { path: path.to_string(), code, line: None, detail: detail.to_string() }
    }

    /// The same finding, placed on a line.
    pub fn on_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }
}
