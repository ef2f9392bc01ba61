use std::{error::Error as StdError, fmt, sync::Arc};

use ziggurat_cmdline::{Advice, Diagnostic, Step};

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed: a stable code for programs, and a message and a hint for people.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: &'static str,
    message: String,
    hint: String,
    next_step: Option<Step>,
    typed: Option<Arc<dyn StdError + Send + Sync>>,
}

impl Error {
    pub(crate) fn new(code: &'static str, message: impl ToString, hint: impl ToString) -> Self {
        let (message, hint) = (message.to_string(), hint.to_string());
        Self(Box::new(Details { code, message, hint, next_step: None, typed: None }))
    }

    pub(crate) fn with_step(mut self, step: Step) -> Self {
        self.0.next_step = Some(step);
        self
    }

    /// The stable code, such as `trust.pin-mismatch`.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// What to do next, in plain words.
    pub fn hint(&self) -> &str {
        &self.0.hint
    }

    /// The job or the setting that the hint speaks of. [`CommandLine`](crate::CommandLine) writes
    /// it as a command.
    pub fn next_step(&self) -> Option<&Step> {
        self.0.next_step.as_ref()
    }

    /// The error of the narrower crate that failed, if it has the type `E`.
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.0.typed.as_deref()?.downcast_ref()
    }
}

impl<E: Diagnostic + Send + Sync + 'static> From<E> for Error {
    fn from(typed: E) -> Self {
        let Advice { code, hint, step, .. } = typed.advice();
        let (message, typed) = (typed.to_string(), Some(Arc::new(typed) as _));
        Self(Box::new(Details { code, message, hint, next_step: step, typed }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl StdError for Error {}
