//! Which characters make words.

use unicode_normalization::char::is_combining_mark;

/// A character of a word, in a script that puts spaces between words.
pub(crate) fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
    }
}

/// A character of a script without spaces, or of Korean, which joins particles to its words.
pub(crate) fn is_unspaced(c: char) -> bool {
    let is_kana = matches!(c, '\u{3040}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}');
    let is_hangul = matches!(c, '\u{1100}'..='\u{11FF}' | '\u{AC00}'..='\u{D7FF}');
    let is_thai_lao_burmese_or_khmer =
        matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}');
    is_han(c)
        || is_hangul
        || (is_kana || is_thai_lao_burmese_or_khmer)
            && (c.is_alphanumeric() || is_combining_mark(c))
}

pub(crate) fn is_latin(c: char) -> bool {
    c < '\u{0250}'
}

/// A letter of Hebrew or Arabic, which write few vowels and attach small words to the next one.
pub(crate) fn omits_vowels(c: char) -> bool {
    matches!(c, '\u{05D0}'..='\u{05EA}' | '\u{0620}'..='\u{06D3}')
}

/// A Chinese character, which often is a word by itself.
pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '々'..='〇' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// Each character of `run` as text, with the pair that it begins.
pub(crate) fn characters_and_pairs(run: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    run.char_indices().map(|(start, c)| {
        let end = start + c.len_utf8();
        let pair = run[end..].chars().next().map(|next| &run[start..end + next.len_utf8()]);
        (&run[start..end], pair)
    })
}
