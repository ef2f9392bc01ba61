//! Folds and sorts the filler words of other languages. At run time that would take a tenth of a
//! hook's time.
#![allow(clippy::disallowed_methods, reason = "a build script writes into Cargo's folder")]

#[path = "src/text/fold.rs"]
#[allow(dead_code, reason = "only `fold` is needed here")]
mod fold;

use std::{collections::BTreeMap, env, error::Error, fs, path::Path};

const OTHER_LANGUAGES: [&str; 15] =
    ["ar", "da", "de", "el", "es", "fi", "fr", "he", "it", "nl", "no", "pt", "ru", "sv", "tr"];

/// Question words that NLTK's lists lack, folded.
const QUESTION_WORDS: [(&str, &str); 5] = [
    ("de", "wer wann warum woher wohin"),
    ("es", "cuanto cuantos cuales"),
    ("fr", "quel quelle quels quelles quoi quand comment pourquoi combien"),
    ("it", "cosa quando"),
    ("pt", "onde porque quanto"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut languages = BTreeMap::<String, u16>::new();
    for (bit, code) in OTHER_LANGUAGES.iter().enumerate() {
        let listed = stop_words::lookup(code).ok_or("a language has no list")?.iter().copied();
        let questions = QUESTION_WORDS.iter().filter(|(language, _)| language == code);
        for word in listed.chain(questions.flat_map(|(_, words)| words.split(' '))) {
            *languages.entry(fold::fold(word)).or_default() |= 1 << bit;
        }
    }
    let (mut text, mut entries) = (String::new(), Vec::new());
    for (word, languages) in languages {
        entries.push((text.len(), text.len() + word.len(), languages));
        text += &word;
    }
    let table = format!("ForeignWords {{ text: {text:?}, entries: &{entries:?} }}");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/text/fold.rs");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("foreign_words.rs"), table)?)
}
