use ziggurat_cmdline::{Advice, Diagnostic, Setting};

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
        DraftError::new(self, message)
    }
}

impl DraftError {
    /// An error whose message must repeat nothing that the model wrote.
    pub fn new(kind: DraftErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// The failure code.
    pub fn kind(&self) -> DraftErrorKind {
        self.kind
    }
}

impl Diagnostic for DraftError {
    fn advice(&self) -> Advice {
        use DraftErrorKind::*;
        let advise = |hint| Advice::new(self.kind.as_str(), hint);
        match self.kind {
            NoEvidence => {
                advise("name a record for the model to draft from").retry(Setting::Sources)
            }
            TargetPath | TargetContext => {
                advise("to amend or contradict a page, name it as the target")
                    .retry(Setting::Target)
            }
            TargetChanged | EvidenceChanged => advise("nothing was stored; ask the model again"),
            InvalidJson | DraftSchema | UnknownSource | LineRange | CanonicalSchema => advise(
                "nothing was stored; ask again with a narrower query, or use a more capable model",
            ),
        }
    }
}
