//! Picks the part of a body that shows why it matched, and puts what governs it above it.
//!
//! [`window`] finds the match. [`outline`] knows the **leads**: the headings, table headers and
//! opening lines without which a passage may mean something else. [`leads`] fits them in.

mod bounds;
mod folded;
mod leads;
mod needle;
mod outline;
mod sections;
mod window;

use std::{cell::OnceCell, ops::Range};

pub(crate) use needle::Needle;

use self::{leads::Leads, outline::Scope, window::Matches};
use crate::{Passage, Query};

/// How much of its line, on either side, a match needs in order to be understood.
const MARGIN_CHARS: usize = 200;

/// A passage of a body, below the lines that govern it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// Pieces of the body, in order, with `[…]` on a line wherever text is left out between two.
    pub text: String,
    /// The bytes of the last piece, which is the passage itself.
    pub passage: Range<usize>,
    /// The bytes that the passage was chosen for.
    pub matched: Range<usize>,
    /// False if there was no room even for the start of each line that governs it.
    pub has_context: bool,
}

/// Cuts excerpts from one body, which it parses at most once.
#[derive(Debug)]
pub struct Excerpter<'a> {
    body: &'a str,
    scopes: OnceCell<Vec<Scope>>,
}

/// The passage of `body` that holds the most of `query`, below its headings and whatever else
/// governs it, in at most `max_chars` characters.
///
/// If the body has none of the query's words, that is its beginning.
pub fn excerpt(query: &Query, body: &str, max_chars: usize) -> String {
    Excerpter::new(body).best(query, None, max_chars).text
}

impl<'a> Excerpter<'a> {
    /// For a body of Markdown or plain text.
    pub fn new(body: &'a str) -> Self {
        Self { body, scopes: OnceCell::new() }
    }

    /// As [`excerpt`]. It is from the passage that was `close` in meaning, unless another place has
    /// more of the query's words: a model cannot tell one row of a table from the next.
    pub fn best(&self, query: &Query, close: Option<Passage>, max_chars: usize) -> Excerpt {
        let (body, all) = (self.body, 0..self.body.len());
        let chars = body.chars().count();
        if chars <= max_chars {
            let text = body.trim().into();
            return Excerpt { text, passage: all.clone(), matched: all, has_context: true };
        }
        let close = close.map(|passage| passage.start..passage.end);
        let close = close.filter(|it| body.get(it.clone()).is_some_and(|it| !it.trim().is_empty()));
        let matches = Matches::new(&query.needles, body, self.scopes());
        let find = |room: usize| {
            // Some room is left for the words that lead up to the match.
            let max_bytes = (room - room / 5).saturating_mul(body.len()) / chars;
            let anywhere = matches.densest(&all, max_bytes);
            let Some(close) = &close else { return anywhere.map_or(0..0, |it| it.range) };
            let inside = matches.densest(close, max_bytes);
            let better = anywhere.filter(|it| it.outdoes(inside.as_ref()));
            better.or(inside).map_or(close.start..close.start, |it| it.range)
        };
        let room_below = |at| max_chars.saturating_sub(self.leads(at).chars()).max(max_chars / 2);

        let mut matched = find(max_chars);
        let room = room_below(matched.start);
        if self.chars_in(&matched) > room - room / 5 {
            matched = find(room);
        }
        let is_given_whole = |close: &&Range<usize>| {
            close.contains(&matched.start) && self.chars_in(close) <= room_below(close.start)
        };
        let shown = close.as_ref().filter(is_given_whole).unwrap_or(&matched).clone();
        self.around(shown, all, max_chars)
    }

    /// The bytes that `matched`, with as much of the text after them as fits in `max_chars`.
    /// The passage stays `within` these bytes, and is all of them if they fit.
    pub fn around(&self, matched: Range<usize>, within: Range<usize>, max_chars: usize) -> Excerpt {
        let within = self.clamp(within, &(0..self.body.len()));
        let matched = self.clamp(matched, &within);
        let (leads, chars) = (self.leads(within.start), self.chars_in(&within));
        if leads.chars() + chars <= max_chars {
            let text = leads.above(within.clone());
            return Excerpt { text, passage: within, matched, has_context: true };
        }

        let taken = self.leads(matched.start).chars() + self.chars_in(&matched);
        let spare = max_chars.saturating_sub(taken);
        let reach = (spare - spare / 3).max(max_chars / 5);
        let start =
            within.start + bounds::start_within(&self.body[within.start..matched.start], reach);
        let mut leads = self.leads(start);
        let has_context =
            leads.fit(max_chars - self.core_chars(start, &matched).min(max_chars / 2));
        let (rest, room) = (&self.body[start..within.end], max_chars - leads.chars());
        let passage =
            start..start + bounds::first_chars_keeping(rest, room, matched.end - start).len();
        Excerpt { text: leads.above(passage.clone()), passage, matched, has_context }
    }

    /// The size at which [`around`](Self::around) need not shorten the match or what governs it.
    pub fn chars_needed(&self, matched: Range<usize>) -> usize {
        let matched = self.clamp(matched, &(0..self.body.len()));
        let start = bounds::start_within(&self.body[..matched.start], MARGIN_CHARS);
        self.leads(start).chars() + self.core_chars(start, &matched)
    }

    /// The characters from `start` to the end of the line that matched.
    fn core_chars(&self, start: usize, matched: &Range<usize>) -> usize {
        let rest = self.body[matched.end..].chars().take_while(|it| *it != '\n');
        self.chars_in(&(start..matched.end)) + rest.take(MARGIN_CHARS).count()
    }

    fn leads(&self, at: usize) -> Leads<'a> {
        // Nothing governs the start, so a body that is given whole is never parsed.
        Leads::of(self.body, if at == 0 { &[] } else { self.scopes() }, at)
    }

    fn scopes(&self) -> &[Scope] {
        self.scopes.get_or_init(|| outline::scopes(self.body))
    }

    fn chars_in(&self, range: &Range<usize>) -> usize {
        self.body[range.clone()].chars().count()
    }

    fn clamp(&self, range: Range<usize>, outer: &Range<usize>) -> Range<usize> {
        let start = self.body.floor_char_boundary(range.start.clamp(outer.start, outer.end));
        start..self.body.floor_char_boundary(range.end.clamp(start, outer.end))
    }
}
