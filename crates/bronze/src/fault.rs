use ziggurat_canon::{Finding, ParseError, ParseErrorKind, RecordFaultKind, Sha256};
use ziggurat_cmdline::{Advice, Diagnostic};
use ziggurat_vault::FileError;

/// Why a record does not verify.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {detail}")]
#[non_exhaustive]
pub struct RecordFault {
    /// The record.
    pub path: String,
    /// The reason code.
    pub kind: RecordFaultKind,
    /// The cause.
    pub detail: String,
    /// The line, where the fault has one.
    pub line: Option<usize>,
    /// Whether the record is simply not there.
    pub is_missing: bool,
    /// The hash that the record claims, if only its body changed.
    pub claimed_sha256: Option<Box<Sha256>>,
}

impl RecordFault {
    pub(crate) fn new(path: impl ToString, kind: RecordFaultKind, detail: impl ToString) -> Self {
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
            ParseErrorKind::MissingFrontmatter => RecordFaultKind::MissingFrontmatter,
            ParseErrorKind::Syntax | ParseErrorKind::Limit => RecordFaultKind::InvalidYaml,
            ParseErrorKind::Schema => RecordFaultKind::SchemaInvalid,
            _ => RecordFaultKind::Unreadable,
        };
        Self { line: error.line(), ..Self::new(path, kind, error) }
    }
}

impl From<FileError> for RecordFault {
    fn from(error: FileError) -> Self {
        let detail = format!("the file {}", error.cause);
        Self {
            is_missing: error.is_missing(),
            ..Self::new(error.path, RecordFaultKind::Unreadable, detail)
        }
    }
}

impl From<RecordFault> for Finding {
    fn from(fault: RecordFault) -> Self {
        Self::new(fault.path, fault.kind.as_str(), fault.detail).on_line(fault.line)
    }
}

impl Diagnostic for RecordFault {
    fn advice(&self) -> Advice {
        let hint = "a record must stay as it was captured: restore it, or capture the text again";
        Advice::new(self.kind.as_str(), hint)
    }
}
