//! Requests to sign or revoke the files that agents obey.

mod revoking;

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Setting, Sha256, Step, hidden};
use ziggurat_gold::Trust;
use ziggurat_guard::{GuardedFile, Project, Report, Status, Verdict};
use ziggurat_receipt::FilePath;
use ziggurat_request::{Decisions, Request, RequestError};

use super::{Signer, Signing};
use crate::{
    Error, Result, Vault, files,
    guard::{FileView, open_project},
};

/// Files to show to a reviewer before a receipt is prepared for them.
#[derive(Debug)]
pub struct PendingFiles<'v> {
    /// What the receipt will decide on. Remove any that the reviewer declines.
    pub candidates: Vec<FileCandidate>,
    /// The unsigned files that cannot be signed as they are.
    pub passed_over: Vec<Error>,
    vault: &'v Vault,
    trust: Arc<Trust>,
    signer: Signer,
    /// Set if this is a revocation.
    reason: Option<String>,
}

/// One version of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileCandidate {
    /// Its path within the project, or from `~/`.
    pub path: FilePath,
    /// The hash of its text.
    pub sha256: Sha256,
    /// How it stands now.
    pub status: Status,
    /// What to show.
    pub view: FileView,
}

impl Vault {
    /// Gathers the unsigned files that a client started in each folder would load. A path that is
    /// a file stands for that file alone, and is the only way to sign a revoked text again.
    ///
    /// # Errors
    ///
    /// Fails if the vault has no history, no key fits, or a path leads to no such file.
    pub fn request_files(
        &self,
        signing: &Signing,
        paths: &[Utf8PathBuf],
        allow_hidden: bool,
    ) -> Result<PendingFiles<'_>> {
        let mut pending = PendingFiles::new(self, signing, self.snapshot()?.trust().clone(), None)?;
        let (trust, mut seen) = (pending.trust.clone(), BTreeSet::new());
        for path in paths {
            let found = if path.is_dir() {
                open_project(path.as_ref())?.all_files(None)
            } else {
                named(path)?
            };
            for verdict in Report::new(found, trust.ledger(), self.now()).unsigned() {
                let Some(file) = &verdict.file else { continue };
                let is_new = seen.insert((verdict.path.clone(), file.version().map(|it| it.1)));
                match objection(verdict, file, path.is_dir(), allow_hidden) {
                    _ if !is_new || pending.is_signed_by_this_reviewer(file) => {}
                    Some(error) => pending.passed_over.push(error),
                    None => {
                        self.guard_store().keep_texts([file]);
                        pending.add(file, verdict.status, self.view_of(trust.ledger(), file));
                    }
                }
            }
        }
        Ok(pending)
    }
}

impl<'v> PendingFiles<'v> {
    fn new(
        vault: &'v Vault,
        signing: &Signing,
        trust: Arc<Trust>,
        reason: Option<String>,
    ) -> Result<Self> {
        let policy = trust.ledger().policy();
        if !policy.has_history() {
            return Err(RequestError::NeedsHistory.into());
        }
        let signer = Signer::choose(vault, signing, policy)?;
        Ok(Self { candidates: Vec::new(), passed_over: Vec::new(), vault, trust, signer, reason })
    }

    fn add(&mut self, file: &GuardedFile, status: Status, view: FileView) {
        let candidate = |(path, sha256): (&FilePath, _)| FileCandidate {
            path: path.clone(),
            sha256,
            status,
            view,
        };
        self.candidates.extend(file.version().map(candidate));
    }

    /// Such a file waits only for someone else's signature.
    fn is_signed_by_this_reviewer(&self, file: &GuardedFile) -> bool {
        let signers = |(path, hash)| self.trust.ledger().file_signers(path, hash, self.vault.now());
        let mut signers = file.version().into_iter().flat_map(signers);
        signers.any(|signer| *signer.reviewer_id == *self.signer.key.reviewer_id)
    }

    /// What to tell the reviewer in case their tool cannot find the key.
    pub fn key_advice(&self) -> Option<&str> {
        self.signer.advice.as_deref()
    }

    /// Saves the receipt.
    ///
    /// # Errors
    ///
    /// Fails with `request.nothing` if no candidate is left, or if the state folder cannot be
    /// written.
    pub fn save(&self) -> Result<Request> {
        if self.candidates.is_empty() {
            let hint = "every file is signed by you, was declined, or was passed over";
            let nothing = || Error::new("request.nothing", "there is no file to decide on", hint);
            return Err(self.passed_over.first().cloned().unwrap_or_else(nothing));
        }
        let mut decisions = Decisions::under(&self.vault.site()?, &self.trust, &self.signer.key);
        for FileCandidate { path, sha256, .. } in &self.candidates {
            match &self.reason {
                Some(reason) => decisions.revoke_file(path.clone(), *sha256, reason)?,
                None => decisions.admit_file(path.clone(), *sha256)?,
            }
        }
        self.signer.request(self.vault, &decisions)
    }
}

fn objection(
    verdict: &Verdict,
    file: &GuardedFile,
    in_folder: bool,
    allow_hidden: bool,
) -> Option<Error> {
    let path = &verdict.path;
    let text = file.text().unwrap_or_default();
    if let Some(problem) = &verdict.detail {
        Some(Error::new("guard.unreadable", format!("{path}: {problem}"), "fix it, and ask again"))
    } else if verdict.status == Status::Revoked && in_folder {
        let hint = "to sign it again all the same, name the file itself";
        Some(Error::new("guard.revoked", format!("{path}: this text was revoked"), hint))
    } else if !allow_hidden && hidden::find(text.trim_start_matches('\u{feff}')).next().is_some() {
        let message = format!("{path} has invisible characters");
        let error = Error::new("request.hidden", message, "remove them, or accept them");
        Some(error.with_step(Step::Retry(Setting::AllowHidden)))
    } else {
        None
    }
}

/// The files at or below a path, of those that a client loads.
fn named(typed: &Utf8Path) -> Result<Vec<GuardedFile>> {
    let (project, absolute) = locate(typed)?;
    Some(project.files_at(&absolute)).filter(|it| !it.is_empty()).ok_or_else(|| not_loaded(typed))
}

/// The project that a path belongs to, and the path in full. Its last part may be a link.
fn locate(typed: &Utf8Path) -> Result<(Project, PathBuf)> {
    let absolute = match typed.parent().zip(typed.file_name()).filter(|_| !typed.is_dir()) {
        Some((folder, name)) if folder != "" => files::resolve(folder)?.join(name),
        Some((_, name)) => files::resolve(".")?.join(name),
        None => files::resolve(typed)?,
    };
    Ok((open_project(".".as_ref())?.of_file(absolute.as_ref()), absolute.into()))
}

fn not_loaded(typed: &Utf8Path) -> Error {
    let message = format!("{typed} is neither a file that a client loads nor one that was signed");
    let folder = ".".into();
    Error::new("guard.not-loaded", message, "list the files")
        .with_step(Step::CompareFiles { folder })
}
