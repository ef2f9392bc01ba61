//! Going through all that waits, and ending with one receipt.
//!
//! ```no_run
//! use ziggurat::{Sensitivity, Trust, Vault, request::Signing};
//!
//! let vault = Vault::open("memory", Trust::remembered())?;
//! let sitting = vault.triage(&Signing::by("chair"), Sensitivity::Internal)?;
//! let survey = sitting.survey()?;
//! let mut triage = sitting.open(&survey)?;
//! if let Some(card) = triage.card() {
//!     // Show the card to a person, and pass on what they say.
//!     triage.skip()?;
//! }
//! if let Some(request) = sitting.finish(&triage.plan())?.and_then(|finished| finished.request) {
//!     println!("{}", request.command);
//! }
//! # Ok::<(), ziggurat::Error>(())
//! ```

use ziggurat_bronze::Labels;
use ziggurat_canon::Sensitivity;
use ziggurat_cmdline::{Setting, Step};
pub use ziggurat_triage::{
    AgendaItem, AgendaKind, Card, Choice, Edit, Edited, Error as TriageError, Finished, Line,
    MergeTarget, Plan, PlannedPage, Rejected, Revoked, Section, Settings, Sitting, Triage,
};

use crate::{Error, Result, Vault, request::Signing};

impl Vault {
    /// The reviewer who is named or, if none is, the one at the keyboard.
    ///
    /// # Errors
    ///
    /// Fails with `request.key` if none is named and [`reviewer`](Self::reviewer) finds none.
    pub fn reviewer_or_default(&self, named: Option<String>) -> Result<String> {
        named.or_else(|| self.reviewer()).ok_or_else(|| {
            let hint = "only a reviewer can sign; if you are one, give your ID";
            Error::new("request.key", "it is not clear who is reviewing", hint)
                .with_step(Step::Retry(Setting::Reviewer))
        })
    }

    /// Captures the inbox, with the most private labels, and starts a triage. The pages that the
    /// reviewer accepts may be shared as widely as `share`.
    ///
    /// # Errors
    ///
    /// Fails with `triage.busy` if this reviewer is already in one, and with `history.off` or a
    /// `request.` code if they could not sign at the end.
    pub fn triage(&self, signing: &Signing, share: Sensitivity) -> Result<Sitting> {
        let sitting = Sitting::start(self.requester(), self.root()?, signing, share)?;
        Ok(sitting.after(self.ingest(Labels::default())?.all(&|_, _| ())?))
    }
}
