//! The sections of a body. People title them with Markdown's headings, and in many other ways.
//!
//! A title that is missed does double harm: its text is given below the title before it, which
//! may say the opposite.

use std::ops::Range;

use super::{
    bounds::{first_chars, starts_block},
    outline::{MAX_LEAD_CHARS, Scope, ends_in_colon},
};

/// Levels below the six of Markdown. Of two bold lines in a row, the first governs the second.
const OUTER_BOLD: u8 = 7;
const BOLD: u8 = 8;
/// A line such as "Never:", right between two bullets.
const LIST_LABEL: u8 = 9;
/// Boxes that are nested deeper lead nothing, which bounds how many leads a place can have.
const MAX_BOXES: usize = 8;

/// A line that starts a section.
pub(super) struct Title {
    pub(super) level: u8,
    pub(super) line: Range<usize>,
    /// Where its section ends at the latest.
    pub(super) until: usize,
}

/// The titles that Markdown does not take for headings, and the scopes of titled boxes, such as
/// `:::danger` and `<summary>`. `code` and `lists` are sorted.
pub(super) fn informal(
    body: &str,
    code: &[Range<usize>],
    lists: &[Range<usize>],
) -> (Vec<Title>, Vec<Scope>) {
    let around = |blocks: &[Range<usize>], at: usize| {
        blocks.get(blocks.partition_point(|it| it.end <= at)).filter(|it| it.start <= at).cloned()
    };
    let (mut titles, mut boxes, mut open) = (Vec::<Title>::new(), Vec::new(), Vec::new());
    let (mut lines, mut at, mut previous) = (body.split_inclusive('\n').peekable(), 0, "");
    let is_org = body.contains("\n** ")
        || body.contains("\n#+")
        || body.contains("\n* ") && has_lone_stars(body);
    let has_summary = body.contains("<summary");
    while let Some(whole) = lines.next() {
        let (text, line) = (whole.trim_end(), at..at + whole.trim_end().len());
        let above = std::mem::replace(&mut previous, text);
        at += whole.len();
        if text.is_empty() || around(code, line.start).is_some() {
            continue;
        }
        let inside = text.trim_start();
        if inside == ":::" || inside == "</details>" {
            boxes.extend(open.pop().map(|lead| Scope { lead, end: line.start }));
        } else if (inside.starts_with(":::") || has_summary && inside.contains("<summary"))
            && open.len() < MAX_BOXES
        {
            open.push(shortened(body, line));
        } else if let Some(level) = marked_level(text, is_org) {
            titles.push(Title { level, line, until: body.len() });
        } else if is_bold_title(text) && !is_prose(above) {
            let last = titles.last_mut().filter(|it| it.level == BOLD);
            if let Some(last) = last.filter(|it| body[it.line.end..line.start].trim().is_empty()) {
                last.level = OUTER_BOLD;
            }
            titles.push(Title { level: BOLD, line, until: body.len() });
        } else if ends_in_colon(text) && inside == text && !starts_block(text) {
            let list = around(lists, line.start)
                .filter(|_| lines.peek().is_some_and(|it| starts_block(it)));
            titles.extend(list.map(|list| Title { level: LIST_LABEL, line, until: list.end }));
        }
    }
    boxes.extend(open.into_iter().map(|lead| Scope { lead, end: body.len() }));
    (titles, boxes)
}

/// Each title governs the text up to the next one of its level or above.
pub(super) fn scopes(body: &str, mut titles: Vec<Title>) -> Vec<Scope> {
    titles.sort_by_key(|title| title.line.start);
    let (mut scopes, mut open) = (Vec::<Scope>::new(), Vec::new());
    for Title { level, line, until } in titles {
        while let Some((_, closed)) = open.pop_if(|(outer, _): &mut (u8, usize)| *outer >= level) {
            scopes[closed].end = scopes[closed].end.min(line.start);
        }
        open.push((level, scopes.len()));
        scopes.push(Scope { lead: shortened(body, line), end: until });
    }
    scopes
}

/// Whether a line is all bold, but for a sign before it and a colon after it.
pub(super) fn is_bold_title(line: &str) -> bool {
    let text = line.trim_start_matches(|it: char| !it.is_ascii() && !it.is_alphanumeric());
    let text = if text.len() < line.len() { text.trim_start() } else { text };
    ["**", "__"].iter().any(|mark| {
        let inside =
            text.trim_end_matches(':').strip_prefix(mark).and_then(|it| it.strip_suffix(mark));
        inside.is_some_and(|it| !it.contains(mark) && !it.contains('\n') && !it.ends_with('.'))
    })
}

fn is_prose(line: &str) -> bool {
    !line.is_empty() && !line.starts_with(' ') && !starts_block(line) && !is_bold_title(line)
}

/// The level of a heading as HTML, Logseq or Org writes it. The page's own title stays above all.
fn marked_level(line: &str, is_org: bool) -> Option<u8> {
    let run_of = |text: &str, mark: char| {
        let rest = text.trim_start_matches(mark);
        u8::try_from(text.len() - rest.len()).ok().filter(|it| *it > 0 && rest.starts_with(' '))
    };
    let level = match line.as_bytes() {
        [b'<', b'h' | b'H', digit @ b'1'..=b'6', b'>' | b' ', ..] => digit - b'0',
        [b'-', b' ', b'#', ..] => run_of(&line[2..], '#')?,
        [b'*', ..] if is_org => run_of(line, '*')?.saturating_add(1),
        _ => return None,
    };
    Some(level.clamp(2, 6))
}

/// Whether no two lines that start with a star stand together, as the items of a list would.
fn has_lone_stars(body: &str) -> bool {
    let lines = || body.lines().filter(|it| !it.trim().is_empty() && !it.starts_with(' '));
    lines()
        .zip(lines().skip(1))
        .all(|(one, next)| !one.starts_with("* ") || !next.starts_with("* "))
}

fn shortened(body: &str, line: Range<usize>) -> Range<usize> {
    line.start..line.start + first_chars(&body[line], MAX_LEAD_CHARS).len()
}
