//! Which lines of a Markdown body govern which: a heading its section, a table's header its rows,
//! a sentence the list that it opens, an item what is nested in it, and a fence its code.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{
    bounds::{first_chars, last_sentence_start, line_end, line_start},
    sections::{self, Title, is_bold_title},
};

/// Of a longer heading, opening sentence or item, only this much leads.
pub(super) const MAX_LEAD_CHARS: usize = 200;
/// A longer line of dashes below a table's header is padding, and takes room from the row.
const MAX_RULE_BYTES: usize = 60;
/// Blocks that are nested deeper lead nothing, which bounds how many leads a place can have.
const MAX_DEPTH: usize = 24;
/// A bold line is used as a heading, below the six levels that Markdown has.
const BOLD_LEVEL: u8 = 7;

const OUTDATED: [&str; 7] =
    ["obsolete", "deprecated", "outdated", "out of date", "superseded", "archived", "no longer"];

/// A lead, and the text after it that it governs.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub(super) lead: Range<usize>,
    pub(super) end: usize,
}

/// The body, or a block in it that holds other blocks.
#[derive(Default)]
struct Container {
    end: usize,
    /// For a list item, its own scope.
    item: Option<usize>,
    /// The level and the scope of each heading whose section is still open.
    headings: Vec<(u8, usize)>,
    /// The scope of the last paragraph, which opens the lists, tables, quotes and code after it.
    opener: Option<usize>,
}

#[derive(Default)]
struct Reader<'a> {
    body: &'a str,
    scopes: Vec<Scope>,
    current: Container,
    outer: Vec<Container>,
    /// The headings that are in no other block.
    titles: Vec<Title>,
    /// The paragraphs that announce the heading right after them.
    announcements: Vec<usize>,
    code: Vec<Range<usize>>,
    /// The lists that are in no other block.
    lists: Vec<Range<usize>>,
    /// A quote at the top that says that the whole page no longer holds.
    banner: Option<Range<usize>>,
}

/// The scopes of a body, in the order in which their leads end.
pub(super) fn scopes(body: &str) -> Vec<Scope> {
    let current = Container { end: body.len(), ..Container::default() };
    let mut reader = Reader { body, current, ..Reader::default() };
    let mut is_first_cell = false;
    // Some keyboards slip a no-break space in after `#`. Two spaces have as many bytes.
    let mended = body.contains("#\u{A0}").then(|| body.replace("#\u{A0}", "#  "));
    let markdown = mended.as_deref().unwrap_or(body);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let range = body.floor_char_boundary(range.start)..body.floor_char_boundary(range.end);
        match event {
            Event::Start(Tag::Heading { level, .. }) => reader.heading(level as u8, range),
            Event::Start(Tag::Paragraph) => reader.paragraph(range),
            Event::Start(Tag::Item) => {
                let item = reader.add(range.clone(), range.end);
                reader.enter(range.end, item);
            }
            Event::Start(Tag::List(_) | Tag::BlockQuote(_)) => {
                reader.block(&range);
                if reader.outer.is_empty() && matches!(event, Event::Start(Tag::List(_))) {
                    reader.lists.push(range.clone());
                } else if reader.outer.is_empty() && reader.titles.len() <= 1 {
                    reader.note_banner(&range);
                }
                reader.enter(range.end, None);
            }
            Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::BlockQuote(_)) => {
                reader.current = reader.outer.pop().unwrap_or_default();
            }
            Event::Start(Tag::Table(_)) => reader.table(range),
            Event::Start(Tag::TableRow) => is_first_cell = true,
            // The first cell says what its row is about.
            Event::Start(Tag::TableCell) if std::mem::take(&mut is_first_cell) => {
                reader.add(range.clone(), line_end(body, range.end));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                reader.block(&range);
                reader.code.push(range.clone());
                if matches!(kind, CodeBlockKind::Fenced(_)) {
                    reader.add(range.start..line_end(body, range.start), range.end);
                }
            }
            Event::Start(Tag::HtmlBlock) => reader.block(&range),
            Event::Rule => reader.current.opener = None,
            _ => {}
        }
    }
    reader.finish()
}

impl Reader<'_> {
    fn heading(&mut self, level: u8, range: Range<usize>) {
        let opener = self.current.opener.take();
        if self.outer.is_empty() {
            let announces = |it: &usize| {
                let lead = self.scopes[*it].lead.clone();
                points_ahead(&self.body[lead.clone()])
                    && self.body[lead.end..range.start].trim().is_empty()
            };
            let is_inner = self.titles.last().is_none_or(|last| last.level < level);
            self.announcements.extend(opener.filter(|it| is_inner && announces(it)));
            return self.titles.push(Title { level, line: range, until: self.body.len() });
        }
        while let Some((_, open)) = self.current.headings.pop_if(|(open, _)| *open >= level) {
            self.scopes[open].end = line_start(self.body, range.start);
        }
        let scope = self.add(range, self.current.end);
        self.current.headings.extend(scope.map(|scope| (level, scope)));
    }

    fn paragraph(&mut self, range: Range<usize>) {
        let text = self.body[range.clone()].trim_end();
        self.end_item_lead(range.end);
        if is_bold_title(text) && !self.outer.is_empty() {
            return self.heading(BOLD_LEVEL, range);
        }
        let announces = |it: &usize| ends_in_colon(&self.body[self.scopes[*it].lead.clone()]);
        if let Some(opener) = self.current.opener.filter(announces) {
            self.scopes[opener].end = range.end;
        }
        // As in `> [!WARNING] Not in production`, which is the title of its quote.
        if text.starts_with("[!") && !self.outer.is_empty() && self.current.headings.is_empty() {
            let title = self.add(range.start..line_end(self.body, range.start), self.current.end);
            self.current.headings.extend(title.map(|scope| (0, scope)));
        }
        if text.contains(':') || text.contains('：') {
            self.plain_lists(range.start, text);
        }
        let is_long = first_chars(text, MAX_LEAD_CHARS).len() < text.len();
        let last = is_long.then(|| last_sentence_start(text.trim_end_matches(['。', '？', '！'])));
        let start = range.start + last.flatten().unwrap_or(0);
        self.current.opener = self.add(start..range.end, range.end);
    }

    /// To Markdown, a list whose items start with "•", or with nothing, is one paragraph.
    fn plain_lists(&mut self, start: usize, paragraph: &str) {
        let (mut at, mut open) = (start, None::<usize>);
        for line in paragraph.split_inclusive('\n') {
            if ends_in_colon(line) {
                open.into_iter().for_each(|open| self.scopes[open].end = at);
                open = self.add(at..at + line.len(), start + paragraph.len());
            }
            at += line.len();
        }
    }

    fn table(&mut self, range: Range<usize>) {
        self.block(&range);
        let header_end = line_end(self.body, range.start);
        let rule_end = line_end(self.body, self.body.len().min(header_end + 1));
        let end = if rule_end - header_end <= MAX_RULE_BYTES { rule_end } else { header_end };
        // A row means nothing beyond its last named column, so a header is not shortened here.
        self.scopes.push(Scope { lead: line_start(self.body, range.start)..end, end: range.end });
    }

    fn note_banner(&mut self, quote: &Range<usize>) {
        let lead = first_chars(&self.body[quote.clone()], MAX_LEAD_CHARS);
        if self.banner.is_none() && OUTDATED.iter().any(|word| lead.to_lowercase().contains(word)) {
            self.banner = Some(quote.start..quote.start + lead.len());
        }
    }

    /// Notes a block that the paragraph before it opens.
    fn block(&mut self, range: &Range<usize>) {
        self.end_item_lead(range.start);
        self.current.opener.into_iter().for_each(|opener| self.scopes[opener].end = range.end);
    }

    fn end_item_lead(&mut self, at: usize) {
        if let Some(Scope { lead, .. }) = self.current.item.map(|item| &mut self.scopes[item]) {
            lead.end = lead.end.min(at).max(lead.start);
        }
    }

    fn enter(&mut self, end: usize, item: Option<usize>) {
        let inner = Container { end, item, ..Container::default() };
        self.outer.push(std::mem::replace(&mut self.current, inner));
    }

    fn add(&mut self, lead: Range<usize>, end: usize) -> Option<usize> {
        (self.outer.len() < MAX_DEPTH).then(|| {
            let lead_text = &self.body[lead.clone()];
            let start = lead.start + (lead_text.len() - lead_text.trim_start().len());
            // The marks of a list, a quote or a row come with it.
            let line = line_start(self.body, start);
            let has_only_marks = !self.body[line..start].contains(char::is_alphabetic);
            let start = if has_only_marks { line } else { start };
            let length = first_chars(&self.body[start..lead.end], MAX_LEAD_CHARS).len();
            self.scopes.push(Scope { lead: start..start + length, end });
            self.scopes.len() - 1
        })
    }

    fn finish(mut self) -> Vec<Scope> {
        let (informal, boxes) = sections::informal(self.body, &self.code, &self.lists);
        // To Markdown such a title may be part of a bullet, but nothing before it reaches past it.
        for Scope { lead, end } in &mut self.scopes {
            let next = informal.get(informal.partition_point(|it| it.line.start <= lead.start));
            *end = next.map_or(*end, |title| title.line.start.min(*end));
            lead.end = lead.end.min(*end);
        }
        self.titles.extend(informal);
        let sections = sections::scopes(self.body, self.titles);
        for announcement in self.announcements {
            let at = self.scopes[announcement].lead.start;
            let own = sections[..sections.partition_point(|it| it.lead.start < at)].last();
            self.scopes[announcement].end = own.map_or(self.body.len(), |section| section.end);
        }
        self.scopes.extend(sections.into_iter().chain(boxes));
        self.scopes.extend(self.banner.map(|lead| Scope { lead, end: self.body.len() }));
        for Scope { lead, .. } in &mut self.scopes {
            lead.end = lead.start + self.body[lead.clone()].trim_end().len();
        }
        self.scopes.retain(|it| !it.lead.is_empty() && it.lead.end + 1 < it.end);
        self.scopes.sort_by_key(|scope| scope.lead.end);
        self.scopes
    }
}

pub(super) fn ends_in_colon(text: &str) -> bool {
    text.trim_end().trim_end_matches(['*', '_']).ends_with([':', '：'])
}

/// Whether a paragraph speaks of what comes after it.
fn points_ahead(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_alphabetic());
    ends_in_colon(text) || words.any(|word| ["following", "below"].contains(&word))
}
