use std::{fmt, ops::Deref};

use serde::{Serialize, Serializer};
use ziggurat_canon::{RecordFaultKind, Timestamp};
use ziggurat_receipt::{Authorization, RefusalKind, Source};

use crate::{Page, Requirement, Rule};

/// A reason code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// The page breaks a rule.
    Rule(Rule),
    /// One of its sources does not verify.
    Lineage(RecordFaultKind),
    /// It is not authorized.
    Authorization(RefusalKind),
}

/// One reason that a page is out. Its message repeats no text of the page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The code.
    pub code: Code,
    /// The cause.
    pub message: String,
    /// The file with the problem: the page, or one of its sources, receipts or contradictions.
    pub path: String,
    /// The page's field with the problem, if there is one.
    pub field: Option<&'static str>,
}

/// Every reason that a page is out, in the order of the rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Reasons(Vec<Reason>);

/// A page that is out, with every reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejection {
    /// The page.
    pub page: Page,
    /// Why it is out.
    pub reasons: Reasons,
    /// Those of its sources that verify.
    pub lineage: Vec<Source>,
    /// Its authorization, if only other rules keep it out.
    pub authorization: Option<Authorization>,
    /// When its age or its `review_after` shuts it out, if it has either.
    pub expires_at: Option<Timestamp>,
}

impl Rejection {
    /// Whether a signature, with no edit, would let the page in.
    pub fn is_cured_by_signing(&self) -> bool {
        self.reasons.iter().all(|reason| reason.code.is_cured_by_signing())
    }

    /// Whether a signature would let the page in, and no reviewer has revoked it.
    pub fn awaits_signature(&self) -> bool {
        self.is_cured_by_signing() && !self.reasons.contains(RefusalKind::Revoked)
    }

    /// Whether a reviewer has revoked the page, or a record that it cites.
    pub fn is_revoked(&self) -> bool {
        self.reasons.contains(RefusalKind::Revoked) || self.reasons.contains(Rule::SourceRevoked)
    }

    /// Whether the page or its receipt is dated in the future, as when a clock is wrong.
    pub fn is_dated_ahead(&self) -> bool {
        self.reasons.contains(RefusalKind::DecidedAtFuture)
            || self.reasons.contains(Rule::ReviewedAtFuture)
            || self.reasons.contains(Rule::LastVerifiedFuture)
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not admitted: {}", self.page.path(), self.reasons.codes().join(", "))
    }
}

impl std::error::Error for Rejection {}

impl Code {
    /// The code, as it is written.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.as_str(),
            Self::Lineage(kind) => kind.as_str(),
            Self::Authorization(kind) => kind.as_str(),
        }
    }

    /// The requirement that a page with this code fails.
    pub fn requirement(self) -> Requirement {
        match self {
            Self::Rule(rule) => rule.requirement(),
            Self::Lineage(_) => Requirement::SourcesVerify,
            Self::Authorization(_) => Requirement::Signed,
        }
    }

    /// Whether a new signature, with no edit, can remove this reason.
    pub fn is_cured_by_signing(self) -> bool {
        matches!(self, Self::Authorization(_) | Self::Rule(Rule::LastVerifiedStale))
    }
}

impl Reasons {
    /// Whether one of the reasons has this code.
    pub fn contains(&self, code: impl Into<Code>) -> bool {
        self.has_code(code.into().as_str())
    }

    /// Whether one of the reasons has this code, given as text.
    pub fn has_code(&self, code: &str) -> bool {
        self.0.iter().any(|reason| reason.code.as_str() == code)
    }

    /// Each code once.
    pub fn codes(&self) -> Vec<&'static str> {
        let mut codes = Vec::new();
        for code in self.0.iter().map(|reason| reason.code.as_str()) {
            if !codes.contains(&code) {
                codes.push(code);
            }
        }
        codes
    }

    pub(crate) fn add(&mut self, code: impl Into<Code>, at: Place<'_>, message: impl ToString) {
        let (path, field) = (at.0.to_owned(), at.1);
        self.0.push(Reason { code: code.into(), message: message.to_string(), path, field });
    }
}

/// A file, and the page's field that leads to it.
pub(crate) type Place<'a> = (&'a str, Option<&'static str>);

impl Deref for Reasons {
    type Target = [Reason];

    fn deref(&self) -> &[Reason] {
        &self.0
    }
}

impl From<Rule> for Code {
    fn from(rule: Rule) -> Self {
        Self::Rule(rule)
    }
}

impl From<RecordFaultKind> for Code {
    fn from(kind: RecordFaultKind) -> Self {
        Self::Lineage(kind)
    }
}

impl From<RefusalKind> for Code {
    fn from(kind: RefusalKind) -> Self {
        Self::Authorization(kind)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
