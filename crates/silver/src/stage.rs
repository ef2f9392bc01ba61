use uuid::Uuid;
use ziggurat_canon::{Limit, Timestamp, json};
use ziggurat_cmdline::{Advice, Diagnostic};
use ziggurat_vault::{FileError, ProposalWriter, VaultReader};

use crate::{
    Draft, DraftError, DraftErrorKind::*, Operation, Proposal, Reference, SourceText, Target,
    materialize,
};

/// Why nothing was stored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each wraps a documented error")]
pub enum StageError {
    #[error(transparent)]
    Draft(#[from] DraftError),
    #[error(transparent)]
    File(#[from] FileError),
}

/// Turns a draft into a proposal, and stores it.
///
/// # Errors
///
/// Stores nothing if the draft points outside `reference`, if the vault no longer holds what the
/// model was shown, or if the file cannot be written.
pub fn stage_draft(
    draft: Draft,
    reference: &Reference,
    vault: &VaultReader,
    writer: &ProposalWriter,
    now: Timestamp,
) -> Result<Proposal, StageError> {
    let proposal = materialize(draft, reference, Uuid::new_v4(), now)?;
    check_unchanged(&proposal, reference, &vault.reopen()?)?;

    // A file that does not read back would stop every build and request.
    let text = json::pretty(&proposal);
    if !Limit::PROPOSAL.allows(text.len()) {
        return Err(CanonicalSchema
            .because(format!("the proposal is over {}", Limit::PROPOSAL))
            .into());
    }
    Proposal::parse(&text).map_err(|error| CanonicalSchema.because(error))?;
    writer.create(proposal.proposal_id, text.as_bytes())?;
    Ok(proposal)
}

fn check_unchanged(
    proposal: &Proposal,
    reference: &Reference,
    vault: &VaultReader,
) -> Result<(), DraftError> {
    for shown in reference.sources.iter().map(SourceText::record) {
        if !SourceText::read(vault, shown.path()).is_ok_and(|now| now.record() == shown) {
            return Err(
                EvidenceChanged.because(format!("{} changed while the model worked", shown.path()))
            );
        }
    }
    if let Some(shown) = &reference.target
        && Target::read(vault, shown.path()).as_ref() != Ok(shown)
    {
        return Err(
            TargetChanged.because(format!("{} changed while the model worked", shown.path()))
        );
    }
    if proposal.operation == Operation::Create && vault.is_taken(&proposal.target_path) {
        return Err(TargetPath.because("the draft would create a page that already exists"));
    }
    Ok(())
}

impl Diagnostic for StageError {
    fn advice(&self) -> Advice {
        match self {
            Self::Draft(error) => error.advice(),
            Self::File(error) => error.advice(),
        }
    }
}
