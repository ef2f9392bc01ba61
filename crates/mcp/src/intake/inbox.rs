//! Puts notes into the inbox.

use camino::{Utf8Path, Utf8PathBuf};
use uuid::Uuid;
use ziggurat_canon::{Amendment, Cues, InboxPath, Limit, PagePath, Timestamp, slug, yaml::quote};
use ziggurat_checkout::{project_checkout, project_of, read_cues};
use ziggurat_vault::{Cause, FileError, InboxWriter, VaultReader, layout};

use super::note::{SubmittedNote, TEXT_LIMIT, require_no_secret};
use crate::tool::ToolRefusal;

const MAX_WAITING_NOTES: usize = 1_000;

/// The project in which an intake's notes are written.
#[derive(Clone, Debug, Default)]
pub enum NoteProject {
    /// None is known, so a note is for the project that it names, or else for all.
    #[default]
    Unknown,
    /// A guess, such as the name of a folder outside any checkout. A note may name another.
    Guessed(String),
    /// Each note is for this project, whatever it says. Only a reviewer can change that.
    Certain(String),
}

/// Adds agents' notes to the inbox.
#[derive(Debug)]
pub struct Intake {
    /// Used only to look at the notes that wait, and to see that a page exists.
    vault: VaultReader,
    inbox: InboxWriter,
    label: String,
    /// The person that the notes are from. `label` then names their client.
    person: Option<String>,
    /// The folder that the notes are written in.
    folder: Option<Utf8PathBuf>,
    refuses_secrets: bool,
    origin: NoteProject,
}

impl NoteProject {
    /// The project that is `named`, or else that of the folder which the agent works in.
    pub fn of(named: Option<&str>, folder: &Utf8Path) -> Self {
        match (named, project_of(folder)) {
            (Some(named), _) => Self::Certain(named.into()),
            (_, Some(found)) if project_checkout(folder).is_some() => Self::Certain(found),
            (_, found) => found.map_or(Self::Unknown, Self::Guessed),
        }
    }
}

impl Intake {
    /// An intake whose notes name `label` as their unverified author.
    pub fn new(vault: VaultReader, inbox: InboxWriter, label: impl Into<String>) -> Self {
        Self {
            vault,
            inbox,
            label: label.into(),
            person: None,
            folder: None,
            refuses_secrets: false,
            origin: NoteProject::Unknown,
        }
    }

    /// The same intake, refusing a note that seems to hold a key or a token, so that the secret
    /// never reaches the vault's history. The search for secrets can miss some.
    pub fn refusing_secrets(self) -> Self {
        Self { refuses_secrets: true, ..self }
    }

    /// The same intake, for an agent that works in this project.
    pub fn with_origin(self, origin: NoteProject) -> Self {
        Self { origin, ..self }
    }

    /// The same intake, whose notes name this person as their author, and the label as their client.
    pub fn for_person(self, person: Option<String>) -> Self {
        Self { person, ..self }
    }

    /// The same intake, whose notes name the commit that this folder's project is at.
    pub fn in_folder(self, folder: &Utf8Path) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Who wrote a note, and with what, as lines of its header.
    fn author_lines(&self) -> String {
        let commit =
            self.folder.as_deref().and_then(project_checkout).and_then(|it| it.head_commit());
        let claims = [
            ("unverified_author", self.person.as_ref().or(Some(&self.label))),
            ("client", self.person.as_ref().and(Some(&self.label))),
            ("commit", commit.as_ref()),
        ];
        claims
            .iter()
            .filter_map(|(key, value)| Some(format!("{key}: {}\n", quote((*value)?))))
            .collect()
    }

    /// Adds a note with only a title and a text, and returns its file.
    ///
    /// # Errors
    ///
    /// As for `add`.
    pub fn submit(
        &self,
        title: &str,
        text: &str,
        now: Timestamp,
    ) -> Result<InboxPath, ToolRefusal> {
        self.add(&SubmittedNote::new(title, text), now)
    }

    /// Creates one file in `inbox/agent/`, and returns it.
    ///
    /// # Errors
    ///
    /// Refuses a note that is empty, too large or holds a secret, or if the inbox is full.
    pub fn add(&self, note: &SubmittedNote, now: Timestamp) -> Result<InboxPath, ToolRefusal> {
        match &note.about {
            Some(page) if note.is_report => return self.report_wrong(page, &note.text, now),
            None if note.is_report => {
                return Err(ToolRefusal::arguments("a report names its page in `about`"));
            }
            Some(page) if note.is_only_cues() => return self.suggest_cues(page, &note.when, now),
            Some(_) if note.text.trim().is_empty() => {
                let message = "with no text, a note can only add phrases in `when` to a page";
                return Err(ToolRefusal::new(
                    "arguments.invalid",
                    message,
                    "give the page's whole new text too",
                ));
            }
            _ => note.require_valid()?,
        }
        if self.refuses_secrets {
            note.require_no_secret()?;
        }
        let cues = read_cues(self.folder.as_deref(), &note.when, &note.files, &note.code)?;
        let project = match &self.origin {
            NoteProject::Unknown => note.project.as_ref(),
            NoteProject::Guessed(guess) => note.project.as_ref().or(Some(guess)),
            NoteProject::Certain(project) => Some(project),
        };
        let note = SubmittedNote { project: project.cloned(), ..note.clone() };
        self.create(&slug(&note.title), &note.to_markdown(&self.author_lines(), &cues, now))
    }

    /// Whether a note that [`add`](Self::add) made is still in the inbox.
    pub fn holds(&self, file: &InboxPath) -> bool {
        self.vault.reopen().is_ok_and(|vault| vault.modified(file.as_str()).is_some())
    }

    /// Removes a note that [`add`](Self::add) made, unless a reviewer has captured it since.
    ///
    /// # Errors
    ///
    /// Fails if its file is there, and cannot be removed.
    pub fn take_back(&self, file: &InboxPath) -> Result<(), ToolRefusal> {
        match self.vault.reopen()?.read(file, Limit::EVIDENCE) {
            Err(error) if error.cause == Cause::Missing => Ok(()),
            read => Ok(self.inbox.clear(file, &read?.bytes)?),
        }
    }

    fn suggest_cues(
        &self,
        page: &PagePath,
        when: &[String],
        now: Timestamp,
    ) -> Result<InboxPath, ToolRefusal> {
        let Cues { when, .. } = read_cues(None, when, &[], &[])?;
        if when.is_empty() {
            return Err(ToolRefusal::arguments(
                "give the page's whole new `text`, or phrases in `when`",
            ));
        }
        self.amend(page, ("when", &when.join("\n")), &Amendment::Cues(when), now)
    }

    fn report_wrong(
        &self,
        page: &PagePath,
        reason: &str,
        now: Timestamp,
    ) -> Result<InboxPath, ToolRefusal> {
        if reason.trim().is_empty() || !TEXT_LIMIT.allows(reason.len()) {
            return Err(ToolRefusal::arguments(format!(
                "`text` must say what is wrong, within {TEXT_LIMIT}"
            )));
        }
        self.amend(page, ("text", reason), &Amendment::Wrong(reason.into()), now)
    }

    fn amend(
        &self,
        page: &PagePath,
        (field, text): (&str, &str),
        amendment: &Amendment,
        now: Timestamp,
    ) -> Result<InboxPath, ToolRefusal> {
        if self.refuses_secrets {
            require_no_secret(field, text)?;
        }
        // Triage would never show it, while its author took it for sent.
        if self.vault.reopen()?.modified(page.as_str()).is_none() {
            return Err(ToolRefusal::new(
                "intake.no-page",
                "the vault has no page at that path",
                "give the page's whole path, as a search shows it",
            ));
        }
        let header = format!("{}submitted_at: {now}\n", self.author_lines());
        let name = slug(&format!("{}{}", Amendment::FILE_PREFIX, page.stem()));
        self.create(&name, &amendment.to_note(page, &header))
    }

    fn create(&self, name: &str, text: &str) -> Result<InboxPath, ToolRefusal> {
        if self.vault.reopen()?.list(layout::AGENT_INBOX)?.len() >= MAX_WAITING_NOTES {
            let message = format!("{MAX_WAITING_NOTES} notes already wait in the inbox");
            let hint = "ask a reviewer to go through them";
            return Err(ToolRefusal::new("intake.inbox-full", message, hint));
        }
        let unique = Uuid::new_v4().to_string();
        let path = format!("{}/{name}-{unique:.8}.md", layout::AGENT_INBOX);
        let path: InboxPath = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
        self.inbox.create(&path, text.as_bytes())?;
        Ok(path)
    }
}
