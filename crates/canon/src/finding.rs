use serde::Serialize;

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

crate::words! {
    /// The ways in which a record fails to verify, by reason code.
    #[non_exhaustive]
    pub enum RecordFaultKind {
        PathInvalid = "lineage.path-invalid",
        Unreadable = "lineage.unreadable",
        MissingFrontmatter = "lineage.missing-frontmatter",
        InvalidYaml = "lineage.invalid-yaml",
        SchemaInvalid = "lineage.schema-invalid",
        HashMismatch = "lineage.hash-mismatch",
    }
}
