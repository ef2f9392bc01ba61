use ziggurat_bronze::Record;
use ziggurat_canon::Sha256;
use ziggurat_loader::CheckedProposal;
use ziggurat_silver::Operation;

/// Something that a reviewer can name.
#[derive(Clone, Copy, Debug)]
pub enum QueueItem<'a> {
    /// A model's draft.
    Proposal(&'a CheckedProposal),
    /// A record.
    Note(&'a Record),
}

impl QueueItem<'_> {
    /// A proposal's ID, or the hash of a record's body.
    pub fn id(&self) -> String {
        match self {
            Self::Proposal(proposal) => proposal.summary.id.to_string(),
            Self::Note(record) => record.sha256().to_string(),
        }
    }

    /// What a signed rejection names: the hash of a record's body, or of a proposal's file.
    pub fn sha256(&self) -> Sha256 {
        match self {
            Self::Proposal(proposal) => proposal.summary.content_sha256,
            Self::Note(record) => record.sha256(),
        }
    }

    /// Whether it is a proposal that keeps its page offline.
    pub fn is_contradiction(&self) -> bool {
        matches!(self, Self::Proposal(it) if it.summary.operation == Operation::Contradict)
    }
}
