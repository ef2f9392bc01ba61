use uuid::Uuid;
use ziggurat_canon::{InboxPath, Limit, Timestamp, slug, yaml::quote};
use ziggurat_mcp::tool::Refusal;
use ziggurat_vault::{Cause, FileError, InboxWriter, Vault, layout};

pub(crate) const MAX_TITLE_CHARS: usize = 200;
/// With its frontmatter, a note stays within the 32 KiB that `refine` can take.
pub(crate) const TEXT_LIMIT: Limit = Limit::new(28 * 1024, "a note");
const MAX_WAITING_NOTES: usize = 1_000;

/// Adds agents' notes to the inbox.
#[derive(Debug)]
pub struct Intake {
    /// Only ever used to count the notes that wait.
    vault: Vault,
    inbox: InboxWriter,
    label: String,
}

impl Intake {
    /// An intake whose notes name `label` as their unverified author.
    pub fn new(vault: Vault, inbox: InboxWriter, label: impl Into<String>) -> Self {
        Self { vault, inbox, label: label.into() }
    }

    /// Creates one file in `inbox/agent/`.
    pub fn submit(&self, title: &str, text: &str, now: Timestamp) -> Result<InboxPath, Refusal> {
        if title.trim().is_empty() || text.trim().is_empty() {
            return Err(Refusal::arguments("`title` and `text` must not be empty"));
        }
        if title.chars().count() > MAX_TITLE_CHARS || !TEXT_LIMIT.allows(text.len()) {
            let message = format!(
                "the title is over {MAX_TITLE_CHARS} characters, or the text is over {TEXT_LIMIT}"
            );
            return Err(Refusal::new(
                "intake.too-large",
                message,
                "keep a note to one fact or decision",
            ));
        }
        if self.vault.reopen()?.list(layout::AGENT_INBOX)?.len() >= MAX_WAITING_NOTES {
            let message = format!("{MAX_WAITING_NOTES} notes already wait in the inbox");
            return Err(Refusal::new(
                "intake.inbox-full",
                message,
                "ask a person to run `ziggurat ingest --all`",
            ));
        }

        let path =
            format!("{}/{}-{:.8}.md", layout::AGENT_INBOX, slug(title), Uuid::new_v4().to_string());
        let path: InboxPath = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
        let (title, author, end) =
            (quote(title.trim()), quote(&self.label), if text.ends_with('\n') { "" } else { "\n" });
        let note = format!(
            "---\ntitle: {title}\nunverified_author: {author}\nsubmitted_at: {now}\n---\n{text}{end}"
        );
        self.inbox.create(&path, note.as_bytes())?;
        Ok(path)
    }
}
