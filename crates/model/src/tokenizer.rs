//! BERT's uncased WordPiece tokenizer.
//!
//! A hook loads the model anew for every prompt. The general `tokenizers` crate takes longer to
//! load than the network does, and this model needs only the few rules below.

use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

use crate::{shape::MAX_TOKENS, vocabulary::Vocabulary};

const UNKNOWN: u16 = 100;
const START: u16 = 101;
const END: u16 = 102;
const MAX_TEXT_TOKENS: usize = MAX_TOKENS - [START, END].len();
/// A longer word is one unknown token.
const MAX_WORD_CHARS: usize = 100;

pub(crate) struct Tokenizer(pub(crate) Vocabulary);

impl Tokenizer {
    /// The tokens that the model reads. The end of a long text is left out.
    pub(crate) fn encode(&self, text: &str) -> Vec<u16> {
        let mut tokens = Vec::new();
        self.fill(text, &mut tokens);
        tokens.truncate(MAX_TEXT_TOKENS);
        [&[START], &tokens[..], &[END]].concat()
    }

    /// How many bytes at the start of `text` the model can read after `lead`, in whole words.
    pub(crate) fn fitting_bytes(&self, lead: &str, text: &str) -> usize {
        let mut tokens = Vec::new();
        self.fill(lead, &mut tokens);
        self.fill(text, &mut tokens)
    }

    /// Adds tokens until there are too many, and returns how many bytes of `text` fitted.
    fn fill(&self, text: &str, tokens: &mut Vec<u16>) -> usize {
        let (mut word, mut word_start) = (String::new(), 0);
        let ending = [(text.len(), ' ')];
        for (at, original) in text.char_indices().chain(ending).filter(|&(_, c)| !is_dropped(c)) {
            let bases = [original].into_iter().nfd().filter(|c| !c.is_mark_nonspacing());
            for c in bases.flat_map(char::to_lowercase) {
                if !c.is_whitespace() && !stands_alone(c) {
                    word.push(c);
                    continue;
                }
                self.add_word(&std::mem::take(&mut word), tokens);
                if tokens.len() > MAX_TEXT_TOKENS {
                    return word_start;
                }
                if !c.is_whitespace() {
                    self.add_word(c.encode_utf8(&mut [0; 4]), tokens);
                    if tokens.len() > MAX_TEXT_TOKENS {
                        return at;
                    }
                }
                word_start = text.len().min(at + original.len_utf8());
            }
        }
        text.len()
    }

    /// Takes the longest known piece each time. If any part is unknown, the whole word is.
    fn add_word(&self, word: &str, tokens: &mut Vec<u16>) {
        if word.chars().nth(MAX_WORD_CHARS).is_some() {
            return tokens.push(UNKNOWN);
        }
        let (first, mut rest, mut mark) = (tokens.len(), word, "");
        while !rest.is_empty() {
            let marked = [mark, rest].concat();
            let lengths = rest.char_indices().rev().map(|(at, c)| at + c.len_utf8());
            let known = |length| Some((length, self.0.token(&marked[..mark.len() + length])?));
            let Some((length, token)) = lengths.filter_map(known).next() else {
                tokens.truncate(first);
                return tokens.push(UNKNOWN);
            };
            tokens.push(token);
            (rest, mark) = (&rest[length..], "##");
        }
    }
}

fn is_dropped(c: char) -> bool {
    c == char::REPLACEMENT_CHARACTER || c.is_other() && !matches!(c, '\t' | '\n' | '\r')
}

/// Punctuation and Chinese characters are words by themselves.
fn stands_alone(c: char) -> bool {
    let is_chinese = matches!(c,
        '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{2A6DF}' | '\u{2A700}'..='\u{2CEAF}' | '\u{2F800}'..='\u{2FA1F}');
    is_chinese || c.is_ascii_punctuation() || !c.is_ascii() && c.is_punctuation()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn small() -> Tokenizer {
        let vocab = r###"{"cafe": 1, "##s": 2, "caf": 3, ",": 4, "猫": 5, "a": 6, "##a": 7}"###;
        let file = format!(r#"{{"model": {{"vocab": {vocab}}}}}"#);
        Tokenizer(Vocabulary::parse(file.as_bytes()).unwrap())
    }

    #[test]
    fn words_are_folded_and_cut_into_their_longest_pieces() {
        let tokens = small().encode("Caf\u{AD}És,a猫a\tcafx");
        assert_eq!(tokens, [START, 1, 2, 4, 6, 5, 6, UNKNOWN, END]);
    }

    #[test]
    fn a_passage_ends_with_the_last_word_that_fits_after_its_title() {
        assert_eq!(small().fitting_bytes("a a a", &"cafes ".repeat(200)), 125 * "cafes ".len());
        assert_eq!(small().fitting_bytes("a", "cafes"), "cafes".len());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64)
        })]

        #[test]
        fn text_in_any_script_is_cut_where_all_of_the_start_is_read(
            text in r"(?s)(.|[a ,猫한がİ≠\u{301}\u{0}]){0,1500}",
        ) {
            let (tokenizer, mut tokens) = (small(), Vec::new());
            let start = &text[..tokenizer.fitting_bytes("", &text)];
            prop_assert_eq!(tokenizer.fill(start, &mut tokens), start.len());
            prop_assert!(tokenizer.encode(&text)[1..].starts_with(&tokens));
        }
    }
}
