//! Judges whether a hit is about what the query is about.
//!
//! A rank says only that no other document is better. This looks at one passage and the query
//! alone, so it means the same among ten documents as among a hundred thousand.

use rustc_hash::FxHashSet;

use crate::Query;
use crate::query::Term;
use crate::text::filler;
use crate::text::script::is_unspaced;
use crate::text::term::{self, Token};

/// The evidence from words that makes a passage relevant. One telling word gives 1.
const ENOUGH_WORDS: f32 = 0.89;
/// This much is enough whatever the model or the cues say, since they lack rare names and
/// identifiers. A query of one word needs only that word.
const SURE_WORDS: f32 = 1.1;
/// The closeness in meaning that makes a passage relevant.
const ENOUGH_CLOSENESS: f32 = 0.29;
/// How much closer it must be if the query has an [unknown subject](is_unknown_subject).
const UNKNOWN_SUBJECT_MARGIN: f32 = 0.03;
/// What evidence from words adds to closeness, for each point beyond [`ENOUGH_WORDS`].
const WORDS_AS_CLOSENESS: f32 = 0.2;

/// A passage of more bytes than this starts to match by accident, and at the second, does so fully.
const ACCIDENT_BYTES: [f32; 2] = [200.0, 450.0];
/// How much evidence from words, and how much closeness, is then put down to accident.
const ACCIDENTAL_WORDS: f32 = 0.1;
const ACCIDENTAL_CLOSENESS: f32 = 0.03;

/// Cues are written to be matched, so in a document that has them, this share of the evidence
/// must come from them and the title.
const CUE_SHARE: f32 = 0.7;
/// Cues are closer than a passage to any question, so such a document needs more closeness,
/// and words add to it from a lower level.
const ENOUGH_CLOSENESS_WITH_CUES: f32 = 0.48;
const CUE_WORDS_AS_CLOSENESS: f32 = 0.3;
const CUE_WORDS_FLOOR: f32 = 0.3;

const EVERYDAY_WEIGHT: f32 = 0.2;
/// Pairs of characters overlap, so each says less than a word.
const UNSPACED_WEIGHT: f32 = 0.7;
const TITLE_WEIGHT: f32 = 1.5;
const NEAR_WEIGHT: f32 = 0.7;
/// For two words that stand together in both texts, and for an identifier as written.
const TOGETHER_BONUS: f32 = 0.5;
/// A word that is in up to this share of the documents counts in full.
const RARE_SHARE: f32 = 1.0 / 30.0;
/// One that is in this much more of them counts half.
const COMMON_SHARE: f32 = 0.1;
const LONG_WORD_LETTERS: usize = 9;
const UNKNOWN_SUBJECT_WEIGHT: f32 = 5.0;
/// A longer query matches more words by accident, so it must match more: twice the words need a
/// quarter more evidence.
const LENGTH_EXPONENT: f32 = 0.35;

/// How strongly a passage speaks of a query's subject.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Relevance(f32);

impl Relevance {
    /// Judges a `passage` of about 500 characters under its document's [`title`](crate::Document::title).
    ///
    /// The query should be [prepared](crate::Index::prepare). `closeness` comes from
    /// [`Comparison::closeness`](crate::Comparison::closeness). Without it, words alone decide.
    pub fn of(query: &Query, title: &str, passage: &str, closeness: Option<f32>) -> Self {
        let (title, cues) = crate::split_title(title);
        let found = Found::in_texts(query, title, passage);
        if is_the_title(query, title) || found.is_a_lone_number(query) {
            return Self(1.0);
        }
        if !names_a_known_subject(query) {
            return Self(0.0);
        }
        let ([short, long], is_one_word) = (ACCIDENT_BYTES, query.terms.len() == 1);
        let accident = ((passage.len() as f32 - short) / (long - short)).clamp(0.0, 1.0);
        let own =
            found.best_evidence(query) - f32::from(!is_one_word) * accident * ACCIDENTAL_WORDS;
        let sure = if is_one_word { own } else { own / SURE_WORDS };

        let (words, bonus, needed) = if cues.is_empty() {
            let bonus = WORDS_AS_CLOSENESS * (own - ENOUGH_WORDS).max(0.0);
            (own, bonus, ENOUGH_CLOSENESS + accident * ACCIDENTAL_CLOSENESS)
        } else {
            let evidence = |text: &str| Found::in_texts(query, title, text).best_evidence(query);
            let words = CUE_SHARE * evidence(cues)
                + (1.0 - CUE_SHARE) * evidence(&format!("{passage}\n{cues}"));
            (
                words,
                CUE_WORDS_AS_CLOSENESS * (words - CUE_WORDS_FLOOR).max(0.0),
                ENOUGH_CLOSENESS_WITH_CUES,
            )
        };
        let has_unknown = query.terms.iter().any(|it| it.is_typed && is_unknown_subject(it));
        let needed = needed + f32::from(has_unknown) * UNKNOWN_SUBJECT_MARGIN;
        Self(
            sure.max(
                closeness.map_or(words / ENOUGH_WORDS, |closeness| (closeness + bonus) / needed),
            ),
        )
    }

    /// Whether closeness in meaning can change [`of`](Self::of) for this prepared query.
    pub fn depends_on_meaning(query: &Query) -> bool {
        names_a_known_subject(query)
    }

    /// Whether the passage is worth showing to someone who did not ask for it.
    pub fn is_enough(self) -> bool {
        self.0 >= 1.0
    }
}

/// Whether the query has all the title's words and no others, even if they are everyday words.
fn is_the_title(query: &Query, title: &str) -> bool {
    let title = Query::new(title);
    !title.is_empty()
        && title.terms.len() == query.terms.len()
        && title.places.keys().all(|term| query.places.contains_key(term))
}

/// False for "run the tests", which has no subject, and for "How do we deploy to Kubernetes?" if
/// no document has that name.
fn names_a_known_subject(query: &Query) -> bool {
    let subjects = || query.terms.iter().filter(|term| !filler::is_everyday(&term.text));
    let unknown_names = subjects().filter(|term| term.is_name && is_unknown(term)).count();
    2 * unknown_names < subjects().count()
}

fn is_unknown(term: &Term) -> bool {
    term.share == Some(0.0) && term.near.is_empty()
}

/// A long word that no document has is often the very subject, such as "autovacuum".
fn is_unknown_subject(term: &Term) -> bool {
    let letters = term.second_chance.as_ref().map_or(0, |word| word.folded.chars().count());
    is_unknown(term) && letters >= LONG_WORD_LETTERS
}

/// How much a term says about the query's subject.
fn weight(term: &Term) -> f32 {
    let kind = match &term.text {
        text if filler::is_everyday(text) => EVERYDAY_WEIGHT,
        text if text.starts_with(is_unspaced) => UNSPACED_WEIGHT,
        _ if is_unknown_subject(term) => UNKNOWN_SUBJECT_WEIGHT,
        _ => 1.0,
    };
    kind * term.single_weight
        / (1.0 + (term.share.unwrap_or(0.0) - RARE_SHARE).max(0.0) / COMMON_SHARE)
}

/// What a title and a passage have of a query.
struct Found {
    /// For each term of the query, how fully it is there.
    strengths: Vec<f32>,
    /// The places of terms that follow one another, apart from filler.
    pairs: FxHashSet<(usize, usize)>,
    /// The first piece of each identifier that is there as written.
    identifiers: FxHashSet<usize>,
}

impl Found {
    fn in_texts(query: &Query, title: &str, passage: &str) -> Self {
        let strengths = vec![0.0; query.terms.len()];
        let mut found = Self { strengths, pairs: <_>::default(), identifiers: <_>::default() };
        for (text, strength) in [(title, TITLE_WEIGHT), (passage, 1.0)] {
            let mut previous = None;
            let mut add = |term: &str| {
                if !term.starts_with('~') {
                    let place = found.add(query, term, strength);
                    found.pairs.extend(std::mem::replace(&mut previous, place).zip(place));
                }
            };
            term::for_each_token(text, |_, token| match token {
                Token::Word(word) => {
                    add(&term::stemmed(word));
                    term::besides_stem(word).for_each(|term| add(&term));
                }
                Token::Term(term) => add(term),
            });
        }
        found
    }

    /// Whether the query is one number, such as a port, and that is there. "2" only picks an option.
    fn is_a_lone_number(&self, query: &Query) -> bool {
        let is_number = |text: &str| text.len() > 2 && text.bytes().all(|it| it.is_ascii_digit());
        matches!(&query.terms[..], [term] if is_number(&term.text) && self.strengths[0] > 0.0)
    }

    /// Notes a term of the text, and returns its place in the query if it has one.
    fn add(&mut self, query: &Query, term: &str, strength: f32) -> Option<usize> {
        let identifiers = query.literals.iter().filter(|literal| literal.sequence == [term]);
        self.identifiers.extend(identifiers.filter_map(|literal| literal.pieces.first()));
        let near = || query.terms.iter().position(|it| it.near.iter().any(|near| near == term));
        let (place, strength) = match query.places.get(term) {
            Some(&place) => (place, strength),
            None => (near()?, NEAR_WEIGHT * strength),
        };
        self.strengths[place] = self.strengths[place].max(strength);
        Some(place)
    }

    /// Pasted logs must not drown the question, and may themselves be what a page is about.
    fn best_evidence(&self, query: &Query) -> f32 {
        let parts: [fn(&Term) -> bool; 3] = [|it| it.is_typed, |it| it.reports_trouble, |_| true];
        parts.map(|part| self.evidence(query, part)).into_iter().fold(0.0, f32::max)
    }

    /// The weight of the `counted` terms that are there, against the weight of all of them.
    fn evidence(&self, query: &Query, counted: fn(&Term) -> bool) -> f32 {
        let counted_weight = |term| if counted(term) { weight(term) } else { 0.0 };
        let weights: Vec<f32> = query.terms.iter().map(counted_weight).collect();
        let matched: f32 = weights.iter().zip(&self.strengths).map(|(a, b)| a * b).sum();

        let mut unseen = self.pairs.clone();
        let pairs =
            query.order.windows(2).filter(|it| it[0] != it[1] && unseen.remove(&(it[0], it[1])));
        let together: f32 = pairs.map(|pair| weights[pair[0]].min(weights[pair[1]])).sum();
        let identifiers = self.identifiers.iter().filter(|&&piece| weights[piece] > 0.0).count();

        let length = weights.iter().sum::<f32>().max(1.0).powf(LENGTH_EXPONENT);
        (matched + TOGETHER_BONUS * (together + identifiers as f32)) / length
    }
}
