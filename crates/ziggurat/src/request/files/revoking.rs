//! Which versions of which files a revocation names.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_gold::Trust;
use ziggurat_guard::{GuardedFile, Report, Status, Verdict};
use ziggurat_receipt::FilePath;

use super::{FileCandidate, PendingFiles, Signing, locate, named, not_loaded};
use crate::{Result, Vault, files, guard::FileView};

impl Vault {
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

impl PendingFiles<'_> {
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
}
