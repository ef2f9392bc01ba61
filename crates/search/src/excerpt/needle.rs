//! Finds a part of a query in folded text, without analyzing the text.

use std::ops::Range;

use memchr::memmem::Finder;

use crate::text::fold::fold;
use crate::text::script::is_letter;
use crate::text::term;

/// A phrase or an identifier as written outweighs its words.
const LITERAL_WEIGHT: f32 = 3.0;
/// A word inside a longer one may be a hump of `camelCase`, or an accident.
const INSIDE_WEIGHT: f32 = 0.05;
const NEAR_WEIGHT: f32 = 0.5;
/// No ending that a stemmer takes off has more characters.
const MAX_ENDING: usize = 16;
/// How many words [`has_stem`] remembers its answer for.
const MAX_FORMS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Needle {
    /// Bytes that every match begins with.
    finder: Finder<'static>,
    kind: Kind,
    weight: f32,
}

#[derive(Clone, Debug)]
enum Kind {
    Word { folded: String, stem: String },
    Literal,
    Characters,
}

impl Needle {
    /// Any form of `word`.
    pub(crate) fn word(word: &str, stem: &str, weight: f32) -> Self {
        let folded = fold(word);
        let shared = folded.chars().zip(stem.chars()).take_while(|(a, b)| a == b);
        let shared = &folded[..shared.map(|(c, _)| c.len_utf8()).sum()];
        // The last letter may differ from form to form: "study", "studies"; "make", "making".
        let root = shared.strip_suffix(['e', 'i']).filter(|root| root.len() > 1).unwrap_or(shared);
        // Some stemmers also take off a prefix.
        let root = if !root.is_empty() {
            root
        } else if folded.contains(stem) {
            stem
        } else {
            &folded
        };
        let finder = Finder::new(root).into_owned();
        Self { finder, kind: Kind::Word { folded, stem: stem.to_owned() }, weight }
    }

    /// Any word with the stem that stands in for a word of the query.
    pub(crate) fn near(stem: &str) -> Self {
        Self::word(stem, stem, NEAR_WEIGHT)
    }

    /// Just this text, and not as a part of longer words.
    pub(crate) fn literal(text: &str) -> Self {
        let finder = Finder::new(fold(text).trim()).into_owned();
        Self { finder, kind: Kind::Literal, weight: LITERAL_WEIGHT }
    }

    /// These characters of an unspaced script.
    pub(crate) fn characters(text: &str, weight: f32) -> Self {
        Self { finder: Finder::new(&fold(text)).into_owned(), kind: Kind::Characters, weight }
    }

    /// The matches in `text`, and their weight. Those inside longer words are a last resort.
    pub(super) fn find(&self, text: &str) -> (Vec<Range<usize>>, f32) {
        let (mut whole, mut inside, mut forms) = (Vec::new(), Vec::new(), Vec::new());
        let length = self.finder.needle().len();
        for start in self.finder.find_iter(text.as_bytes()).take_while(|_| length > 0) {
            let end = start + length;
            let starts_word = !text[..start].ends_with(is_letter);
            match &self.kind {
                Kind::Characters => whole.push(start..end),
                Kind::Literal if starts_word && !text[end..].starts_with(is_letter) => {
                    whole.push(start..end)
                }
                Kind::Literal => inside.push(start..end),
                Kind::Word { folded, stem } => {
                    let ending = text[end..].chars().take(MAX_ENDING).take_while(|&c| is_letter(c));
                    let word = &text[start..end + ending.map(char::len_utf8).sum::<usize>()];
                    if starts_word && (word == folded || has_stem(word, stem, &mut forms)) {
                        whole.push(start..start + word.len());
                    } else if word.starts_with(folded.as_str()) || word == stem {
                        inside.push(start..end);
                    }
                }
            }
        }
        if whole.is_empty() { (inside, INSIDE_WEIGHT) } else { (whole, self.weight) }
    }
}

fn has_stem<'a>(word: &'a str, stem: &str, forms: &mut Vec<(&'a str, bool)>) -> bool {
    if let Some(&(_, verdict)) = forms.iter().find(|(form, _)| *form == word) {
        return verdict;
    }
    let verdict = word == stem || term::stemmed(word) == stem;
    if forms.len() < MAX_FORMS {
        forms.push((word, verdict));
    }
    verdict
}
