use crate::tool::ToolRefusal;
use camino::{Utf8Path, Utf8PathBuf};
use uuid::Uuid;
use ziggurat_canon::{InboxPath, Limit, PagePath, Timestamp, slug, text, yaml::quote};
use ziggurat_checkout::{project_checkout, project_of};
use ziggurat_vault::{Cause, FileError, InboxWriter, VaultReader, layout};

pub(crate) const MAX_TITLE_CHARS: usize = 200;
pub(crate) const MAX_PROJECT_CHARS: usize = 100;
/// With its frontmatter, a note stays within the 32 KiB that a model can be asked to refine.
pub(crate) const TEXT_LIMIT: Limit = Limit::new(28 * 1024, "a note");
const SHORT_TITLE_CHARS: usize = 70;
const MAX_WAITING_NOTES: usize = 1_000;

/// Something that an agent suggests remembering. All of it is the agent's own claim.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubmittedNote {
    /// What it is about, in one line.
    pub title: String,
    /// The note, in Markdown.
    pub text: String,
    /// The page that it corrects or adds to.
    pub about: Option<PagePath>,
    /// The project that it is for. It counts only if the intake's [`NoteProject`] is not certain.
    pub project: Option<String>,
}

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
    /// Used only to count the notes that wait.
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

impl SubmittedNote {
    /// A note that names no page and no project.
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), about: None, project: None }
    }

    /// A note whose title is its first sentence, cut at a word if that is long.
    pub fn titled_by_its_text(text: &str) -> Self {
        let text = text::with_lf_only(text);
        let line =
            text.lines().map(|it| it.trim_start_matches('#').trim()).find(|it| !it.is_empty());
        let sentence =
            line.and_then(|it| it.split(". ").next()).unwrap_or_default().trim_end_matches('.');
        let start = text::first_chars(sentence, SHORT_TITLE_CHARS);
        let words = start.rsplit_once(' ').filter(|_| start.len() < sentence.len());
        Self::new(words.map_or(start, |(words, _)| words), &*text)
    }

    fn require_valid(&self) -> Result<(), ToolRefusal> {
        if self.title.trim().is_empty() || self.text.trim().is_empty() {
            let message = "`title` and `text` must not be empty";
            return Err(ToolRefusal::new("arguments.invalid", message, "say what to remember"));
        }
        if self.title.chars().count() > MAX_TITLE_CHARS || !TEXT_LIMIT.allows(self.text.len()) {
            let message = format!(
                "the title is over {MAX_TITLE_CHARS} characters, or the text is over {TEXT_LIMIT}"
            );
            let hint = "keep a note to one fact or decision";
            return Err(ToolRefusal::new("intake.too-large", message, hint));
        }
        let is_name = |name: &String| {
            (1..=MAX_PROJECT_CHARS).contains(&name.chars().count())
                && !name.contains(char::is_control)
        };
        if !self.project.iter().all(is_name) {
            let rule = format!("`project` is one line of up to {MAX_PROJECT_CHARS} characters");
            return Err(ToolRefusal::arguments(rule));
        }
        Ok(())
    }

    fn require_no_secret(&self) -> Result<(), ToolRefusal> {
        for (field, value) in self.claims().chain([("title", &*self.title), ("text", &*self.text)])
        {
            if let Some(secret) = ziggurat_inspect::secrets(value).first() {
                let (line, kind) = (secret.line, secret.kind);
                return Err(ToolRefusal::new(
                    "intake.secret",
                    format!(
                        "line {line} of `{field}` looks like a secret ({kind}), so nothing was saved"
                    ),
                    "submit the note again without the secret; say where it is kept instead",
                ));
            }
        }
        Ok(())
    }

    /// The optional fields that are set, by name.
    fn claims(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let about = self.about.as_ref().map(|path| ("about", path.as_str()));
        about.into_iter().chain(self.project.as_deref().map(|name| ("project", name)))
    }

    fn to_markdown(&self, author_lines: &str, now: Timestamp) -> String {
        let (title, text) = (quote(self.title.trim()), &self.text);
        let claims: String =
            self.claims().map(|(key, it)| format!("{key}: {}\n", quote(it))).collect();
        let end = if text.ends_with('\n') { "" } else { "\n" };
        format!("---\ntitle: {title}\n{author_lines}submitted_at: {now}\n{claims}---\n{text}{end}")
    }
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
        note.require_valid()?;
        if self.refuses_secrets {
            note.require_no_secret()?;
        }
        if self.vault.reopen()?.list(layout::AGENT_INBOX)?.len() >= MAX_WAITING_NOTES {
            let message = format!("{MAX_WAITING_NOTES} notes already wait in the inbox");
            let hint = "ask a reviewer to go through them";
            return Err(ToolRefusal::new("intake.inbox-full", message, hint));
        }
        let project = match &self.origin {
            NoteProject::Unknown => note.project.as_ref(),
            NoteProject::Guessed(guess) => note.project.as_ref().or(Some(guess)),
            NoteProject::Certain(project) => Some(project),
        };
        let note = SubmittedNote { project: project.cloned(), ..note.clone() };
        let (name, unique) = (slug(&note.title), Uuid::new_v4().to_string());
        let path = format!("{}/{name}-{unique:.8}.md", layout::AGENT_INBOX);
        let path: InboxPath = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
        self.inbox.create(&path, note.to_markdown(&self.author_lines(), now).as_bytes())?;
        Ok(path)
    }
}

#[cfg(test)]
#[test]
fn a_title_is_the_first_line_whatever_ends_it() {
    for end in ["\n", "\r\n", "\r"] {
        let note = SubmittedNote::titled_by_its_text(&format!("# Hoses{end}{end}On the wall."));
        assert_eq!((&*note.title, &*note.text), ("Hoses", "# Hoses\n\nOn the wall."));
    }
}
