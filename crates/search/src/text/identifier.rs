//! Takes identifiers apart.

use super::script::is_letter;

/// `v3.14` names the same thing as `3.14`.
pub(crate) fn without_version_mark(compound: &str) -> &str {
    let is_dotted_number = |rest: &&str| {
        let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        after_digits.len() < rest.len() && after_digits.starts_with('.')
    };
    compound.strip_prefix(['v', 'V']).filter(is_dotted_number).unwrap_or(compound)
}

/// Each word of a compound, with the link that joins it to the word before.
///
/// A link finds `OPS-42` inside a URL. It is the two words written as one, so that `e-mail` also
/// finds `email`; two numbers keep a dot between them.
pub(crate) fn words_and_links(compound: &str) -> impl Iterator<Item = (&str, Option<String>)> {
    let words = compound.split(|c| !is_letter(c)).filter(|word| !word.is_empty());
    words.scan(None, |previous: &mut Option<&str>, word| {
        let link = previous.replace(word).map(|before| {
            let is_number =
                before.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
            [before, word].join(if is_number { "." } else { "" })
        });
        Some((word, link))
    })
}

/// Whether this may be a hyphenated word, an abbreviation or a brand, and not a name in code.
pub(crate) fn is_prose(identifier: &str) -> bool {
    let is_hyphenated = identifier.contains('-')
        && identifier
            .split('-')
            .all(|word| !word.is_empty() && word.chars().all(char::is_alphabetic));
    let is_abbreviation =
        identifier.split('.').all(|word| word.len() == 1 && word.chars().all(char::is_alphabetic));
    let is_brand = identifier.starts_with(char::is_uppercase) && identifier.chars().all(is_letter);
    is_hyphenated || is_abbreviation || is_brand
}

/// The parts of `parseHTTPHeader`; none for a word in one case or with a capital first.
pub(crate) fn humps(word: &str) -> Vec<&str> {
    if word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let (mut humps, mut start) = (Vec::new(), 0);
    for (before, (at, c)) in word.chars().zip(word.char_indices().skip(1)) {
        // A capital after a capital starts a part only if two lower-case letters follow it.
        // So `APIs` stays whole.
        let begins_word =
            || word[at..].chars().skip(1).take(2).filter(|c| c.is_lowercase()).count() == 2;
        if c.is_uppercase() && (before.is_lowercase() || begins_word()) {
            humps.push(&word[start..at]);
            start = at;
        }
    }
    if start > 0 {
        humps.push(&word[start..]);
    }
    humps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn humps_begin_where_the_case_changes() {
        assert_eq!(humps("parseHTTPHeader"), ["parse", "HTTP", "Header"]);
        assert_eq!(humps("utf8Decode"), ["utf8", "Decode"]);
        for plain in ["word", "Word", "WORD", "APIs", "Éclair"] {
            assert!(humps(plain).is_empty(), "{plain}");
        }
    }
}
