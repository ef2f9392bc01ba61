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

/// Serde's messages that go on to quote the input, and what to say in their place.
const QUOTING: [(&str, &str); 6] = [
    ("unknown field `", "unknown key"),
    ("unknown variant `", "unknown value"),
    ("invalid type: ", "wrong kind of value"),
    ("invalid value: ", "invalid value"),
    ("duplicate entry", "a key is repeated"),
    ("UUID parsing failed", "expected a UUID"),
];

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

    /// The line of the fault, counted from 1.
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

    /// Keeps the parts of a serde message that come from our types: the path of known keys that
    /// leads it, and the expectation that ends it.
    pub(crate) fn from_serde(message: &str) -> Self {
        let found =
            QUOTING.iter().filter_map(|&(mark, say)| Some((message.find(mark)?, mark, say)));
        let Some((start, mark, say)) = found.min() else {
            return Self::schema(Self::without_position(message).replace(" field `", " key `"));
        };
        let (place, rest) = (&message[..start], &message[start + mark.len()..]);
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
