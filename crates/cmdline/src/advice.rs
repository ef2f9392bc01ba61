use ziggurat_receipt::{HistoryError, KeyError, PolicyError};

use crate::{Setting, Step};

/// An error with a stable code for scripts and advice for people.
pub trait Diagnostic: std::error::Error {
    /// The error's code, and what to do about it.
    fn advice(&self) -> Advice;

    /// The code alone.
    fn code(&self) -> &'static str {
        self.advice().code
    }
}

/// What to do about an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// The error's stable code, such as `silver.malformed`.
    pub code: &'static str,
    /// What to do next, in plain words that name no command.
    pub hint: String,
    /// The job or the setting that the hint speaks of, if it has one.
    pub step: Option<Step>,
}

impl Advice {
    /// Advice with nothing to run.
    pub fn new(code: &'static str, hint: impl Into<String>) -> Self {
        Self { code, hint: hint.into(), step: None }
    }

    /// The same advice, with the job that acts on it.
    pub fn then(self, step: impl Into<Option<Step>>) -> Self {
        Self { step: step.into(), ..self }
    }

    /// The same advice, with the setting to change before trying again.
    pub fn retry(self, setting: Setting) -> Self {
        self.then(Step::Retry(setting))
    }
}

// The crate that verifies receipts gives no advice, so its errors get theirs here.

impl Diagnostic for KeyError {
    fn advice(&self) -> Advice {
        let public =
            "give the public half: the `.pub` file, or the output of `openssl pkey -pubout`";
        let new = "make a key with `ssh-keygen -t ed25519`";
        match self {
            Self::Private => Advice::new("trust.private-key", public),
            Self::Malformed => Advice::new("trust.key-malformed", public),
            Self::Algorithm => Advice::new("trust.key-algorithm", new),
            Self::Weak => Advice::new("trust.weak-key", new),
        }
    }
}

impl Diagnostic for PolicyError {
    fn advice(&self) -> Advice {
        let invalid = Advice::new("config.invalid", "fix the file");
        match self {
            Self::Key { source, .. } => source.advice(),
            Self::Parse(_) => invalid,
            Self::Entry { .. } => invalid.then(Step::AddReviewer),
        }
    }
}

impl Diagnostic for HistoryError {
    fn advice(&self) -> Advice {
        match self {
            Self::PinMismatch { .. } => Advice::new(
                "trust.pin-mismatch",
                "restore the policy and the receipts that changed it; pin this one only if the \
                 reviewers confirm it",
            ),
            Self::Fork { branches } => {
                let hashes = Vec::from_iter(branches.iter().map(ToString::to_string)).join(" or ");
                let hint = format!(
                    "ask the reviewers which change is theirs, and make its receipt the history \
                     floor: {hashes}. A further signed change joins the branches"
                );
                Advice::new("trust.fork", hint).retry(Setting::HistoryFloor)
            }
            Self::MissingReceipt { missing, .. } | Self::MissingList { missing } => {
                let hint = "restore the receipt and its signature from Git or from another clone; if \
                            it is lost for good, the reviewers can waive it";
                Advice::new("history.incomplete", hint).then(Step::Waive { hash: *missing })
            }
            Self::BelowFloor { .. } => Advice::new(
                "history.incomplete",
                "pull the vault's newest receipts, or restore the ones that were deleted",
            ),
        }
    }
}
