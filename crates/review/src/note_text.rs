//! What a record gives to a page: its title, its file name, its properties and its text.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::collections::BTreeMap;
use ziggurat_bronze::{ImportHeader, Record};
use ziggurat_canon::{Limit, Sha256, frontmatter, slug, text, yaml};

const MAX_TITLE_CHARS: usize = 200;

/// What the intake server writes above an agent's note. A reviewer sees these beside the text.
const SUBMISSION_KEYS: [&str; 11] = [
    "unverified_author",
    "client",
    "submitted_at",
    "about",
    "based_on",
    "project",
    "commit",
    "redacted_from",
    "when",
    "files",
    "code",
];

/// File names that say nothing about a note.
const EMPTY_NAMES: [&str; 5] = ["note", "untitled", "index", "readme", "text"];

pub(crate) struct NoteText {
    /// A valid page name: the same for every import of one document, and otherwise unique.
    pub(crate) name: String,
    pub(crate) title: String,
    /// The title, file name and properties, and then the text. Only a body is signed and searched.
    pub(crate) body: String,
    /// Where the note's own text starts in `body`.
    pub(crate) text_start: usize,
    /// Pages drafted by version 0.1 lack the file name and every property but the aliases.
    short_body_sha256: Sha256,
}

/// A note's frontmatter, cut into its top-level entries as they were written.
#[derive(Default)]
struct Properties<'a>(Vec<&'a str>);

#[derive(Deserialize)]
#[serde(untagged)]
enum Aliases {
    Many(Vec<Alias>),
    One(Alias),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Alias {
    Text(String),
    Number(f64),
}

impl NoteText {
    pub(crate) fn of(record: &Record, body: &str) -> Self {
        let imported = ImportHeader::split(body).zip(record.import());
        let (file_name, id, imported_title, part, text) = match &imported {
            Some(((header, text), mark)) => {
                (&*header.name, mark.identity, Some(&*header.title), header.part, *text)
            }
            None => (record.source_id(), record.sha256(), None, 1, body),
        };
        let folder = imported.as_ref().map_or(String::new(), |((it, _), _)| one_line(&it.folder));
        let name = format!("{}-{id:.8}", slug(&format!("{file_name} {folder}")));
        let text = text::with_lf_only(text);
        let (properties, text) =
            if part == 1 { Properties::split(&text) } else { (Properties::default(), &*text) };
        let text = text.trim_start_matches('\n');
        let heading = text.lines().next().and_then(|line| line.strip_prefix("# "));

        let stated = properties.0.iter().find_map(|entry| value::<String>(entry, &["title"]));
        let titles = [stated.as_deref(), imported_title, heading, Some(record.source_id())];
        let title = titles.into_iter().flatten().map(one_line).find(|title| !title.is_empty());
        let title = title.unwrap_or_else(|| name.clone());
        let title = if part == 1 { title } else { format!("{title} (part {part})") };

        let below = text.split_once('\n').map_or("", |(_, below)| below.trim_start_matches('\n'));
        let text =
            if heading.is_some_and(|heading| heading.trim() == title) { below } else { text };
        let aliases = match properties.0.iter().find_map(|entry| aliases(entry)) {
            Some(aliases) if !aliases.is_empty() => format!("Also known as: {aliases}\n\n"),
            _ => String::new(),
        };
        let mut details = String::new();
        if !record.is_agent_note() && adds_to_title(file_name, &title) {
            details = format!("File name: {}\n", one_line(file_name));
        }
        details.push_str(&properties.not_shown_elsewhere(&title, record.is_agent_note()));
        if !details.is_empty() && !text.is_empty() {
            details.push('\n');
        }
        let title = if folder.is_empty() { title } else { format!("{title} ({folder})") };
        let end = if text.ends_with('\n') || text.is_empty() { "" } else { "\n" };
        let head = format!("# {title}\n\n{aliases}{details}");
        Self {
            body: format!("{head}{text}{end}"),
            text_start: head.len(),
            short_body_sha256: Sha256::of(format!("# {title}\n\n{aliases}{text}{end}")),
            name,
            title,
        }
    }

    /// Whether a page's body with this hash is an unedited draft of this note.
    pub(crate) fn is_body_with(&self, sha256: Sha256) -> bool {
        sha256 == self.short_body_sha256 || sha256 == Sha256::of(&self.body)
    }
}

impl<'a> Properties<'a> {
    /// Frontmatter need not be valid YAML. Prose between two rules is not frontmatter.
    fn split(text: &'a str) -> (Self, &'a str) {
        let Ok(split) = frontmatter::split(text) else { return (Self::default(), text) };
        let mut starts = vec![0];
        let mut offset = 0;
        for line in split.yaml.split_inclusive('\n') {
            if offset > 0 && !line.starts_with([' ', '\t', '\n', '-', ']', '}']) {
                starts.push(offset);
            }
            offset += line.len();
        }
        let ends = starts.iter().copied().skip(1).chain([offset]);
        let entries = starts.iter().zip(ends).map(|(&start, end)| &split.yaml[start..end]);
        let entries: Vec<_> = entries.filter(|entry| !entry.trim().is_empty()).collect();

        let has_key = |entry: &&str| key(entry).is_some_and(|key| key.split(' ').count() <= 3);
        let mut keyed = entries.iter().filter(|entry| !entry.starts_with('#'));
        let is_yaml = || split.fields::<BTreeMap<String, IgnoredAny>>().is_ok();
        let is_frontmatter =
            keyed.next().map_or(entries.is_empty(), has_key) && (keyed.all(has_key) || is_yaml());
        if is_frontmatter { (Self(entries), split.body) } else { (Self::default(), text) }
    }

    /// An entry is left out only if all that it says stands in the title or among the aliases.
    fn not_shown_elsewhere(&self, title: &str, is_agent_note: bool) -> String {
        let listed = self.0.iter().position(|entry| aliases(entry).is_some());
        let is_shown = |place, entry: &str| {
            let is_title = value::<String>(entry, &["title"])
                .is_some_and(|stated| stated.split_whitespace().eq(title.split_whitespace()));
            let may_have_comment = entry.contains(" #") && !(is_title && title.contains('#'));
            (is_title || listed == Some(place)) && !may_have_comment
        };
        let is_submission =
            |entry| is_agent_note && key(entry).is_some_and(|key| SUBMISSION_KEYS.contains(&key));
        let entries = self.0.iter().copied().enumerate();
        let kept =
            entries.filter(|&(place, entry)| !is_shown(place, entry) && !is_submission(entry));
        kept.flat_map(|(_, entry)| [entry.trim_end(), "\n"]).collect()
    }
}

fn key(entry: &str) -> Option<&str> {
    Some(entry.lines().next()?.split_once(':')?.0.trim().trim_matches(['"', '\'']))
}

/// The entry's value, if it has one of these keys and is valid YAML of that type.
fn value<T: DeserializeOwned>(entry: &str, keys: &[&str]) -> Option<T> {
    key(entry).filter(|key| keys.contains(key))?;
    let parsed: BTreeMap<String, Option<T>> = yaml::parse(entry, Limit::FRONTMATTER).ok()?;
    parsed.into_values().next()?
}

fn aliases(entry: &str) -> Option<String> {
    let names = match value(entry, &["aliases", "alias"])? {
        Aliases::One(name) => vec![name],
        Aliases::Many(names) => names,
    };
    let names = names.into_iter().map(|alias| match alias {
        Alias::Text(name) => name.split_whitespace().collect::<Vec<_>>().join(" "),
        Alias::Number(number) => number.to_string(),
    });
    Some(names.collect::<Vec<_>>().join(", "))
}

fn adds_to_title(file_name: &str, title: &str) -> bool {
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(|word| format!(" {} ", word.to_lowercase())).collect::<String>()
    };
    let name = words(file_name);
    // Version 0.1 stored only the slug of an imported file's name.
    let is_slug_of_title = slug(title) == file_name;
    !(words(title).contains(&name) || is_slug_of_title || EMPTY_NAMES.contains(&name.trim()))
}

fn one_line(text: &str) -> String {
    text::first_chars(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_TITLE_CHARS)
        .into()
}
