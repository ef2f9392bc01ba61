use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use ziggurat_canon::ParseError;

ziggurat_canon::words! {
    /// The ways in which a page is not authorized, by reason code.
    #[non_exhaustive]
    pub enum RefusalKind {
        ReceiptUnreadable = "authorization.receipt-unreadable",
        ReceiptSchemaInvalid = "authorization.receipt-schema-invalid",
        TargetMismatch = "authorization.target-mismatch",
        ContentMismatch = "authorization.content-mismatch",
        ReviewerMismatch = "authorization.reviewer-mismatch",
        ReviewedAtMismatch = "authorization.reviewed-at-mismatch",
        KeyUntrusted = "authorization.key-untrusted",
        SignatureEncoding = "authorization.signature-encoding",
        SignatureInvalid = "authorization.signature-invalid",
        Revoked = "authorization.revoked",
        Superseded = "authorization.superseded",
        Threshold = "authorization.threshold",
        SourcesMismatch = "authorization.sources-mismatch",
        KeyRetired = "authorization.key-retired",
        DecidedAtFuture = "authorization.decided-at-future",
        UserPresence = "authorization.user-presence",
        Version = "authorization.version",
        HistoryIncomplete = "history.incomplete",
    }
}

/// Why a receipt decides nothing, or why a page is not authorized.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error,
)]
#[error("{message}")]
pub struct Refusal {
    kind: RefusalKind,
    message: Cow<'static, str>,
}

impl Refusal {
    /// A refusal with a more specific message than the default for its kind.
    pub fn new(kind: RefusalKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The reason code.
    pub fn kind(&self) -> RefusalKind {
        self.kind
    }
}

impl From<ParseError> for Refusal {
    fn from(error: ParseError) -> Self {
        Self::new(RefusalKind::ReceiptSchemaInvalid, format!("the receipt is malformed: {error}"))
    }
}

impl From<RefusalKind> for Refusal {
    fn from(kind: RefusalKind) -> Self {
        use RefusalKind::*;
        let message = match kind {
            ReceiptUnreadable => "no signed receipt names the page",
            ReceiptSchemaInvalid => "the receipt is malformed",
            TargetMismatch => "the receipt is for another page",
            ContentMismatch => "the page changed after it was signed",
            ReviewerMismatch => "the receipt's reviewer is not the page's `reviewed_by`",
            ReviewedAtMismatch => "the receipt's time is not the page's `reviewed_at`",
            KeyUntrusted => "the trust policy does not give this reviewer that key",
            SignatureEncoding => "the signature is not in an accepted form",
            SignatureInvalid => "the signature does not verify",
            Revoked => "a reviewer revoked the page",
            Superseded => "a later version of the page was signed",
            Threshold => "too few different reviewers signed the page",
            SourcesMismatch => "a source changed after the page was signed",
            KeyRetired => "the key that signed the page is retired",
            DecidedAtFuture => "the receipt is dated in the future, and admits nothing until then",
            UserPresence => "the policy requires a hardware key's touch, which the signature lacks",
            Version => "the policy no longer accepts receipts of this version",
            HistoryIncomplete => "the history of decisions is incomplete, so no admit counts",
        };
        Self::new(kind, message)
    }
}
