//! Pages that are not in the vault yet, and what moving one in would replace.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Finding, Limit, PagePath, Sha256, text};
use ziggurat_gold::PageText;
use ziggurat_inspect::diff;
use ziggurat_vault::layout;

use crate::{
    Candidate, Examiner, RequestError, Standing,
    candidate::first_hidden,
    changes::{Move, NewFile, SeenFile},
};

/// A page file outside the vault. It would go into `knowledge/` under its own name.
#[derive(Clone, Debug)]
pub struct IncomingPage {
    file: SeenFile,
    bytes: Arc<[u8]>,
    text: PageText,
    /// The whole file, with the keys and comments that no signature covers.
    whole: String,
}

/// Why a draft is signed only when the reviewer names it, and not as one of a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Objection {
    #[error("a page of that name was revoked")]
    Revoked,
    #[error("a page of that name was deleted")]
    Deleted,
    #[error("its page has a newer signed version")]
    Outdated,
    #[error("it would replace text that nobody has signed")]
    UnsignedText,
    #[error("its note or proposal was turned down")]
    TurnedDown,
}

impl IncomingPage {
    /// Parses the bytes of the file at `file`, an absolute path with no link in it.
    ///
    /// # Errors
    ///
    /// Fails if the file's name is no page's name, or its bytes are no page.
    pub fn parse(file: &Utf8Path, bytes: &[u8]) -> Result<Self, RequestError> {
        let invalid =
            |code, cause: String| RequestError::Unreadable(Finding::new(file, code, cause));
        let path = format!("{}/{}", layout::KNOWLEDGE, file.file_name().unwrap_or_default());
        let path: PagePath =
            path.parse().map_err(|rule| invalid("page.path-invalid", format!("{rule}")))?;
        let parsed =
            PageText::parse(path, bytes).and_then(|page| Ok((page, text::markdown(bytes)?)));
        let (text, whole) =
            parsed.map_err(|error| invalid("page.schema-invalid", error.to_string()))?;
        Ok(Self {
            file: SeenFile::holding(file, bytes),
            bytes: bytes.into(),
            text,
            whole: whole.into(),
        })
    }

    pub(crate) fn seen(&self) -> &SeenFile {
        &self.file
    }

    /// The file.
    pub fn file(&self) -> &Utf8PathBuf {
        &self.file.path
    }

    /// The page that it would become.
    pub fn text(&self) -> &PageText {
        &self.text
    }
}

impl Examiner<'_, '_> {
    /// Like [`examine`](Self::examine), and works out what moving the draft in would replace.
    ///
    /// # Errors
    ///
    /// As for `examine`, or if the file in the draft's way cannot be read as text.
    pub fn examine_draft(
        &mut self,
        draft: IncomingPage,
        allow_hidden: bool,
    ) -> Result<Candidate, RequestError> {
        if let Some(character) = first_hidden(&draft.text).filter(|_| !allow_hidden) {
            return Err(RequestError::HiddenInDraft { file: draft.file.path, character });
        }
        let mut candidate = self.examine(draft.text, allow_hidden)?;
        let (path, vault) = (candidate.path().clone(), self.snapshot.site().vault());
        if draft.file.path == vault.path().join(path.as_str()) {
            return Ok(candidate);
        }
        let in_the_way = match vault.read(&path, Limit::PAGE) {
            Err(error) if error.is_missing() => None,
            read => Some(read?.bytes),
        };
        candidate.objection = match (candidate.standing, &in_the_way) {
            (Standing::Revoked, _) => Some(Objection::Revoked),
            (Standing::New | Standing::CoSignature, None) => None,
            (_, None) => Some(Objection::Deleted),
            (Standing::Restored, _) => Some(Objection::Outdated),
            _ => None,
        };
        if let Some(bytes) = &in_the_way {
            self.show_replaced(&mut candidate, bytes, &draft.whole)?;
        }
        let replaces = in_the_way.map(Sha256::of);
        let file = NewFile { to: (*path).clone(), bytes: draft.bytes, replaces };
        candidate.moved = Some(Move { from: draft.file, file });
        self.plan(&mut candidate)?;
        Ok(candidate)
    }

    /// Makes sure that the reviewer sees each line that the draft would remove.
    fn show_replaced(
        &mut self,
        candidate: &mut Candidate,
        old: &[u8],
        new: &str,
    ) -> Result<(), RequestError> {
        let path = candidate.path().clone();
        let whole = text::markdown(old).map_err(|error| {
            let cause = format!("a draft would replace this file, which cannot be shown: {error}");
            RequestError::Unreadable(Finding::new(&path, "page.not-text", cause))
        })?;
        // The diff against the last verified text may already show it all.
        if whole == new || self.texts.get(&path) == Some(&whole) {
            return Ok(());
        }
        candidate.replaced = Some(diff(&whole, new));
        if PageText::parse(path, old).is_ok_and(|old| self.is_signed(&old)) {
            return Ok(());
        }
        if candidate.standing == Standing::New {
            candidate.standing = Standing::Changed;
        }
        candidate.objection = candidate.objection.or(Some(Objection::UnsignedText));
        let warning =
            "It replaces a file with text that nobody has signed. That text will be lost.";
        candidate.warnings.push(warning.into());
        Ok(())
    }

    fn is_signed(&self, text: &PageText) -> bool {
        self.snapshot.admit(text.page(), self.now).map_or_else(
            |out| !self.snapshot.signers(&out.page, &out.lineage, self.now).is_empty(),
            |_| true,
        )
    }
}
