//! Requests to sign or revoke the files that agents obey.

mod revoking;

use std::{collections::BTreeSet, path::PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Sha256, hidden};
use ziggurat_guard::{FileStanding, FileVerdict, FileView, GuardedFile, Project, Report};
use ziggurat_loader::KnownDecisions;
use ziggurat_receipt::FilePath;
use ziggurat_vault::host;

use crate::{
    Decisions, RequestError, Requester, Signatory, Signing, SigningRequest,
    signatory::require_history,
};

/// Files to show to a reviewer before a receipt is prepared for them.
#[derive(Debug)]
pub struct PendingFiles {
    /// What the receipt will decide on. Remove any that the reviewer declines.
    pub candidates: Vec<FileCandidate>,
    /// The unsigned files that cannot be signed as they are.
    pub passed_over: Vec<RequestError>,
    known: KnownDecisions,
    signatory: Signatory,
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
    pub status: FileStanding,
    /// What to show.
    pub view: FileView,
}

impl Requester {
    /// Gathers the unsigned files that a client started in each folder would load. A path that is
    /// a file stands for that file alone, and is the only way to sign a revoked text again.
    ///
    /// # Errors
    ///
    /// Fails if the vault has no history, no key fits, or a path leads to no such file.
    pub fn files(
        &self,
        signing: &Signing,
        paths: &[Utf8PathBuf],
        allow_hidden: bool,
    ) -> Result<PendingFiles, RequestError> {
        let (snapshot, now) = (self.loader()?.snapshot()?, self.clock.now());
        let (ledger, mut seen) = (snapshot.ledger(), BTreeSet::new());
        let mut pending = PendingFiles::new(self, signing, (&snapshot).into(), None)?;
        let reviewer = pending.signatory.key.reviewer_id.clone();
        // Such a file waits only for someone else's signature.
        let is_signed_by_reviewer = |(path, hash): (&FilePath, _)| {
            ledger.file(path).signers(hash, now).iter().any(|it| *it.reviewer_id == *reviewer)
        };
        for path in paths {
            let found = if path.is_dir() {
                Project::of_this_user(path.as_ref())?.all_files(None)
            } else {
                named(path)?
            };
            for verdict in Report::new(found, ledger, now).unsigned() {
                let Some(file) = &verdict.file else { continue };
                let is_new = seen.insert((verdict.path.clone(), file.version().map(|it| it.1)));
                match objection(verdict, file, path.is_dir(), allow_hidden) {
                    _ if !is_new || file.version().is_some_and(is_signed_by_reviewer) => {}
                    Some(error) => pending.passed_over.push(error),
                    None => {
                        self.guard.keep_texts([file]);
                        pending.add(file, verdict.status, self.guard.view(file, ledger, now));
                    }
                }
            }
        }
        Ok(pending)
    }
}

impl PendingFiles {
    fn new(
        requester: &Requester,
        signing: &Signing,
        known: KnownDecisions,
        reason: Option<String>,
    ) -> Result<Self, RequestError> {
        require_history(known.policy())?;
        let signatory = requester.signatory(signing, known.policy())?;
        Ok(Self { candidates: Vec::new(), passed_over: Vec::new(), known, signatory, reason })
    }

    fn add(&mut self, file: &GuardedFile, status: FileStanding, view: FileView) {
        let candidate = |(path, sha256): (&FilePath, _)| FileCandidate {
            path: path.clone(),
            sha256,
            status,
            view,
        };
        self.candidates.extend(file.version().map(candidate));
    }

    /// Saves the receipt.
    ///
    /// # Errors
    ///
    /// Fails with `request.nothing` if no candidate is left, or if the state folder cannot be
    /// written.
    pub fn save(&self) -> Result<SigningRequest, RequestError> {
        if self.candidates.is_empty() {
            return Err(self.passed_over.first().cloned().unwrap_or(RequestError::NoFiles));
        }
        let (files, mut decisions) =
            (self.candidates.iter().map(|it| (it.path.clone(), it.sha256)), Decisions::default());
        match &self.reason {
            Some(reason) => decisions.revoked_files.extend(files.map(|it| (it, reason.clone()))),
            None => decisions.admitted_files.extend(files),
        }
        self.signatory.request(&decisions, &self.known)
    }
}

fn objection(
    verdict: &FileVerdict,
    file: &GuardedFile,
    in_folder: bool,
    allow_hidden: bool,
) -> Option<RequestError> {
    let path = &verdict.path;
    let text = file.text().unwrap_or_default();
    if let Some(problem) = &verdict.detail {
        Some(RequestError::UnreadableFile(path.clone(), problem.clone()))
    } else if verdict.status == FileStanding::Revoked && in_folder {
        Some(RequestError::RevokedFile(path.clone()))
    } else if !allow_hidden && hidden::find(text.trim_start_matches('\u{feff}')).next().is_some() {
        Some(RequestError::HiddenInFile(path.clone()))
    } else {
        None
    }
}

/// The files at or below a path, of those that a client loads.
fn named(typed: &Utf8Path) -> Result<Vec<GuardedFile>, RequestError> {
    let (project, absolute) = locate(typed)?;
    Some(project.files_at(&absolute))
        .filter(|it| !it.is_empty())
        .ok_or_else(|| RequestError::NotLoaded(typed.into()))
}

/// The project that a path belongs to, and the path in full. Its last part may be a link.
fn locate(typed: &Utf8Path) -> Result<(Project, PathBuf), RequestError> {
    let absolute = match typed.parent().zip(typed.file_name()).filter(|_| !typed.is_dir()) {
        Some((folder, name)) if folder != "" => host::resolve(folder)?.join(name),
        Some((_, name)) => host::resolve(".")?.join(name),
        None => host::resolve(typed)?,
    };
    Ok((Project::of_this_user(".".as_ref())?.of_file(absolute.as_ref()), absolute.into()))
}
