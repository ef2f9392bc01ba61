use serde::{Serialize, Serializer};
use ziggurat_inspect::Warning;

use crate::{Advisor, Error, NoteView, Offer, ProposalView, QueueItem};

/// A proposal or a record in full, with its warnings and what can be done with it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shown<'a> {
    /// The item.
    #[serde(flatten)]
    pub view: View<'a>,
    /// What deserves a second look.
    #[serde(serialize_with = "as_sentences")]
    pub warnings: Vec<Warning>,
    /// The steps that will work on it.
    #[serde(skip)]
    pub offers: Vec<Offer>,
}

/// A proposal or a record. Every text in it is untrusted, and no secret in it is masked.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum View<'a> {
    /// A model's draft, beside its evidence.
    Proposal(Box<ProposalView<'a>>),
    /// A record.
    Note(Box<NoteView<'a>>),
}

impl<'a> Advisor<'a> {
    /// The proposal or record with this path, or whose ID starts like this.
    ///
    /// # Errors
    ///
    /// Fails with `review.not-found` or `review.ambiguous`, or if the file cannot be read.
    pub fn show(&self, id: &str) -> Result<Shown<'a>, Error> {
        let snapshot = &self.survey.snapshot;
        Ok(match self.queue().item(&snapshot.site().vault().relative_path(id))? {
            QueueItem::Proposal(proposal) => {
                let view = ProposalView::new(proposal, snapshot)?;
                let warnings = self.proposal_warnings(&view);
                let offers = view.offers(&warnings, self.survey);
                Shown { view: View::Proposal(view.into()), warnings, offers }
            }
            QueueItem::Note(record) => {
                let view = NoteView::new(record, snapshot)?;
                let warnings = self.note_warnings(&view);
                Shown { offers: view.offers(&warnings), view: View::Note(view.into()), warnings }
            }
        })
    }
}

fn as_sentences<S: Serializer>(warnings: &[Warning], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(warnings.iter().map(|warning| &warning.message))
}
