//! Requests to sign or revoke the files that agents obey.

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

    /// Gathers the files at or below each path, with the text that they have now. A path that no
    /// longer exists stands for every signed version of that name.
    ///
    /// # Errors
    ///
    /// As for [`request_files`](Self::request_files).
    pub fn request_file_revocation(
        &self,
        signing: &Signing,
        paths: &[Utf8PathBuf],
        reason: &str,
    ) -> Result<PendingFiles<'_>> {
        let (trust, _) = Trust::load_despite_errors(&self.site()?)?;
        let mut pending = PendingFiles::new(self, signing, trust.clone(), Some(reason.into()))?;
        for path in paths {
            if !files::resolve(path)?.exists() {
                pending.add_signed_versions(path)?;
                continue;
            }
            for Verdict { file, status, .. } in
                Report::new(named(path)?, trust.ledger(), self.now()).files
            {
                if file.as_ref().is_some_and(|it| pending.add_as_signed(it)) {
                    continue;
                }
                let mut view = FileView::default();
                if status == Status::Changed {
                    view.warnings
                        .push("This text is not signed. The versions that are stay signed.".into());
                }
                file.iter().for_each(|file| pending.add(file, status, view.clone()));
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

    /// Outside a repository, a file's name depends on the folder that it was signed from. If
    /// this text is signed only under other names, adds those and returns true.
    fn add_as_signed(&mut self, file: &GuardedFile) -> bool {
        let Some((own, sha256)) = file.version() else { return false };
        let parts: Vec<_> = file.location().iter().map(|part| part.to_string_lossy()).collect();
        let is_in_repository = file.location().ancestors().any(|it| it.join(".git").exists());
        let names = (1..parts.len()).filter_map(|first| parts[first..].join("/").parse().ok());
        let is_signed =
            |path: &FilePath| self.trust.ledger().file_versions(path).any(|it| it == sha256);
        if is_signed(own) {
            return false;
        }
        let signed: Vec<_> = names.filter(|path| !is_in_repository && is_signed(path)).collect();
        let (status, view) = (Status::Signed, FileView::default);
        self.candidates.extend(signed.iter().map(|path| FileCandidate {
            path: path.clone(),
            sha256,
            status,
            view: view(),
        }));
        !signed.is_empty()
    }

    fn add_signed_versions(&mut self, typed: &Utf8Path) -> Result<()> {
        let (project, absolute) = locate(typed)?;
        let name = project.name_of(&absolute).to_string_lossy().replace('\\', "/");
        let path: FilePath = name.parse().map_err(|_| not_loaded(typed))?;
        let mut versions = self.trust.ledger().file_versions(&path).peekable();
        versions.peek().ok_or_else(|| not_loaded(typed))?;
        let (status, view) = (Status::Signed, FileView::default);
        self.candidates.extend(versions.map(|sha256| FileCandidate {
            path: path.clone(),
            sha256,
            status,
            view: view(),
        }));
        Ok(())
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
