use std::collections::HashSet;

use ziggurat_bronze::Record;
use ziggurat_canon::Timestamp;
use ziggurat_gold::{CheckedProposal, Survey};
use ziggurat_silver::{Operation, Summary};
use ziggurat_state::Dismissals;

use crate::{
    Error, NoteEntry, Order, ProposalEntry, QueuePage,
    listing::{note_position, page_of, position},
};

/// What waits for this reviewer.
#[derive(Debug)]
pub struct Queue<'a> {
    survey: &'a Survey,
    dismissals: Dismissals,
}

/// Something that a reviewer can name.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    /// A model's draft.
    Proposal(&'a CheckedProposal),
    /// A record.
    Note(&'a Record),
}

impl<'a> Queue<'a> {
    /// The queue of a surveyed vault.
    pub fn new(survey: &'a Survey) -> Result<Self, Error> {
        Ok(Self { survey, dismissals: Dismissals::load(survey.evidence.site())? })
    }

    /// The proposals that wait, in order.
    pub fn proposals(&self, order: Order) -> Vec<&'a CheckedProposal> {
        let waits = |proposal: &&CheckedProposal| {
            let summary = &proposal.summary;
            let dismissed = || self.dismissals.contains(&summary.id.to_string());
            !self.is_settled(summary)
                && (summary.operation == Operation::Contradict || !dismissed())
        };
        let mut waiting: Vec<_> = self.survey.proposals.iter().filter(waits).collect();
        waiting.sort_by_cached_key(|proposal| position(&proposal.summary, order));
        waiting
    }

    /// The records that nothing cites yet, oldest first, but for revoked and outdated ones.
    pub fn notes(&self) -> Vec<&'a Record> {
        let Survey { catalog, proposals, evidence, .. } = self.survey;
        let by_pages = self.survey.pages().flat_map(|(page, ..)| &page.fields().sources);
        let by_proposals =
            proposals.iter().flat_map(|it| &it.summary.sources).map(|(path, _)| path);
        let cited: HashSet<&str> = by_pages.chain(by_proposals).map(String::as_str).collect();
        let is_outdated = |record: &Record| {
            record
                .import()
                .is_some_and(|mark| catalog.newest_import(&mark.identity) != Some(record))
        };
        let mut notes: Vec<&Record> = (catalog.records().iter())
            .filter(|record| !cited.contains(record.path().as_str()) && !is_outdated(record))
            .filter(|record| !evidence.ledger().is_source_revoked(&record.sha256()))
            .filter(|record| !self.dismissals.contains(&record.sha256().to_string()))
            .collect();
        notes.sort_by_cached_key(|record| note_position(record));
        notes
    }

    /// One page of [`proposals`](Self::proposals).
    pub fn proposal_page(
        &self,
        order: Order,
        cursor: Option<&str>,
        size: usize,
    ) -> Result<QueuePage<ProposalEntry<'a>>, Error> {
        let place = |proposal: &CheckedProposal| position(&proposal.summary, order);
        page_of(&self.proposals(order), (order.as_str(), cursor), size, place, ProposalEntry::from)
    }

    /// One page of [`notes`](Self::notes).
    pub fn note_page(
        &self,
        cursor: Option<&str>,
        size: usize,
    ) -> Result<QueuePage<NoteEntry<'a>>, Error> {
        page_of(&self.notes(), ("notes", cursor), size, note_position, NoteEntry::from)
    }

    /// The proposal whose ID starts so, waiting or not.
    pub fn proposal(&self, typed: &str) -> Result<&'a CheckedProposal, Error> {
        Error::only(self.proposals_matching(typed).collect(), "proposal")
    }

    /// The record with this path, or whose hash or name starts so.
    pub fn record(&self, typed: &str) -> Result<&'a Record, Error> {
        match self.survey.catalog.rejected().iter().find(|fault| fault.path == typed) {
            Some(fault) => Err(fault.clone().into()),
            None => Error::only(self.survey.catalog.matching(typed), "record"),
        }
    }

    /// The proposal or record that a reviewer means. A proposal's ID wins, as the queue prints it.
    pub fn item(&self, typed: &str) -> Result<Item<'a>, Error> {
        match self.proposal(typed) {
            Err(Error::NotFound(_)) => {
                Error::only(self.survey.catalog.matching(typed), "proposal or record")
                    .map(Item::Note)
            }
            proposal => proposal.map(Item::Proposal),
        }
    }

    /// Takes an item off this reviewer's queue.
    pub fn dismiss(&self, item: Item<'_>, reason: &str, now: Timestamp) -> Result<(), Error> {
        if matches!(item, Item::Proposal(it) if it.summary.operation == Operation::Contradict) {
            return Err(Error::Contradiction);
        }
        Ok(Dismissals::add(self.survey.evidence.site(), &item.id(), reason, now)?)
    }

    /// Puts a dismissed item back.
    pub fn restore(&self, item: Item<'_>) -> Result<(), Error> {
        Ok(Dismissals::undo(self.survey.evidence.site(), &item.id())?)
    }

    fn proposals_matching(&self, typed: &str) -> impl Iterator<Item = &'a CheckedProposal> {
        let (typed, survey) = (typed.to_lowercase(), self.survey);
        survey.proposals.iter().filter(move |proposal| {
            let path = &proposal.summary.path;
            !typed.is_empty() && path.stem().to_lowercase().starts_with(&typed)
                || path.as_str() == typed
        })
    }

    /// Whether a signed page has answered the proposal.
    fn is_settled(&self, proposal: &Summary) -> bool {
        let (page, authorization) = match self.survey.verdict(&proposal.target_path) {
            Some(Ok(gold)) => (gold.page(), Some(gold.authorization())),
            Some(Err(rejection)) => (&rejection.page, rejection.authorization.as_ref()),
            None => return false,
        };
        let Some(authorization) = authorization else { return false };
        if proposal.operation == Operation::Contradict {
            return page.resolves(proposal.path.stem());
        }
        // A renewal of the text that the model already saw is no answer.
        let first = self.survey.evidence.ledger().first_admit(page.path(), page.digest());
        let mut signed = authorization.signers().iter().map(|it| it.decided_at).chain(first);
        let signed_since = signed.all(|at| at >= proposal.staged_at);
        Some(page.file_sha256()) != proposal.base_content_sha256
            && (signed_since || page.body_sha256() == proposal.body_sha256)
    }
}

impl Item<'_> {
    /// A proposal's ID, or the hash of a record's body.
    pub fn id(&self) -> String {
        match self {
            Self::Proposal(proposal) => proposal.summary.id.to_string(),
            Self::Note(record) => record.sha256().to_string(),
        }
    }
}
