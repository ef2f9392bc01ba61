//! Questions about a vault. None of them changes it.

pub use ziggurat_audit::{
    Attention, Explanation, PageTrace, ProposalTrace, RuleOutcome, SourceTrace, Status, SyncStatus,
    Teammate, Topic, Trace, TracedSource,
};
use ziggurat_canon::Finding;

use crate::{CommandLine, Result, Survey, Vault};

impl Vault {
    /// What waits, what is not served and what soon will not be, each with its next step.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error.
    pub fn status(&self) -> Result<Status> {
        self.status_of(&self.survey()?, &self.short_command_line())
    }

    pub(crate) fn status_of(&self, survey: &Survey, commands: &CommandLine) -> Result<Status> {
        #[cfg_attr(not(feature = "model"), expect(unused_mut, reason = "only a model adds to it"))]
        let mut status = Status::of(survey, commands, self.now())?;
        #[cfg(feature = "model")]
        if let Some((folder, advice)) = self.model_fault() {
            status.add_model_fault(folder, advice, commands);
        }
        Ok(status)
    }

    /// Every admission rule that a page passes or fails. `page` is a path as a person types it.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, or with `audit.not-found`.
    pub fn explain(&self, page: &str) -> Result<Explanation> {
        let (page, commands) = (self.relative_path(page), self.short_command_line());
        Ok(Explanation::of(&self.loader()?.snapshot()?, &page, &commands, self.now())?)
    }

    /// Who signed a page on which evidence, or all that rests on a record.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, or with `audit.not-found`.
    pub fn trace(&self, page_or_record: &str) -> Result<Trace> {
        let (subject, commands) = (self.relative_path(page_or_record), self.short_command_line());
        Ok(Trace::of(&self.survey()?, &subject, &commands, self.now())?)
    }

    /// Verifies every file with no cache, and looks for private keys. A sound vault gives nothing.
    pub fn check(&self) -> Vec<Finding> {
        match self.site().reopen() {
            Ok(site) => ziggurat_audit::check(&site, &self.short_command_line(), self.now()),
            Err(error) => vec![error.into()],
        }
    }
}
