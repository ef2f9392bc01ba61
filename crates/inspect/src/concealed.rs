//! Text that a model reads, and a person who looks at rendered Markdown does not.

use std::collections::BTreeSet;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde::Serialize;
use ziggurat_canon::hidden;

/// More blanks in a row than any layout needs, which push what follows out of sight.
const LONG_BLANK: usize = 120;

ziggurat_canon::words! {
    /// How a text is kept from the eye.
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

/// Every line of a Markdown text that holds more than it shows.
pub fn concealed(markdown: &str) -> Vec<Concealed> {
    use ConcealedKind::*;
    let mut found: Vec<_> =
        hidden::find(markdown).map(|(at, _)| (at, InvisibleCharacters)).collect();
    found.extend(long_blanks(markdown).map(|at| (at, LongBlank)));

    let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES);
    // Whatever no event covers is not rendered. That is how repeated definitions are found too.
    let (mut covered_to, mut cells_end) = (0, 0);
    let unrendered = |from: usize, to: usize| {
        markdown.get(from..to).and_then(|gap| gap.find("]:")).map(|at| (from + at, LinkDefinition))
    };
    for (event, range) in parser.into_offset_iter() {
        found.extend(unrendered(covered_to, range.start));
        let is_container =
            matches!(event, Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::Item));
        if matches!(event, Event::End(_)) {
            found.extend(unrendered(covered_to, range.end));
        }
        covered_to = covered_to.max(if is_container { range.start } else { range.end });

        let source = markdown.get(range.clone()).unwrap_or_default();
        let kind = match event {
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if source.contains("<!--") => {
                HtmlComment
            }
            Event::Start(Tag::HtmlBlock) => Html,
            Event::InlineHtml(_) if !source.starts_with("</") => Html,
            Event::Start(Tag::Image { .. })
                if !source.starts_with("![]") || source.contains(char::is_whitespace) =>
            {
                LinkTitle
            }
            Event::Start(Tag::Link { title, .. }) if !title.is_empty() => LinkTitle,
            Event::Start(Tag::Link { dest_url, .. })
                if source.starts_with("[]") || dest_url.contains(char::is_whitespace) =>
            {
                LinkAddress
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                if info.contains(char::is_whitespace) =>
            {
                FenceInfo
            }
            Event::Start(Tag::TableCell) => {
                cells_end = range.end;
                continue;
            }
            Event::End(pulldown_cmark::TagEnd::TableRow)
                if markdown
                    .get(cells_end..range.end)
                    .is_some_and(|rest| rest.contains(char::is_alphanumeric)) =>
            {
                ExtraCells
            }
            _ => continue,
        };
        found.push((
            range.start + source.find("<!--").filter(|_| kind == HtmlComment).unwrap_or(0),
            kind,
        ));
    }
    found.extend(unrendered(covered_to, markdown.len()));

    let line_ends: Vec<usize> = markdown.match_indices('\n').map(|(at, _)| at).collect();
    let placed = found
        .into_iter()
        .map(|(at, kind)| Concealed { line: line_ends.partition_point(|end| *end < at) + 1, kind });
    placed.collect::<BTreeSet<_>>().into_iter().collect()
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
    /// Those of a sorted list that are on one line.
    pub fn on_line(sorted: &[Self], line: usize) -> &[Self] {
        &sorted[sorted.partition_point(|it| it.line < line)
            ..sorted.partition_point(|it| it.line <= line)]
    }
}
