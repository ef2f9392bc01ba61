//! Text that a model reads, and a person who looks at rendered Markdown does not.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;
use ziggurat_canon::{Limit, hidden};

use crate::lines::LineCounter;

/// This many columns of white space push the text that follows off the screen.
const LONG_BLANK: usize = 120;
const MAX_LINES_OF_A_KIND: usize = 10_000;

ziggurat_canon::words! {
    /// How text is hidden from a reader.
    #[non_exhaustive]
    pub enum ConcealedKind {
        InvisibleCharacters = "invisible characters",
        HtmlComment = "an HTML comment",
        Html = "raw HTML, which can hide text",
        LinkDefinition = "a link definition, which is not rendered",
        LinkTitle = "a link's title or an image's text, which is not rendered",
        LinkAddress = "a link with no text, or with words in its address",
        FenceInfo = "words after a code fence, which are not rendered",
        ExtraCells = "table cells past the last column, which are not rendered",
        LongBlank = "text after a long run of blanks",
    }
}

/// A line with something that is easy to miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Concealed {
    /// The line, counted from 1.
    pub line: usize,
    /// What is there.
    pub kind: ConcealedKind,
}

/// The lines of a Markdown text that hold more than they show, in order.
///
/// Only the first 10,000 lines of each kind are given. A text that is longer than a page can be is
/// parsed in page-sized pieces, which bounds the memory that parsing takes.
pub fn concealed(markdown: &str) -> Vec<Concealed> {
    let mut marks = Marks { lines: LineCounter::new(markdown), found: BTreeMap::new() };
    hidden::find(markdown)
        .for_each(|(at, _)| marks.add(at..at, ConcealedKind::InvisibleCharacters));
    long_blanks(markdown).for_each(|at| marks.add(at..at, ConcealedKind::LongBlank));
    let mut start = 0;
    while start < markdown.len() {
        let end = markdown.floor_char_boundary(start + Limit::PAGE.bytes() as usize);
        find_unrendered(&markdown[start..end], |range, kind| {
            marks.add(start + range.start..start + range.end, kind);
        });
        start = end;
    }
    let on_lines = |(kind, lines): (_, BTreeSet<_>)| {
        lines.into_iter().map(move |line| Concealed { line, kind })
    };
    let mut found: Vec<_> = marks.found.into_iter().flat_map(on_lines).collect();
    found.sort();
    found
}

/// The text without its invisible characters. Those that separate lines become line breaks.
pub fn without_invisible(text: &str) -> Cow<'_, str> {
    let (mut kept, mut copied) = (String::new(), 0);
    for (at, character) in hidden::find(text) {
        kept.push_str(&text[copied..at]);
        copied = at + character.len_utf8();
        if is_line_separator(character) && !(character == '\r' && text[copied..].starts_with('\n'))
        {
            kept.push('\n');
        }
    }
    if copied == 0 { text.into() } else { (kept + &text[copied..]).into() }
}

fn is_line_separator(character: char) -> bool {
    matches!(character, '\r' | '\u{B}' | '\u{C}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The lines that were found so far, by kind.
struct Marks<'a> {
    lines: LineCounter<'a>,
    found: BTreeMap<ConcealedKind, BTreeSet<usize>>,
}

impl Marks<'_> {
    /// Marks every line that the bytes touch.
    fn add(&mut self, bytes: Range<usize>, kind: ConcealedKind) {
        let found = self.found.entry(kind).or_default();
        let room = MAX_LINES_OF_A_KIND - found.len();
        if room > 0 {
            let first = self.lines.line_at(bytes.start);
            let last = self.lines.line_at(bytes.end.saturating_sub(1).max(bytes.start));
            found.extend((first..=last).take(room));
        }
    }
}

/// Reports the parts of a text that a Markdown renderer would not show.
fn find_unrendered(markdown: &str, mut report: impl FnMut(Range<usize>, ConcealedKind)) {
    // Link definitions give no event, so they are whatever no event covers.
    let definitions = |from: usize, to: usize| {
        let gap = markdown.get(from..to)?;
        let end = gap.trim_end_matches(|it: char| it.is_whitespace() || it == '>').len();
        gap.find("]:").and(gap.find('[')).map(|start| from + start..from + end)
    };
    let (mut covered_to, mut cells_end) = (0, 0);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let is_end = matches!(event, Event::End(_));
        if let Some(found) = definitions(covered_to, if is_end { range.end } else { range.start }) {
            report(found, ConcealedKind::LinkDefinition);
        }
        let is_container =
            matches!(event, Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::Item));
        covered_to = covered_to.max(if is_container { range.start } else { range.end });

        let source = markdown.get(range.clone()).unwrap_or_default();
        let has_more_cells = |from| {
            markdown.get(from..range.end).is_some_and(|rest| rest.contains(char::is_alphanumeric))
        };
        match event {
            Event::Start(Tag::TableCell) => cells_end = range.end,
            Event::End(TagEnd::TableRow) if has_more_cells(cells_end) => {
                report(range, ConcealedKind::ExtraCells);
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                if info.contains(char::is_whitespace) =>
            {
                report(range.start..range.start, ConcealedKind::FenceInfo);
            }
            event => kind_of(&event, source).into_iter().for_each(|it| report(range.clone(), it)),
        }
    }
    if let Some(found) = definitions(covered_to, markdown.len()) {
        report(found, ConcealedKind::LinkDefinition);
    }
}

/// How HTML, a link or an image hides text, if it does.
fn kind_of(event: &Event<'_>, source: &str) -> Option<ConcealedKind> {
    use ConcealedKind::*;
    match event {
        Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if source.contains("<!--") => {
            Some(HtmlComment)
        }
        Event::Start(Tag::HtmlBlock) => Some(Html),
        Event::InlineHtml(_) if !source.starts_with("</") => Some(Html),
        Event::Start(Tag::Image { .. })
            if !source.starts_with("![]") || source.contains(char::is_whitespace) =>
        {
            Some(LinkTitle)
        }
        Event::Start(Tag::Link { title, .. }) if !title.is_empty() => Some(LinkTitle),
        Event::Start(Tag::Link { dest_url, .. })
            if source.starts_with("[]") || dest_url.contains(char::is_whitespace) =>
        {
            Some(LinkAddress)
        }
        _ => None,
    }
}

/// Where each run of blanks passes [`LONG_BLANK`] columns.
fn long_blanks(text: &str) -> impl Iterator<Item = usize> {
    let mut columns = 0;
    text.char_indices().filter_map(move |(at, character)| {
        let before = columns;
        columns = match character {
            '\t' => columns + 8,
            _ if character.is_whitespace() && character != '\n' => columns + 1,
            _ => 0,
        };
        (before < LONG_BLANK && columns >= LONG_BLANK).then_some(at)
    })
}

impl Concealed {
    /// The entries of a sorted list that are on this line.
    pub fn on_line(sorted: &[Self], line: usize) -> &[Self] {
        &sorted[sorted.partition_point(|it| it.line < line)
            ..sorted.partition_point(|it| it.line <= line)]
    }
}
