//! What brings a page up: phrases, files, and the lines of code that it rests on.

use std::{fmt::Write, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::{ParseError, Sha256, text, yaml::quote};

/// The fields that a page of version 3 adds. A note carries the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cues {
    /// Phrases for the tasks, questions or errors that should bring the page up.
    pub when: Vec<String>,
    /// Paths or globs of the project, from its top.
    pub files: Vec<String>,
    /// Lines of the project that the page rests on.
    pub code: Vec<CodeQuote>,
}

/// Some lines of a project's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeQuote {
    /// The file, from the project's top.
    pub path: String,
    /// The number that the first line had when it was quoted, from 1.
    pub line_start: usize,
    /// That of the last.
    pub line_end: usize,
    /// The lines.
    pub quote: String,
}

impl Cues {
    /// The most phrases in `when`.
    pub const MOST_PHRASES: usize = 12;
    /// The most entries in `files`.
    pub const MOST_FILES: usize = 32;
    /// The most quotes in `code`.
    pub const MOST_QUOTES: usize = 8;
    /// The most characters in a phrase or a path.
    pub const LONGEST_LINE: usize = 200;

    /// Each phrase, path and quote.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let quotes = self.code.iter().map(|it| &it.quote);
        self.when.iter().chain(quotes).map(String::as_str).chain(self.all_files())
    }

    /// Whether there is none of the three.
    pub fn is_empty(&self) -> bool {
        self.when.is_empty() && self.files.is_empty() && self.code.is_empty()
    }

    /// The globs in `files`, and the path of each quote.
    pub fn all_files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().chain(self.code.iter().map(|it| &it.path)).map(String::as_str)
    }

    /// Takes each field from `other` that is empty here.
    pub fn fill_from(&mut self, other: &Self) {
        self.when.is_empty().then(|| self.when.clone_from(&other.when));
        self.files.is_empty().then(|| self.files.clone_from(&other.files));
        self.code.is_empty().then(|| self.code.clone_from(&other.code));
    }

    /// Keeps the cues of the page that this one replaces. New quotes take the place of the old.
    pub fn inherit(&mut self, earlier: &Self) {
        let new = std::mem::replace(self, Self { code: Vec::new(), ..earlier.clone() });
        self.join(&new);
        self.fill_from(earlier);
    }

    /// Adds the entries of `other` that are new, as far as there is room.
    pub fn join(&mut self, other: &Self) {
        fn add<T: Clone + PartialEq>(to: &mut Vec<T>, from: &[T], most: usize) {
            for item in from {
                (!to.contains(item) && to.len() < most).then(|| to.push(item.clone()));
            }
        }
        add(&mut self.when, &other.when, Self::MOST_PHRASES);
        add(&mut self.files, &other.files, Self::MOST_FILES);
        add(&mut self.code, &other.code, Self::MOST_QUOTES);
    }

    /// Checks the limits, and that no path can lead out of a project.
    ///
    /// # Errors
    ///
    /// Gives the rule that is broken, which quotes nothing.
    pub fn require_valid(&self) -> Result<(), ParseError> {
        let (phrases, files, quotes) = (Self::MOST_PHRASES, Self::MOST_FILES, Self::MOST_QUOTES);
        let (chars, lines, bytes) =
            (Self::LONGEST_LINE, CodeQuote::MOST_LINES, CodeQuote::MOST_BYTES);
        let rule = if self.when.len() > phrases || !self.when.iter().all(|it| is_line(it)) {
            format!("`when` has up to {phrases} phrases, each one line of 1 to {chars} characters")
        } else if self.files.len() > files || !self.all_files().all(is_project_path) {
            format!(
                "`files` has up to {files} paths; those and the paths in `code` start at the project's top, with `/` and no `..`"
            )
        } else if self.code.len() > quotes || !self.code.iter().all(CodeQuote::is_within_limits) {
            format!(
                "`code` has up to {quotes} quotes, each of 1 to {lines} lines that are not all blank, and at most {bytes} bytes"
            )
        } else {
            return Ok(());
        };
        Err(ParseError::schema(rule))
    }

    /// The lines of frontmatter for the fields that are not empty.
    pub fn to_yaml(&self) -> String {
        let mut yaml = String::new();
        for (key, items) in [("when", &self.when), ("files", &self.files)] {
            yaml.extend((!items.is_empty()).then(|| format!("{key}:\n")));
            yaml.extend(items.iter().map(|item| format!("  - {}\n", quote(item))));
        }
        yaml.extend((!self.code.is_empty()).then_some("code:\n"));
        for CodeQuote { path, line_start, line_end, quote: lines } in &self.code {
            let (path, lines) = (quote(path), quote(lines));
            let _ = write!(
                yaml,
                "  - path: {path}\n    line_start: {line_start}\n    line_end: {line_end}\n    quote: {lines}\n"
            );
        }
        yaml
    }
}

impl CodeQuote {
    /// The most lines in one quote.
    pub const MOST_LINES: usize = 40;
    /// The most bytes in one.
    pub const MOST_BYTES: usize = 3_000;

    /// The lines with these numbers, if the file's text has them and they are within the limits.
    pub fn cut(path: &str, text: &str, lines: RangeInclusive<usize>) -> Option<Self> {
        let (line_start, line_end) = lines.into_inner();
        let quote = text::line_range(&text::with_crlf_as_lf(text), line_start, line_end)?;
        Some(Self { path: path.into(), line_start, line_end, quote }).filter(Self::is_within_limits)
    }

    /// The numbers of the lines at which a file's text has the quote now. Indentation, other spaces
    /// and blank lines do not count.
    pub fn find_in(&self, text: &str) -> Option<RangeInclusive<usize>> {
        let has_text = |line: &&str| !line.trim().is_empty();
        let wanted = Vec::from_iter(self.quote.lines().filter(has_text));
        let lines = text.lines().zip(1..);
        let lines = Vec::from_iter(lines.filter(|(line, _)| has_text(line)));
        let is_same =
            |(a, b): (&&str, &(&str, usize))| a.split_whitespace().eq(b.0.split_whitespace());
        let found =
            lines.windows(wanted.len().max(1)).filter(|it| wanted.iter().zip(*it).all(is_same));
        let nearest = found.min_by_key(|lines| lines[0].1.abs_diff(self.line_start))?;
        Some(nearest[0].1..=nearest.last()?.1)
    }

    /// Names the quote, whatever its line numbers.
    pub fn id(&self) -> Sha256 {
        Sha256::of_parts([&self.path, &self.quote])
    }

    fn is_within_limits(&self) -> bool {
        (1..=self.line_end).contains(&self.line_start)
            && self.line_end - self.line_start < Self::MOST_LINES
            && self.quote.len() <= Self::MOST_BYTES
            && self.quote.lines().count() <= Self::MOST_LINES
            && !self.quote.trim().is_empty()
    }
}

fn is_line(text: &str) -> bool {
    !text.trim().is_empty()
        && text.chars().count() <= Cues::LONGEST_LINE
        && !text.contains(char::is_control)
}

fn is_project_path(path: &str) -> bool {
    let is_absolute = path.starts_with(['/', '~']) || path.get(1..2) == Some(":");
    is_line(path)
        && !is_absolute
        && !path.contains('\\')
        && path.split('/').all(|part| part != "..")
}
