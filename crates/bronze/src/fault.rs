use ziggurat_canon::{Diagnostic, Finding, ParseError, ParseErrorKind, Sha256};
use ziggurat_vault::FileError;

ziggurat_canon::words! {
    /// The ways in which a record fails to verify, by reason code.
    #[non_exhaustive]
    pub enum FaultKind {
        PathInvalid = "lineage.path-invalid",
        Unreadable = "lineage.unreadable",
        MissingFrontmatter = "lineage.missing-frontmatter",
        InvalidYaml = "lineage.invalid-yaml",
        SchemaInvalid = "lineage.schema-invalid",
        HashMismatch = "lineage.hash-mismatch",
    }
}

/// Why a record does not verify.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {detail}")]
#[non_exhaustive]
pub struct Fault {
    /// The record.
    pub path: String,
    /// The reason code.
    pub kind: FaultKind,
    /// The cause.
    pub detail: String,
    /// The line, where the fault has one.
    pub line: Option<usize>,
    /// Whether the record is simply not there.
    pub is_missing: bool,
    /// The hash that the record claims, if only its body changed.
    pub claimed_sha256: Option<Box<Sha256>>,
}

impl Fault {
    pub(crate) fn new(path: impl ToString, kind: FaultKind, detail: impl ToString) -> Self {
        Self {
            path: path.to_string(),
            kind,
            detail: detail.to_string(),
            line: None,
            is_missing: false,
            claimed_sha256: None,
        }
    }

    pub(crate) fn unparsed(path: impl ToString, error: &ParseError) -> Self {
        let kind = match error.kind() {
            ParseErrorKind::MissingFrontmatter => FaultKind::MissingFrontmatter,
            ParseErrorKind::Syntax | ParseErrorKind::Limit => FaultKind::InvalidYaml,
            ParseErrorKind::Schema => FaultKind::SchemaInvalid,
            _ => FaultKind::Unreadable,
        };
        Self { line: error.line(), ..Self::new(path, kind, error) }
    }
}

impl From<FileError> for Fault {
    fn from(error: FileError) -> Self {
        let detail = format!("the file {}", error.cause);
        Self {
            is_missing: error.is_missing(),
            ..Self::new(error.path, FaultKind::Unreadable, detail)
        }
    }
}

impl From<Fault> for Finding {
    fn from(fault: Fault) -> Self {
        Self::new(fault.path, fault.kind.as_str(), fault.detail).on_line(fault.line)
    }
}

impl Diagnostic for Fault {
    fn code(&self) -> &'static str {
        self.kind.as_str()
    }

    fn hint(&self) -> String {
        "a record must stay as it was captured: restore it, or capture the text again".into()
    }
}
