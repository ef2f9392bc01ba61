//! The files outside the vault that may hold a record's text.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::Limit;
use ziggurat_guard::Store;
use ziggurat_vault::{FileError, host, layout};

use crate::Eraser;

impl Eraser<'_> {
    /// Also looks at the texts that the guard keeps, and at drafts: those in `named` folders, in
    /// `~/drafts`, and wherever this machine wrote some.
    ///
    /// # Errors
    ///
    /// Fails if a named folder cannot be listed.
    pub fn look_outside(&mut self, named: &[Utf8PathBuf], guard: &Store) -> Result<(), FileError> {
        let site = self.survey.snapshot.site();
        let mut outside = site.triage_drafts();
        for folder in named {
            outside.extend(markdown_in(folder)?);
        }
        let usual = site.draft_folders().into_iter().chain(["~/drafts".into()]);
        outside.extend(usual.flat_map(|folder| markdown_in(&folder).unwrap_or_default()));
        let kept = guard.texts_folder();
        outside.extend(host::files_in(host::utf8(&kept)?).unwrap_or_default());
        // Removing a link would leave its text where it is, so those are left alone.
        for file in outside.into_iter().filter(|file| !file.is_symlink()) {
            if let Ok(bytes) = host::read(&file, Limit::PAGE) {
                self.consider(file, bytes);
            }
        }
        Ok(())
    }
}

fn markdown_in(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>, FileError> {
    let mut found = host::files_in(&host::resolve(folder)?)?;
    found.retain(|file| {
        file.file_name().is_some_and(|name| layout::is_markdown(name.trim_end_matches('~')))
    });
    Ok(found)
}
