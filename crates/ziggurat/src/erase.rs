//! Erasing a record that should never have been captured, such as one with a key in it.

use camino::Utf8PathBuf;
use ziggurat_canon::Limit;
use ziggurat_request::{Decisions, Request, Revocation, SeenFile};
use ziggurat_review::Queue;
pub use ziggurat_review::{Erasure, Holder, HolderKind};
use ziggurat_vault::layout;

use crate::{
    Result, Vault, files,
    request::{Signer, Signing},
};

/// The receipt is public to the team, so its reason repeats nothing of the record.
const REASON: &str = "Erased.";

impl Vault {
    /// Finds every file that holds or cites a record, and prepares the line that revokes the
    /// record and removes those files. Show the [`Erasure`] to the reviewer before the line.
    ///
    /// Drafts are looked for in the folders that this machine wrote drafts to, in `~/drafts`, and
    /// in `draft_folders`. After the line, each machine's next build purges its state and caches.
    ///
    /// # Errors
    ///
    /// Fails with `review.not-found` or `review.ambiguous` unless `record` is the path of a record
    /// or the start of its hash, and with `request.key` if no key fits.
    pub fn erase(
        &self,
        signing: &Signing,
        record: &str,
        draft_folders: &[Utf8PathBuf],
    ) -> Result<(Erasure, Request)> {
        let survey = self.survey()?;
        let (snapshot, site) = (&survey.evidence, survey.evidence.site());
        let signer = Signer::choose(self, signing, snapshot.ledger().policy())?;
        let record = Queue::new(&survey)?.record(&self.relative_path(record))?;
        let mut erasure = Erasure::find(record, &survey)?;

        let mut outside = site.unsigned_files()?;
        for folder in draft_folders {
            outside.extend(markdown_in(folder)?);
        }
        let usual = site.draft_folders().into_iter().chain(["~/drafts".into()]);
        outside.extend(usual.flat_map(|folder| markdown_in(&folder).unwrap_or_default()));
        for file in outside {
            if let Ok(bytes) = files::read(&file, Limit::RECORD) {
                erasure.add_draft(file, &bytes);
            }
        }

        let mut revocation =
            Revocation::new(site.vault(), erasure.pages.iter().cloned(), REASON.into());
        revocation.sources.clone_from(&erasure.sources);
        let mut decisions = Decisions::new(snapshot, &signer.key);
        decisions.revoke(&revocation)?;
        for Holder { path, sha256, .. } in &erasure.removed {
            decisions.remove(SeenFile { path: path.clone(), sha256: Some(*sha256) });
        }
        Ok((erasure, signer.request(self, &decisions)?))
    }
}

fn markdown_in(folder: &Utf8PathBuf) -> Result<Vec<Utf8PathBuf>> {
    let mut found = files::files_in(&files::resolve(folder)?)?;
    found.retain(|file| {
        file.file_name().is_some_and(|name| layout::is_markdown(name.trim_end_matches('~')))
    });
    Ok(found)
}
