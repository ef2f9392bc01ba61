//! Tells what a person typed from the logs or code that they pasted, and bounds both.

use rustc_hash::FxHashSet;

use crate::text::passages::passages;

/// More than this is not read, which bounds the time of a search.
const MAX_BYTES: usize = 8 << 10;
/// More prose than this is a pasted document, with the question at one of its ends.
const MAX_TYPED_BYTES: usize = 1_000;
/// A longer line is cut into sentences.
const MAX_LINE_BYTES: usize = 3_000;
const MAX_SENTENCE_BYTES: usize = 400;
/// More than any small model reads.
const MAX_EMBEDDED_BYTES: usize = 2_000;
/// A pasted line with one of these is kept before the others.
const SIGNS_OF_TROUBLE: [&str; 6] = ["error", "fatal", "fail", "panic", "exception", "denied"];

pub(super) struct Prompt {
    /// The person's own words. If those cannot be told apart, it is the whole text.
    pub(super) typed: String,
    pub(super) pasted: String,
}

impl Prompt {
    pub(super) fn split(text: &str) -> Self {
        if text.len() <= MAX_LINE_BYTES && !text.trim().contains('\n') {
            return Self { typed: text.to_owned(), pasted: String::new() };
        }
        let lines = distinct_lines(text);
        let mut is_typed = prose_lines(&lines);
        let typed_lines = lines.iter().zip(&is_typed).filter(|(_, typed)| **typed);
        if typed_lines.map(|(line, _)| line.len()).sum::<usize>() > MAX_TYPED_BYTES {
            for (place, typed) in is_typed.iter_mut().enumerate() {
                let is_at_an_end = place == 0 || place + 1 == lines.len();
                *typed &= is_at_an_end && lines[place].len() <= MAX_SENTENCE_BYTES;
            }
        }
        let (typed, pasted): (Vec<_>, Vec<_>) = lines.iter().zip(is_typed).partition(|it| it.1);
        let [typed, pasted] = [typed, pasted]
            .map(|lines| most_telling(lines.into_iter().map(|(line, _)| *line).collect()));
        match typed.is_empty() {
            true => Self { typed: pasted, pasted: typed },
            false => Self { typed, pasted },
        }
    }

    /// The typed text, and both parts together if they differ.
    pub(super) fn readings(&self) -> Vec<String> {
        let both = (!self.pasted.is_empty()).then(|| format!("{}\n{}", self.typed, self.pasted));
        let cut = |text: String| text[..text.floor_char_boundary(MAX_EMBEDDED_BYTES)].to_owned();
        [self.typed.clone()].into_iter().chain(both).map(cut).collect()
    }
}

/// The lines, without those that repeat an earlier one but for its numbers, as log lines do.
fn distinct_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if line.len() <= MAX_LINE_BYTES {
            lines.push(line);
            continue;
        }
        for sentence in line.split_inclusive(['?', '。']).flat_map(|it| it.split_inclusive(". ")) {
            let pieces = passages(sentence, |_| MAX_SENTENCE_BYTES);
            lines.extend(pieces.map(|range| sentence[range].trim()));
        }
    }
    if text.len() > MAX_TYPED_BYTES {
        let mut seen = FxHashSet::default();
        lines.retain(|line| {
            let words = line.split(|c: char| !c.is_alphanumeric());
            let plain = words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric));
            // The marks of a code block must stay in pairs.
            is_fence(line) || seen.insert(plain.collect::<Vec<_>>())
        });
    }
    lines
}

fn prose_lines(lines: &[&str]) -> Vec<bool> {
    let mut in_code = false;
    let is_typed = |line: &&str| {
        in_code ^= is_fence(line);
        !in_code && is_prose(line)
    };
    lines.iter().map(is_typed).collect()
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

/// Whether a line begins with a letter, and is mostly plain words.
fn is_prose(line: &str) -> bool {
    let is_plain = |word: &&str| {
        let inner = word.trim_matches(|c| "()\"“”'`.,?!:;".contains(c));
        let fits = |c: char| c.is_alphabetic() || !c.is_ascii() || "'-".contains(c);
        !inner.is_empty() && inner.chars().all(fits)
    };
    let (words, plain) = (line.split_whitespace(), line.split_whitespace().filter(is_plain));
    line.starts_with(char::is_alphabetic) && 3 * plain.count() >= 2 * words.count()
}

/// As many lines as fit: those that report trouble first, then those nearest to either end.
fn most_telling(lines: Vec<&str>) -> String {
    let mut places: Vec<usize> = (0..lines.len()).collect();
    if lines.iter().map(|line| line.len() + 1).sum::<usize>() > MAX_BYTES {
        places.sort_by_cached_key(|&place| {
            let (line, from_end) =
                (lines[place].to_lowercase(), place.min(lines.len() - 1 - place));
            let is_trouble = SIGNS_OF_TROUBLE.iter().any(|sign| line.contains(sign));
            (from_end > 0, !is_trouble, from_end)
        });
    }
    let mut room = MAX_BYTES;
    let fits = |line: &&str| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
    places.into_iter().map(|place| lines[place]).filter(fits).collect::<Vec<_>>().join("\n")
}
