//! What a record gives to a page: its title and text, without its own frontmatter.

use serde::Deserialize;
use ziggurat_bronze::{ImportHeader, Record};
use ziggurat_canon::{Limit, frontmatter, slug, text, yaml};

const MAX_TITLE_CHARS: usize = 200;

pub(crate) struct NoteText {
    /// A valid page name: the same for every import of one document, and otherwise unique.
    pub(crate) name: String,
    pub(crate) title: String,
    /// The text under its title and aliases, which search would otherwise never see.
    pub(crate) body: String,
}

#[derive(Default, Deserialize)]
struct Properties {
    title: Option<String>,
    #[serde(alias = "alias")]
    aliases: Option<Aliases>,
}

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
    Other(serde::de::IgnoredAny),
}

impl NoteText {
    pub(crate) fn of(record: &Record, body: &str) -> Self {
        let imported = ImportHeader::split(body).zip(record.import());
        let (name, fallback, part, text) = match &imported {
            Some(((header, text), mark)) => (
                format!("{}-{:.8}", slug(&header.name), mark.identity),
                Some(&*header.title),
                header.part,
                *text,
            ),
            None => (format!("{}-{:.8}", slug(record.source_id()), record.sha256()), None, 1, body),
        };
        let (properties, text) =
            if part == 1 { without_frontmatter(text) } else { (Properties::default(), text) };
        let text = text::with_lf_only(text);
        let text = text.trim_start_matches('\n');
        let heading = text.lines().next().and_then(|line| line.strip_prefix("# "));

        let titles =
            [properties.title.as_deref(), fallback, heading, Some(record.source_id()), Some(&name)];
        let title = titles
            .into_iter()
            .flatten()
            .map(one_line)
            .find(|title| !title.is_empty())
            .unwrap_or_default();
        let title = if part == 1 { title } else { format!("{title} (part {part})") };

        let below = text.split_once('\n').map_or("", |(_, below)| below.trim_start_matches('\n'));
        let text =
            if heading.is_some_and(|heading| heading.trim() == title) { below } else { text };
        let aliases = match properties.aliases.map(Aliases::joined) {
            Some(aliases) if !aliases.is_empty() => format!("Also known as: {aliases}\n\n"),
            _ => String::new(),
        };
        let end = if text.ends_with('\n') || text.is_empty() { "" } else { "\n" };
        Self { body: format!("# {title}\n\n{aliases}{text}{end}"), name, title }
    }
}

impl Aliases {
    fn joined(self) -> String {
        let names = match self {
            Self::One(name) => vec![name],
            Self::Many(names) => names,
        };
        let names = names.into_iter().filter_map(|alias| match alias {
            Alias::Text(name) => Some(one_line(&name)),
            Alias::Number(number) => Some(number.to_string()),
            Alias::Other(_) => None,
        });
        names.collect::<Vec<_>>().join(", ")
    }
}

/// Frontmatter goes even if it is invalid. Prose between two rules is no frontmatter, and stays.
fn without_frontmatter(text: &str) -> (Properties, &str) {
    let Ok(split) = frontmatter::split(text) else { return (Properties::default(), text) };
    let mut lines =
        split.yaml.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let has_key =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| key.split(' ').count() <= 3);
    let continues = |line: &str| line.starts_with([' ', '\t', '-', ']', '}']);
    let begins_well = lines.next().map_or(split.yaml.trim().is_empty(), has_key);
    match yaml::parse(split.yaml, Limit::FRONTMATTER) {
        Ok(properties) if begins_well => (properties, split.body),
        _ if begins_well && lines.all(|line| has_key(line) || continues(line)) => {
            (Properties::default(), split.body)
        }
        _ => (Properties::default(), text),
    }
}

fn one_line(text: &str) -> String {
    text::first_chars(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_TITLE_CHARS)
        .into()
}
