//! Turning notes and proposals down without triage.

use ziggurat_loader::KnownDecisions;
use ziggurat_review::{Queue, QueueItem};

use crate::{Decisions, RequestError, Requester, Signing, SigningRequest};

impl Requester {
    /// Prepares the line that rejects the records and proposals with these paths or IDs, and gives
    /// their files.
    ///
    /// # Errors
    ///
    /// Fails if an ID names no single item or names a contradiction, or if no key fits.
    pub fn rejection(
        &self,
        signing: &Signing,
        ids: &[String],
        reason: &str,
    ) -> Result<(Vec<String>, SigningRequest), RequestError> {
        let survey = self.survey()?;
        let items = Queue::new(&survey)?.refusable(ids)?;
        let reason = ziggurat_inspect::masked(reason);
        let rejected = items.iter().map(|item| (item.sha256(), reason.to_string())).collect();
        let (decisions, known) = (
            Decisions { rejected, ..Decisions::default() },
            KnownDecisions::from(&survey.snapshot),
        );
        let files = items.iter().map(|item| match item {
            QueueItem::Note(record) => record.path().to_string(),
            QueueItem::Proposal(proposal) => proposal.summary.path.to_string(),
        });
        Ok((files.collect(), self.signatory(signing, known.policy())?.request(&decisions, &known)?))
    }
}
