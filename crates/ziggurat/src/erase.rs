//! Erasing a record that should never have been captured, such as one with a key in it.

use camino::Utf8PathBuf;
use ziggurat_loader::Survey;
use ziggurat_request::{Signing, SigningRequest};
pub use ziggurat_review::{Eraser, Erasure, Holder, HolderKind};

use crate::{Result, Vault};

impl Vault {
    /// Starts to erase a record, named by its path or the start of its hash. It may be gone
    /// already. Show the reviewer what the [`Eraser`] finds, and pass that to
    /// [`request_erasure`](Self::request_erasure).
    ///
    /// Drafts are looked for in the folders that this machine wrote drafts to, in `~/drafts`, and
    /// in `draft_folders`.
    ///
    /// # Errors
    ///
    /// Fails with `review.not-found` or `review.ambiguous` unless one record is meant.
    pub fn eraser<'a>(
        &self,
        survey: &'a Survey,
        record: &str,
        draft_folders: &[Utf8PathBuf],
    ) -> Result<Eraser<'a>> {
        let mut eraser = Eraser::of_typed(survey, &self.relative_path(record))?;
        eraser.look_outside(draft_folders, &self.guard_store())?;
        Ok(eraser)
    }

    /// Prepares the line that revokes the records and removes the files. After that line, each
    /// machine's next build purges its state and caches.
    ///
    /// # Errors
    ///
    /// Fails with `review.not-found` if no file would go, and with `request.key` if no key fits.
    pub fn request_erasure(
        &self,
        signing: &Signing,
        survey: &Survey,
        erasure: &Erasure,
    ) -> Result<SigningRequest> {
        Ok(self.requester().erasure(signing, survey, erasure)?)
    }
}
