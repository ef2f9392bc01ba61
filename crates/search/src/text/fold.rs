//! Removes the differences that a person who types a query does not care about.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

/// NFKC, with typographic hyphens and apostrophes made plain, and invisible characters dropped.
pub(crate) fn normalize(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut normal = String::with_capacity(text.len());
    for piece in text.split_inclusive(' ') {
        if piece.is_ascii() {
            normal.push_str(piece);
        } else {
            normal.extend(piece.chars().filter_map(plain).nfkc());
        }
    }
    Cow::Owned(normal)
}

/// Lower case, without accents.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|c| push_folded(c, &mut folded));
    folded
}

pub(crate) fn push_folded(c: char, folded: &mut String) {
    let Some(c) = plain(c) else { return };
    decompose_compatible(c, |base| {
        for lower in base.to_lowercase().filter(|&c| !is_accent(c)) {
            match lower {
                'ß' => folded.push_str("ss"),
                'æ' => folded.push_str("ae"),
                'œ' => folded.push_str("oe"),
                'þ' => folded.push_str("th"),
                'đ' | 'ð' => folded.push('d'),
                'ħ' => folded.push('h'),
                'ı' => folded.push('i'),
                'ł' => folded.push('l'),
                'ø' => folded.push('o'),
                'ς' => folded.push('σ'),
                // Hebrew's five final letters come just before their ordinary forms.
                'ך' | 'ם' | 'ן' | 'ף' | 'ץ' => {
                    folded.extend(char::from_u32(u32::from(lower) + 1))
                }
                other => folded.push(other),
            }
        }
    });
}

fn plain(c: char) -> Option<char> {
    match c {
        '\u{2010}' | '\u{2011}' => Some('-'),
        '’' | 'ʼ' => Some('\''),
        // NFKC would join the letters "TM" to the word before.
        '™' | '\u{200B}' => Some(' '),
        '\u{AD}' | '\u{200C}' | '\u{200D}' | '\u{2060}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' => {
            None
        }
        _ => Some(c),
    }
}

/// The marks that writers leave out. Those of kana and of Indic scripts make another word.
fn is_accent(c: char) -> bool {
    let is_hebrew_point = matches!(c, '\u{0591}'..='\u{05BD}' | '\u{05C1}' | '\u{05C2}');
    let is_arabic_vowel = matches!(c, '\u{0640}' | '\u{064B}'..='\u{065F}' | '\u{0670}');
    matches!(c, '\u{0300}'..='\u{036F}') || is_hebrew_point || is_arabic_vowel
}
