//! The file that a reviewer's editor works on. It stays until its text is among the answers.
//!
//! Its name says which edit it is, and ends in the hash of the text that was handed out. So a file
//! that nobody has touched can be told from one that holds a person's work.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{PagePath, Sha256, hidden, text};
use ziggurat_review::PageFile;
use ziggurat_state::{StateError, TriageFolder};

use crate::{Error, Triage, answers::Answer};

const ENDING: &str = ".md";

/// A page that is out with the reviewer's editor.
#[derive(Debug)]
pub struct Edit {
    file: Utf8PathBuf,
    name: String,
    entry: usize,
    page: PagePath,
    /// False for a merge, which is worth showing even as it was handed out.
    needs_change: bool,
}

/// What came back from the editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edited {
    /// Whether the editor changed the file.
    pub was_touched: bool,
    /// Whether the card now shows another text.
    pub is_shown: bool,
}

impl Edit {
    /// The file to open in the editor.
    pub fn file(&self) -> &Utf8Path {
        &self.file
    }
}

impl Triage<'_> {
    /// Takes back an edited page and shows it.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a valid page. It is kept, and the same edit starts from it next time.
    pub fn finish_edit(&mut self, edit: Edit) -> Result<Edited, Error> {
        let bytes = self.folder.read(&edit.name).unwrap_or_default();
        let was_touched = !is_untouched(&edit.name, &bytes);
        // As in Git, emptying the file calls the edit off.
        let is_shown = !bytes.trim_ascii().is_empty() && (was_touched || !edit.needs_change);
        if is_shown {
            let text = text::markdown(&bytes).map_err(|it| Error::InvalidEdit(it.to_string()))?;
            let page = PageFile::parse(edit.page, text.into()).map_err(|error| match error {
                ziggurat_review::Error::InvalidPage(cause) => Error::InvalidEdit(cause),
                other => other.into(),
            })?;
            self.record(vec![Answer { is_typed: Some(true), ..self.edited(edit.entry, &page) }])?;
        }
        // An editor that did not wait may still be about to open an untouched file.
        if was_touched {
            self.folder.remove(&edit.name)?;
        }
        Ok(Edited { was_touched, is_shown })
    }

    /// The files with edits that never came back, as after a crash or a text that was no page.
    pub(crate) fn unfinished_edits(&self) -> Vec<Utf8PathBuf> {
        let names = self.folder.names(ENDING).unwrap_or_default();
        names
            .iter()
            .filter(|it| is_touched(self.folder, it))
            .map(|it| self.folder.path_of(it))
            .collect()
    }

    /// A file that is left from a crash or an invalid edit is handed out again as it is.
    pub(crate) fn hand_out(&self, page: &PageFile, needs_change: bool) -> Result<Edit, Error> {
        let entry = self.cursor();
        let start =
            Sha256::of(format!("{} {} {}", self.entries[entry].id, page.path(), page.body()));
        let prefix = format!("{:.40}-{start:.8}", page.path().stem());
        let mut left = self.folder.names(ENDING)?.into_iter();
        let name = match left.find(|it| it.starts_with(&prefix) && is_touched(self.folder, it)) {
            Some(name) => name,
            None => {
                // An editor may print the file, so nothing in it may act on a terminal.
                let text = hidden::reveal(page.text());
                let name = prefix + &ending_for(text.as_bytes());
                self.folder.write(&name, text.as_bytes())?;
                name
            }
        };
        let (file, page) = (self.folder.path_of(&name), page.path().clone());
        Ok(Edit { file, name, entry, page, needs_change })
    }
}

pub(crate) fn remove_untouched(folder: &TriageFolder) -> Result<(), StateError> {
    let names = folder.names(ENDING)?;
    names.iter().filter(|name| !is_touched(folder, name)).try_for_each(|name| folder.remove(name))
}

/// Moves the edits of another folder into this one, but for any whose name is taken.
pub(crate) fn take_over(folder: &TriageFolder, other: &TriageFolder) -> Result<(), StateError> {
    for name in other.names(ENDING)? {
        if let (None, Some(bytes)) = (folder.read(&name), other.read(&name)) {
            folder.write(&name, &bytes)?;
            other.remove(&name)?;
        }
    }
    Ok(())
}

fn is_touched(folder: &TriageFolder, name: &str) -> bool {
    folder.read(name).is_none_or(|bytes| !is_untouched(name, &bytes))
}

fn is_untouched(name: &str, bytes: &[u8]) -> bool {
    name.ends_with(&ending_for(bytes))
}

fn ending_for(bytes: &[u8]) -> String {
    format!("-{:.8}{ENDING}", Sha256::of(bytes))
}
