use ziggurat_canon::Diagnostic;

ziggurat_canon::words! {
    /// The ways in which a draft is refused, by failure code.
    #[non_exhaustive]
    pub enum DraftErrorKind {
        InvalidJson = "invalid_json",
        DraftSchema = "draft-schema",
        NoEvidence = "no-evidence",
        UnknownSource = "unknown-source",
        LineRange = "line-range",
        TargetPath = "target-path",
        TargetContext = "target-context",
        TargetChanged = "target-changed",
        EvidenceChanged = "evidence-changed",
        CanonicalSchema = "canonical-schema",
    }
}

/// Why a draft was not staged. The message repeats nothing that the model wrote.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct DraftError {
    kind: DraftErrorKind,
    message: String,
}

impl DraftErrorKind {
    pub(crate) fn because(self, message: impl ToString) -> DraftError {
        DraftError { kind: self, message: message.to_string() }
    }
}

impl DraftError {
    /// The failure code.
    pub fn kind(&self) -> DraftErrorKind {
        self.kind
    }
}

impl Diagnostic for DraftError {
    fn code(&self) -> &'static str {
        self.kind.as_str()
    }

    fn hint(&self) -> String {
        use DraftErrorKind::*;
        match self.kind {
            NoEvidence => "name a record with --source",
            TargetPath | TargetContext => "to amend or contradict a page, name it with --target",
            TargetChanged | EvidenceChanged => "nothing was stored; run the command again",
            InvalidJson | DraftSchema | UnknownSource | LineRange | CanonicalSchema => {
                "nothing was stored; ask again with a narrower query, or use a more capable model"
            }
        }
        .into()
    }
}
