use std::fmt;

/// Why a file could not be parsed. The message never repeats the file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    kind: ParseErrorKind,
    line: Option<usize>,
    message: String,
}

/// The stage at which parsing failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// The bytes are not text.
    Encoding,
    /// The input is past a stated limit.
    Limit,
    /// The Markdown has no frontmatter.
    MissingFrontmatter,
    /// The text is not YAML, or not JSON.
    Syntax,
    /// A key or a value is not one that the format allows.
    Schema,
}

/// Starts each message that our own types give to serde, which marks it as safe to repeat.
pub(crate) const OWN_MESSAGE: &str = "not valid: ";

/// How each of serde's messages that quote the input starts, and what to say in its place.
const QUOTING: [(&str, &str); 7] = [
    ("unknown field `", "unknown key"),
    ("unknown variant `", "unknown value"),
    ("invalid type: ", "wrong kind of value"),
    ("invalid value: ", "invalid value"),
    ("invalid length ", "wrong number of items"),
    ("duplicate entry", "a key is repeated"),
    ("UUID parsing failed", "expected a UUID"),
];

/// How each message starts that goes on with our own words alone, and what to put before those.
const HARMLESS: [(&str, &str); 3] = [
    (OWN_MESSAGE, ""),
    ("missing field `", "missing key `"),
    ("duplicate field `", "duplicate key `"),
];

/// Said in place of a message that is in neither table, as it might quote the input.
const UNKNOWN: &str = "a value is not one that the format allows";

impl ParseError {
    /// An error with a message of the caller's own words.
    pub fn new(kind: ParseErrorKind, message: impl Into<String>) -> Self {
        Self { kind, line: None, message: message.into() }
    }

    /// A well-formed file that breaks a rule of its format.
    pub fn schema(message: impl Into<String>) -> Self {
        Self::new(ParseErrorKind::Schema, message)
    }

    /// The stage that failed.
    pub fn kind(&self) -> ParseErrorKind {
        self.kind
    }

    /// The line with the problem, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The cause, without the line.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn lines_down(self, count: usize) -> Self {
        Self { line: self.line.map(|line| line + count), ..self }
    }

    pub(crate) fn without_position(message: &str) -> &str {
        message.split(" at line ").next().unwrap_or(message)
    }

    /// Keeps the parts of a serde message that come from our types: the path of keys at its start,
    /// and the expectation at its end. Of a message that is not recognized, only the path is kept.
    pub(crate) fn from_serde(message: &str) -> Self {
        let (place, message) = split_place(message);
        let known = |table: &[(&'static str, &'static str)]| {
            table.iter().find_map(|&(mark, say)| Some((message.strip_prefix(mark)?, mark, say)))
        };
        if let Some((rest, _, say)) = known(&HARMLESS) {
            return Self::schema(format!("{place}{say}{}", Self::without_position(rest)));
        }
        let Some((rest, mark, say)) = known(&QUOTING) else {
            return Self::schema(format!("{place}{UNKNOWN}"));
        };
        let Some((quoted, expected)) = rest.rsplit_once(", expected ") else {
            return Self::schema(format!("{place}{say}"));
        };
        let expected = Self::without_position(expected);
        Self::schema(match nearest(quoted.trim_end_matches('`'), expected) {
            Some(name) if mark.ends_with('`') => format!("{place}{say}; did you mean `{name}`?"),
            _ if expected.starts_with("struct ") => {
                format!("{place}{say}; expected keys and values")
            }
            _ => format!("{place}{say}; expected {expected}"),
        })
    }
}

/// Splits off a leading path of keys, such as `trust.reviewers[0]: `.
fn split_place(message: &str) -> (&str, &str) {
    let in_path = |it: char| matches!(it, 'a'..='z' | '0'..='9' | '_' | '.' | '[' | ']');
    match message.split_once(": ") {
        Some((path, _)) if path.chars().all(in_path) => message.split_at(path.len() + 2),
        _ => ("", message),
    }
}

fn nearest<'a>(typed: &str, expected: &'a str) -> Option<&'a str> {
    let typed = crate::text::first_chars(typed, 64).to_lowercase();
    let names = expected.split('`').skip(1).step_by(2);
    let scored = names.map(|name| (strsim::normalized_damerau_levenshtein(&typed, name), name));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for ParseError {}
