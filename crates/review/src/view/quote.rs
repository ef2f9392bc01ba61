use serde::Serialize;
use ziggurat_bronze::Record;
use ziggurat_canon::text;
use ziggurat_silver::Citation;

use ziggurat_inspect::{Concealed, concealed};

const SURROUNDING_LINES: usize = 2;
/// A line beside a quote is cut to this length. Quoted lines are whole.
const MAX_SURROUNDING_CHARS: usize = 2_000;
/// The start of every so many lines is kept, so that a quote is found without reading from the top.
const LINES_PER_BOOKMARK: usize = 64;

/// A quote in its surrounding lines, as the record has them now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct QuoteView {
    /// The record.
    pub source_path: String,
    /// Its kind, if it verifies.
    pub source_kind: Option<String>,
    /// Whether a reviewer revoked it.
    pub revoked: bool,
    /// The lines. There are none if the quote is not in the record.
    pub lines: Vec<NumberedLine>,
    /// Those of the lines that hold more than they show.
    pub concealed: Vec<Concealed>,
}

/// A line of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NumberedLine {
    /// Counted from 1.
    pub number: usize,
    /// The line.
    pub text: String,
    /// Whether it is part of the quote.
    pub quoted: bool,
}

/// A record that a proposal quotes.
pub(super) struct Cited<'a> {
    record: &'a Record,
    body: &'a str,
    bookmarks: Vec<usize>,
    pub(super) concealed: Vec<Concealed>,
}

impl<'a> Cited<'a> {
    pub(super) fn new(record: &'a Record, body: &'a str) -> Self {
        let starts = [0].into_iter().chain(body.match_indices('\n').map(|(at, _)| at + 1));
        let bookmarks = starts.step_by(LINES_PER_BOOKMARK).collect();
        Self { record, body, bookmarks, concealed: concealed(body) }
    }

    /// The quote with its surroundings, if the record has it at those lines.
    pub(super) fn show(&self, citation: &Citation, revoked: bool) -> Option<QuoteView> {
        let quoted = citation.line_start..=citation.line_end;
        let first = quoted.start().saturating_sub(SURROUNDING_LINES).max(1);
        let last = quoted.end().saturating_add(SURROUNDING_LINES);
        let lines = || self.lines_from(first).zip(first..=last);
        let in_quote = lines().filter(|(_, number)| quoted.contains(number)).map(|(line, _)| line);
        if !in_quote.eq(citation.quote.split('\n')) {
            return None;
        }
        let numbered = lines().map(|(line, number)| {
            let quoted = quoted.contains(&number);
            let shown = if quoted { line } else { text::first_chars(line, MAX_SURROUNDING_CHARS) };
            let text = format!("{shown}{}", if shown.len() < line.len() { "…" } else { "" });
            NumberedLine { number, text, quoted }
        });
        let from = &self.concealed[self.concealed.partition_point(|it| it.line < first)..];
        Some(QuoteView {
            source_kind: Some(self.record.kind().into()),
            lines: numbered.collect(),
            concealed: from.iter().take_while(|it| it.line <= last).copied().collect(),
            ..QuoteView::missing(citation, revoked)
        })
    }

    fn lines_from(&self, first: usize) -> impl Iterator<Item = &'a str> {
        let start = self.bookmarks.get((first - 1) / LINES_PER_BOOKMARK);
        let rest = start.map_or("", |start| &self.body[*start..]);
        text::lines(rest).skip((first - 1) % LINES_PER_BOOKMARK)
    }
}

impl QuoteView {
    /// A quote that was not found in its record.
    pub(super) fn missing(citation: &Citation, revoked: bool) -> Self {
        let source_path = citation.source_path.clone();
        Self { source_path, source_kind: None, revoked, lines: Vec::new(), concealed: Vec::new() }
    }
}
