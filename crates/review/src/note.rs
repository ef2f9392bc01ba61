//! A record, read as the page that it would become.

use serde::Deserialize;
use ziggurat_bronze::{ImportHeader, Record};
use ziggurat_canon::{Cues, Limit, PagePath, Sha256, Timestamp, frontmatter, text};
use ziggurat_guard::Submission;
use ziggurat_inspect::masked;
use ziggurat_vault::VaultReader;

use crate::{Error, note_text::NoteText};

const FIRST_LINE_CHARS: usize = 120;
const MAX_AUTHOR_CHARS: usize = 100;
/// A project is named by a whole address, and a name that was cut would match nothing.
const MAX_PROJECT_CHARS: usize = 1024;
/// Enough text to hold any secret that starts in the first line.
const MASKED_CHARS: usize = 4096;

/// What a record would give to a page. Every text in it is untrusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Note {
    /// The page's title.
    pub title: String,
    /// The page's body. If the record is too long to be a page, this is only its start.
    pub body: String,
    /// What the note says about itself.
    pub claims: Claims,
    /// The projects that it was written in or imported for. With none, it is for all.
    pub projects: Vec<String>,
    text_start: usize,
}

/// What an agent's note says about itself. Nothing proves any of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claims {
    /// What it is called.
    pub title: Option<String>,
    /// Who wrote it.
    pub author: Option<String>,
    /// The client that it was written in.
    pub client: Option<String>,
    /// The commit that its project was at.
    pub commit: Option<String>,
    /// The note or proposal of which it is a redacted copy.
    pub redacted_from: Option<Sha256>,
    /// The page that it corrects or adds to.
    pub about: Option<PagePath>,
    /// The hash of that page's body, if the note was made by editing it.
    pub based_on: Option<Sha256>,
    /// The project that it was written in.
    pub project: Option<String>,
    /// When it was written.
    pub submitted_at: Option<Timestamp>,
    /// What should bring its page up. Anyone could have written the quotes, so they prove nothing.
    pub cues: Cues,
}

#[derive(Default, Deserialize)]
struct Written {
    title: Option<String>,
    unverified_author: Option<String>,
    client: Option<String>,
    commit: Option<String>,
    redacted_from: Option<String>,
    about: Option<String>,
    based_on: Option<String>,
    project: Option<String>,
    submitted_at: Option<String>,
}

impl Note {
    /// Reads and verifies the record.
    ///
    /// # Errors
    ///
    /// Fails if the file is gone, damaged, or no longer holds this record's body.
    pub fn read(record: &Record, vault: &VaultReader) -> Result<Self, Error> {
        Ok(Self::of(record, &read_body(record, vault)?))
    }

    pub(crate) fn of(record: &Record, body: &str) -> Self {
        let text = NoteText::of(record, page_sized(body));
        let claims = if record.is_agent_note() { Claims::of(body) } else { Claims::default() };
        let mut projects = match record.import() {
            Some(_) => ImportHeader::projects_in(body),
            None => claims.project.iter().cloned().collect(),
        };
        projects.retain(|name| !name.trim().is_empty());
        Self { title: text.title, body: text.body, claims, projects, text_start: text.text_start }
    }

    /// The note's own text, without the title and properties above it.
    pub(crate) fn own_text(&self) -> &str {
        self.body.get(self.text_start..).unwrap_or_default()
    }

    /// The first line of the note's own text, with any secret masked.
    pub(crate) fn first_line(&self) -> String {
        let start = masked(text::first_chars(self.own_text(), MASKED_CHARS));
        let line = start.lines().map(str::trim).find(|line| !line.is_empty());
        text::first_chars(line.unwrap_or_default(), FIRST_LINE_CHARS).into()
    }
}

impl Claims {
    /// Reads the header of an agent's note.
    pub fn of(body: &str) -> Self {
        let written = frontmatter::split(body).and_then(|split| split.fields::<Written>());
        let Written {
            title,
            unverified_author,
            client,
            commit,
            redacted_from,
            about,
            based_on,
            project,
            submitted_at,
        } = written.unwrap_or_default();
        let cut = |claim: String, chars| {
            Some(text::first_chars(claim.trim(), chars).to_owned())
                .filter(|claim| !claim.is_empty())
        };
        Self {
            title,
            client: client.and_then(|name| cut(name, MAX_AUTHOR_CHARS)),
            commit: commit.and_then(|hash| cut(hash, MAX_AUTHOR_CHARS)),
            redacted_from: redacted_from.and_then(|hash| hash.parse().ok()),
            author: unverified_author.and_then(|name| cut(name, MAX_AUTHOR_CHARS)),
            about: about.and_then(|path| path.trim().parse().ok()),
            based_on: based_on.and_then(|hash| hash.parse().ok()),
            project: project.and_then(|name| cut(name, MAX_PROJECT_CHARS)),
            submitted_at: submitted_at.and_then(|time| time.parse().ok()),
            cues: cues_of(body).unwrap_or_default(),
        }
    }
}

/// Read apart from the other claims, so that broken cues lose nothing else.
fn cues_of(body: &str) -> Option<Cues> {
    let cues: Cues = frontmatter::split(body).ok()?.fields().ok()?;
    cues.require_valid().ok().map(|()| cues)
}

/// The record's body, if the file still holds the one that was surveyed.
pub(crate) fn read_body(record: &Record, vault: &VaultReader) -> Result<String, Error> {
    match ziggurat_bronze::read(vault, record.path())? {
        (found, body) if found.sha256() == record.sha256() => Ok(body),
        _ => Err(Error::Changed(record.path().to_string())),
    }
}

/// As much of a text as a page can hold.
pub(crate) fn page_sized(text: &str) -> &str {
    &text[..text.floor_char_boundary(Limit::PAGE.bytes() as usize)]
}

/// A hash that is the same for texts that differ only in white space.
pub(crate) fn fingerprint(text: &str) -> Sha256 {
    Sha256::of(text.split_whitespace().flat_map(|word| [word, " "]).collect::<String>())
}

/// The instruction file that a record holds, if it holds one. Only a likely record is read.
pub(crate) fn submission(record: &Record, vault: &VaultReader) -> Option<Submission> {
    let is_likely = record.source_id().starts_with("instruction-file-") && !record.is_agent_note();
    Submission::parse(&is_likely.then(|| read_body(record, vault).ok())??)
}
