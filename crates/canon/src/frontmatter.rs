//! The YAML block that opens a Markdown file.

use serde::de::DeserializeOwned;

use crate::{Limit, ParseError, ParseErrorKind, yaml};

/// A Markdown file, cut at the end of its frontmatter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split<'a> {
    /// The lines between the two `---`, with the last one's newline.
    pub yaml: &'a str,
    /// Everything after the closing `---` line.
    pub body: &'a str,
}

impl Split<'_> {
    /// Parses the YAML.
    ///
    /// # Errors
    /// Fails if it is not valid, or does not fit `T`. The line counts from the top of the file.
    pub fn fields<T: DeserializeOwned>(&self) -> Result<T, ParseError> {
        yaml::parse(self.yaml, Limit::FRONTMATTER).map_err(|error| error.lines_down(1))
    }
}

/// Finds the frontmatter of a text whose CRLF were already read as LF.
///
/// # Errors
/// Fails if the opening or the closing `---` line is missing.
pub fn split(text: &str) -> Result<Split<'_>, ParseError> {
    let missing = |cause| ParseError::new(ParseErrorKind::MissingFrontmatter, cause).on_line(1);
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| is_fence(line)) else {
        return Err(missing(if text.trim_start().starts_with("---\n") {
            "blank space stands above the frontmatter; make `---` the very first line"
        } else if text.starts_with("---\r") {
            "the lines end in a lone CR; save the file with LF or CRLF line ends"
        } else {
            "there is no frontmatter; make `---` the very first line"
        }));
    };
    let mut end = opening.len();
    for line in lines {
        if is_fence(line) {
            return Ok(Split { yaml: &text[opening.len()..end], body: &text[end + line.len()..] });
        }
        end += line.len();
    }
    Err(missing("the frontmatter never ends; close it with a `---` line"))
}

fn is_fence(line: &str) -> bool {
    line.trim_end_matches([' ', '\t', '\n']) == "---"
}
