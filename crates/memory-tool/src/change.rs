//! What a conversation has done to a file, and what a reviewer is asked about it.

use ziggurat_canon::{InboxPath, PagePath, Sha256, text};
use ziggurat_gold::GoldText;
use ziggurat_mcp::intake::SubmittedNote;

use crate::name::Name;

const TITLE_CHARS: usize = 200;

/// What this conversation made of one file, and the one note that tells a reviewer.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Change {
    /// The signed page that it started from.
    pub(crate) base: Option<Base>,
    /// `None` for a page that was deleted.
    pub(crate) file: Option<File>,
    pub(crate) note: Option<InboxPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct File {
    pub(crate) name: Name,
    pub(crate) text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Base {
    pub(crate) path: PagePath,
    title: String,
    pub(crate) body_sha256: Sha256,
}

impl Change {
    pub(crate) fn of_page(text: &GoldText) -> Self {
        let (page, title) = (text.gold().page(), text.title().into());
        let base = Base { path: page.path().clone(), title, body_sha256: page.body_sha256() };
        let file = File { name: Name::of_page(page.path()), text: text.body().into() };
        Self { base: Some(base), file: Some(file), note: None }
    }

    pub(crate) fn is_of(&self, page: &PagePath) -> bool {
        self.base.as_ref().is_some_and(|base| base.path == *page)
    }

    pub(crate) fn is_named(&self, name: &Name) -> bool {
        self.file.as_ref().is_some_and(|file| file.name == *name)
    }

    /// What a reviewer is asked. Nothing if there is nothing to decide.
    pub(crate) fn to_note(&self) -> Option<SubmittedNote> {
        let file = self.file.as_ref().filter(|file| !file.text.trim().is_empty());
        let Some(base) = &self.base else { return Some(file?.to_note(&file?.name.as_words())) };
        let request = |text: &str| {
            let mut note =
                SubmittedNote::new("", format!("An agent asks that this page be {text}."));
            note.is_report = true;
            note
        };
        let mut note = match file {
            None => request("deleted"),
            Some(file) if Sha256::of(&file.text) != base.body_sha256 => file.to_note(&base.title),
            Some(File { name, .. }) if *name != Name::of_page(&base.path) => {
                request(&format!("renamed to {name}"))
            }
            Some(_) => return None,
        };
        (note.about, note.based_on) = (Some(base.path.clone()), Some(base.body_sha256));
        Some(note)
    }
}

impl File {
    /// A note with its text, under the heading that it starts with or else under `title`.
    fn to_note(&self, title: &str) -> SubmittedNote {
        let heading =
            self.text.trim_start().lines().next().and_then(|line| line.strip_prefix("# "));
        let title = heading.map(str::trim).filter(|it| !it.is_empty()).unwrap_or(title);
        SubmittedNote::new(text::first_chars(title, TITLE_CHARS), &self.text)
    }
}
