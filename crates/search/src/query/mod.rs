//! What a query asks for.

mod reader;

use crate::excerpt::Needle;

/// A query, read once for ranking and for excerpts. Any text is one: there is no syntax to get wrong.
#[derive(Clone, Debug, Default)]
pub struct Query {
    text: String,
    pub(crate) terms: Vec<WeightedTerm>,
    pub(crate) literals: Vec<Literal>,
    pub(crate) needles: Vec<Needle>,
}

#[derive(Clone, Debug)]
pub(crate) struct WeightedTerm {
    pub(crate) text: String,
    pub(crate) weight: f32,
}

/// An identifier or a phrase, which is worth more as written than in pieces.
#[derive(Clone, Debug)]
pub(crate) struct Literal {
    /// The terms that must follow one another.
    pub(crate) sequence: Vec<String>,
    /// Its pieces, as places in [`Query::terms`].
    pub(crate) pieces: Vec<usize>,
    /// At 1, a match is worth all that its pieces could score.
    pub(crate) strength: f32,
}

impl Query {
    /// Reads `text`. Words in double quotes are a phrase.
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), ..reader::read(text) }
    }

    /// The text as it was given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether there is nothing but filler and punctuation, so that no search finds anything.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }
}
