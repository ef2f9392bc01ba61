//! Which versions of which files a revocation names.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_checkout::Checkout;
use ziggurat_guard::{FileStanding, FileVerdict, FileView, GuardedFile, Report};
use ziggurat_receipt::FilePath;
use ziggurat_vault::host;

use super::{FileCandidate, PendingFiles, locate, named};
use crate::{RequestError, Requester, Signing};

impl Requester {
    /// Gathers the files at or below each path, with the text that they have now. A path that no
    /// longer exists stands for every signed version of that name.
    ///
    /// # Errors
    ///
    /// As for [`files`](Self::files).
    pub fn file_revocation(
        &self,
        signing: &Signing,
        paths: &[Utf8PathBuf],
        reason: &str,
    ) -> Result<PendingFiles, RequestError> {
        let (known, now) = (self.loader()?.known_decisions()?, self.clock.now());
        let mut pending = PendingFiles::new(self, signing, known.clone(), Some(reason.into()))?;
        for path in paths {
            if !host::resolve(path)?.exists() {
                pending.add_signed_versions(path)?;
                continue;
            }
            for FileVerdict { file, status, .. } in
                Report::by(named(path)?, &|path, text| known.file_status(path, text, now)).files
            {
                if file.as_ref().is_some_and(|it| pending.add_as_signed(it)) {
                    continue;
                }
                let mut view = FileView::default();
                if status == FileStanding::Changed {
                    view.warnings
                        .push("This text is not signed. The versions that are stay signed.".into());
                }
                file.iter().for_each(|file| pending.add(file, status, view.clone()));
            }
        }
        Ok(pending)
    }
}

impl PendingFiles {
    /// Outside a repository, a file's name depends on the folder that it was signed from. If
    /// this text is signed only under other names, adds those and returns true.
    fn add_as_signed(&mut self, file: &GuardedFile) -> bool {
        let Some((own, sha256)) = file.version() else { return false };
        let parts: Vec<_> = file.location().iter().map(|part| part.to_string_lossy()).collect();
        let is_in_repository = Checkout::around(file.location()).is_some();
        let names = (1..parts.len()).filter_map(|first| parts[first..].join("/").parse().ok());
        let is_signed = |path: &FilePath| self.known.file_versions(path).contains(&sha256);
        if is_signed(own) {
            return false;
        }
        let signed: Vec<_> = names.filter(|path| !is_in_repository && is_signed(path)).collect();
        let (status, view) = (FileStanding::Signed, FileView::default);
        self.candidates.extend(signed.iter().map(|path| FileCandidate {
            path: path.clone(),
            sha256,
            status,
            view: view(),
        }));
        !signed.is_empty()
    }

    fn add_signed_versions(&mut self, typed: &Utf8Path) -> Result<(), RequestError> {
        let ((project, absolute), not_loaded) =
            (locate(typed)?, || RequestError::NotLoaded(typed.into()));
        let name = project.name_of(&absolute).to_string_lossy().replace('\\', "/");
        let path: FilePath = name.parse().map_err(|_| not_loaded())?;
        let mut versions = self.known.file_versions(&path).into_iter().peekable();
        versions.peek().ok_or_else(not_loaded)?;
        let (status, view) = (FileStanding::Signed, FileView::default);
        self.candidates.extend(versions.map(|sha256| FileCandidate {
            path: path.clone(),
            sha256,
            status,
            view: view(),
        }));
        Ok(())
    }
}
