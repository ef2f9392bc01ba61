use serde::Serialize;

/// An error with a steady code for scripts and a way on for people.
pub trait Diagnostic: std::error::Error {
    /// The code, such as `silver.malformed`.
    fn code(&self) -> &'static str;

    /// What to do next.
    fn hint(&self) -> String;
}

/// A fault that costs one file and stops nothing else.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The file. Whoever wrote it chose this name, so print it through [`crate::hidden`].
    pub path: String,
    /// The steady code.
    pub code: &'static str,
    /// The line, where the fault has one.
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
