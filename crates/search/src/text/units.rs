//! Cuts normalized text into words, compounds and runs of unspaced script.

use super::script::{is_letter, is_unspaced};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit<'a> {
    /// Letters and digits only.
    Word(&'a str),
    /// Words joined or marked by punctuation: `OPS-42`, `@acme/ui`, `C#`.
    Compound(&'a str),
    /// Characters of a script that does not show where words end.
    Run(&'a str),
}

const JOINERS: [&str; 8] = ["::", "__", ".", "-", "_", "/", "@", ":"];
const PREFIXES: [&str; 4] = ["--", "@", "#", "."];
const SUFFIXES: [&str; 3] = ["++", "+", "#"];
const CLITICS: [&str; 7] = ["s", "t", "d", "m", "ll", "re", "ve"];

pub(crate) fn units(text: &str) -> impl Iterator<Item = Unit<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = end_of(text, at, |c| !is_letter(c) && (c.is_ascii() || !is_unspaced(c)));
        let word_end = end_of(text, start, is_letter);
        let unit;
        (unit, at) = if word_end > start {
            spaced_unit(text, start, word_end)
        } else {
            let end = end_of(text, start, is_unspaced);
            (Unit::Run(&text[start..end]), end)
        };
        (at > start).then_some(unit)
    })
}

fn end_of(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> usize {
    let is_ascii_member = |byte: &u8| byte.is_ascii() && belongs(char::from(*byte));
    let at = from + text.bytes().skip(from).take_while(is_ascii_member).count();
    match text.as_bytes().get(at) {
        Some(0x80..) => text[at..].find(|c| !belongs(c)).map_or(text.len(), |length| at + length),
        _ => at,
    }
}

/// The unit around the word at `start..word_end`, and where to go on.
fn spaced_unit(text: &str, start: usize, word_end: usize) -> (Unit<'_>, usize) {
    let word = &text[start..word_end];
    if text[..start].ends_with(' ') && text[word_end..].starts_with(' ') {
        return (Unit::Word(word), word_end);
    }
    let mut end = word_end;
    while let Some(joiner) = affix(&text[end..], &JOINERS, |rest| rest.starts_with(is_letter)) {
        end = end_of(text, end + joiner.len(), is_letter);
    }
    let ends_word = |rest: &str| !rest.starts_with(|c: char| is_letter(c) && !c.is_numeric());
    end += affix(&text[end..], &SUFFIXES, ends_word).map_or(0, str::len);
    let whole = &text[start - prefix_length(&text[..start])..end];
    let clitic = clitic(&text[end..]);
    let unit = match clitic {
        Some("t" | "T") => Unit::Word("not"),
        _ if whole.len() == word.len() => Unit::Word(word),
        _ => Unit::Compound(whole),
    };
    (unit, end + clitic.map_or(0, |clitic| clitic.len() + 1))
}

fn affix<'a>(text: &str, affixes: &[&'a str], fits: impl Fn(&str) -> bool) -> Option<&'a str> {
    affixes.iter().copied().find(|affix| text.strip_prefix(affix).is_some_and(&fits))
}

fn prefix_length(before: &str) -> usize {
    let opens = |c: char| c.is_whitespace() || "([`'\"“*".contains(c);
    let stands_free = |rest: &str| rest.chars().next_back().is_none_or(opens);
    let prefix =
        PREFIXES.iter().find(|&prefix| before.strip_suffix(prefix).is_some_and(stands_free));
    prefix.map_or(0, |prefix| prefix.len())
}

/// The ending of `Ada's` or `don't`, if `after` begins with one.
fn clitic(after: &str) -> Option<&str> {
    let rest = after.strip_prefix('\'')?;
    let ending = &rest[..end_of(rest, 0, is_letter)];
    CLITICS.iter().any(|clitic| clitic.eq_ignore_ascii_case(ending)).then_some(ending)
}

#[cfg(test)]
mod tests {
    use super::Unit::{Compound, Run, Word};
    use super::*;

    #[test]
    fn punctuation_of_the_sentence_stays_out_of_identifiers() {
        let found: Vec<_> = units("Ada's (@acme/ui), _C#_ isn't.. v2 東京のOPS-42.").collect();
        let expected = [
            Word("Ada"),
            Compound("@acme/ui"),
            Compound("C#"),
            Word("not"),
            Word("v2"),
            Run("東京の"),
            Compound("OPS-42"),
        ];
        assert_eq!(found, expected);
    }
}
