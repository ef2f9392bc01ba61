//! What an agent suggests, and the rules for it.

use ziggurat_canon::{Cues, Limit, PagePath, Sha256, Timestamp, text, yaml::quote};
use ziggurat_checkout::CodeLines;

use crate::tool::ToolRefusal;

pub(crate) const MAX_TITLE_CHARS: usize = 200;
pub(crate) const MAX_PROJECT_CHARS: usize = 100;
/// With its frontmatter, a note stays within the 32 KiB that a model can be asked to refine.
pub(crate) const TEXT_LIMIT: Limit = Limit::new(28 * 1024, "a note");
const SHORT_TITLE_CHARS: usize = 70;

/// Something that an agent suggests remembering. All of it is the agent's own claim.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubmittedNote {
    /// What it is about, in one line.
    pub title: String,
    /// The note, in Markdown.
    pub text: String,
    /// The page that it corrects or adds to. With no text, it only gives that page its `when`.
    pub about: Option<PagePath>,
    /// The project that it is for. It counts only if the intake's own is not certain.
    pub project: Option<String>,
    /// Phrases for the tasks, questions or errors that should bring its page up.
    pub when: Vec<String>,
    /// Paths or globs of the project where it applies.
    pub files: Vec<String>,
    /// Lines of the project that it rests on.
    pub code: Vec<CodeLines>,
    /// Whether its text only says why the page in `about` is wrong. That page stays served.
    pub is_report: bool,
    /// The hash of the body of the page in `about`, as it was when its text was edited into this one.
    pub based_on: Option<Sha256>,
}

impl SubmittedNote {
    /// A note that names no page and no project.
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            text: text.into(),
            about: None,
            project: None,
            when: Vec::new(),
            files: Vec::new(),
            code: Vec::new(),
            is_report: false,
            based_on: None,
        }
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

    pub(super) fn is_only_cues(&self) -> bool {
        self.text.trim().is_empty()
            && !self.when.is_empty()
            && self.files.is_empty()
            && self.code.is_empty()
    }

    pub(super) fn require_valid(&self) -> Result<(), ToolRefusal> {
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

    pub(super) fn require_no_secret(&self) -> Result<(), ToolRefusal> {
        let (when, files) = (self.when.join("\n"), self.files.join("\n"));
        let texts =
            [("title", &*self.title), ("text", &*self.text), ("when", &when), ("files", &files)];
        self.claims().chain(texts).try_for_each(|(field, text)| require_no_secret(field, text))
    }

    /// The optional fields that are set, by name.
    fn claims(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let about = self.about.as_ref().map(|path| ("about", path.as_str()));
        about.into_iter().chain(self.project.as_deref().map(|name| ("project", name)))
    }

    pub(super) fn to_markdown(&self, author_lines: &str, cues: &Cues, now: Timestamp) -> String {
        let (title, text) = (quote(self.title.trim()), &self.text);
        let mut claims: String =
            self.claims().map(|(key, it)| format!("{key}: {}\n", quote(it))).collect();
        claims.extend(self.based_on.map(|hash| format!("based_on: \"{hash}\"\n")));
        let end = if text.ends_with('\n') { "" } else { "\n" };
        let cues = cues.to_yaml();
        format!(
            "---\ntitle: {title}\n{author_lines}submitted_at: {now}\n{claims}{cues}---\n{text}{end}"
        )
    }
}

pub(super) fn require_no_secret(field: &str, text: &str) -> Result<(), ToolRefusal> {
    let Some(secret) = ziggurat_inspect::secrets(text).into_iter().next() else { return Ok(()) };
    let (line, kind) = (secret.line, secret.kind);
    Err(ToolRefusal::new(
        "intake.secret",
        format!("line {line} of `{field}` looks like a secret ({kind}), so nothing was saved"),
        "submit the note again without the secret; say where it is kept instead",
    ))
}

#[cfg(test)]
#[test]
fn a_title_is_the_first_line_whatever_ends_it() {
    for end in ["\n", "\r\n", "\r"] {
        let note = SubmittedNote::titled_by_its_text(&format!("# Hoses{end}{end}On the wall."));
        assert_eq!((&*note.title, &*note.text), ("Hoses", "# Hoses\n\nOn the wall."));
    }
}
