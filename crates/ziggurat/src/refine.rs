//! Has a local model draft a page from evidence. Its draft is only ever a proposal.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault, refine::{DEFAULT_TIMEOUT, Task}};
//!
//! let vault = Vault::open("memory", Trust::remembered())?;
//! let job = vault.prepare_refinement(Task::new("When do we water?"))?;
//! let staged = vault.stage_answer(&job, &job.ask(DEFAULT_TIMEOUT)?)?;
//! println!("{} waits for review", staged.path);
//! # Ok::<(), ziggurat::Error>(())
//! ```

use std::cell::LazyCell;

use camino::Utf8Path;
use ziggurat_canon::Limit;
pub use ziggurat_refine::{DEFAULT_MAX_TOKENS, DEFAULT_TIMEOUT, Job, Omission, Omitted, Task};
pub use ziggurat_silver::Proposal;
use ziggurat_vault::{Cause, layout};

use crate::{Diagnostic, Error, Result, Vault, files};

/// A proposal that was stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StagedProposal {
    /// Its file, from the top of the vault.
    pub path: String,
    /// The proposal.
    pub proposal: Proposal,
}

impl Vault {
    /// Picks the evidence and builds the model's request. The task may name a source by its path
    /// or by the start of its hash. A revoked source is never sent.
    ///
    /// # Errors
    ///
    /// Fails with `no-evidence` if no record can be sent, or on a vault-wide error.
    pub fn prepare_refinement(&self, mut task: Task) -> Result<Job> {
        let loader = self.loader()?;
        let catalog = LazyCell::new(|| loader.catalog());
        for source in &mut task.sources {
            *source = self.relative_path(source);
            if !source.contains('/')
                && let [only] = catalog.matching(source)[..]
            {
                *source = only.path().to_string();
            }
        }
        Ok(task.prepare(&loader, self.now())?)
    }

    /// Checks a model's answer against what it was shown, and stores it as a proposal.
    ///
    /// # Errors
    ///
    /// Stores nothing if the answer is not a valid draft, or if its sources or its target have
    /// changed or been revoked since the job was prepared.
    pub fn stage_answer(&self, job: &Job, answer: &str) -> Result<StagedProposal> {
        let proposal =
            job.stage(answer, &self.loader()?, &self.root()?.proposal_writer(), self.now())?;
        let path = format!("{}/{}.json", layout::PROPOSALS, proposal.proposal_id);
        Ok(StagedProposal { path, proposal })
    }
}

/// Reads a model's answer that was saved in a file.
///
/// # Errors
///
/// Fails if the file cannot be read. One that is too long, or is not text, gets the code that
/// such an answer would get from a model.
pub fn read_answer_file(file: &Utf8Path) -> Result<String> {
    files::read_text(file, Limit::MESSAGE).map_err(|error| match error.cause {
        Cause::TooLarge(_) => Error::new("response_limit", &error, error.advice().hint),
        Cause::NotText(_) => Error::new("invalid_json", &error, error.advice().hint),
        _ => error.into(),
    })
}
