//! Words that say nothing of a question's subject.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// NLTK's English list also holds words that name things in notes: "down", "off", "won", "d".
const ENGLISH: &str = "a about after again all also am an and any anything are as at be because \
    been before being between both but by can cannot could did do does doing during each else for \
    from had has have having he her here hers herself him himself his how i if in into is it its \
    itself just many may me might more most much must my myself no nor not of on only onto or \
    other our ours ourselves please shall she should so some something such than that the their \
    theirs them themselves then there these they this those through to too until upon us very was \
    we were what when where whether which while who whom whose why will with would you your yours \
    yourself yourselves";

/// The filler of fifteen other languages, which `build.rs` makes.
const FOREIGN: ForeignWords = include!(concat!(env!("OUT_DIR"), "/foreign_words.rs"));

struct ForeignWords {
    /// The folded words in order, with nothing between them.
    text: &'static str,
    /// Each word's start and end, and a bit for each language that has it.
    entries: &'static [(u16, u16, u16)],
}

/// Particles, pronouns and question words of Chinese, Japanese and Korean.
const UNSPACED: &str = "的 了 是 在 吗 嗎 呢 吧 和 与 與 我 你 他 她 它 们 們 这 這 那 有 个 個 谁 誰 哪 \
    什么 什麼 怎么 怎麼 怎样 如何 为什么 為什麼 哪里 哪裡 多少 可以 请问 請問 \
    の は が を に へ と で も か 何 私 です ます でした ました ません から まで これ それ あれ この その \
    どこ どう どの いつ なぜ なん だれ する します ある あります いる います ください について \
    은 는 이 가 을 를 의 에 에서 와 과 도 로 으로 입니다 입니까 합니다 습니다 습니까 인가요 나요 \
    무엇 어디 언제 누구 어떻게 왜 이것 그것";

pub(crate) fn is_english(folded: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| ENGLISH.split(' ').collect());
    WORDS.contains(folded)
}

/// Whether a term is the stem of a word that people use whatever their subject, such as "make",
/// "wrong" or "file". It counts in ranking, but is little sign that a page is relevant.
pub(crate) fn is_everyday(term: &str) -> bool {
    static STEMS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        include_str!("everyday.txt").split_whitespace().map(super::term::stemmed).collect()
    });
    term.len() < 2 || term.bytes().all(|byte| byte.is_ascii_digit()) || STEMS.contains(term)
}

/// Filler in capitals is a name: `IT`, `WHO`, `US`.
pub(crate) fn is_acronym(word: &str) -> bool {
    word.len() > 1
        && word.bytes().all(|byte| byte.is_ascii_uppercase())
        && is_english(&word.to_ascii_lowercase())
}

/// Those of the folded `words` that are filler in their language, if that is plainly not English.
///
/// One list for all languages would lose "war", "son" and "hat" from English queries.
pub(crate) fn foreign(words: &[String]) -> Vec<&'static str> {
    if words.len() <= 2 && words.iter().all(|word| word.is_ascii()) {
        return Vec::new();
    }
    let english = words.iter().filter(|word| is_english(word)).count();
    let known: Vec<_> = words.iter().filter_map(|word| FOREIGN.find(word)).collect();
    let filler_in = |language: u32| -> Vec<&'static str> {
        let own = known.iter().filter(|(_, languages)| *languages & 1 << language != 0);
        own.map(|(word, _)| *word).collect()
    };
    let is_plain = |filler: &Vec<&str>| {
        let has_own_script = filler.iter().any(|word| !word.is_ascii());
        has_own_script || words.len() > 2 && filler.len() > english.max(1)
    };
    (0..u16::BITS).map(filler_in).filter(is_plain).max_by_key(Vec::len).unwrap_or_default()
}

impl ForeignWords {
    /// The word, with the bits of its languages.
    fn find(&self, folded: &str) -> Option<(&'static str, u16)> {
        let word = |&(start, end, _): &(u16, u16, u16)| &self.text[start.into()..end.into()];
        let entry =
            &self.entries[self.entries.binary_search_by(|entry| word(entry).cmp(folded)).ok()?];
        Some((word(entry), entry.2))
    }
}

/// For each character of an unspaced run, whether it may be part of a filler word.
pub(crate) fn mask(run: &str) -> Vec<bool> {
    let mut filler_end = 0;
    let is_covered = |(at, _)| {
        let words = UNSPACED.split(' ').filter(|word| run[at..].starts_with(word));
        filler_end = words.map(|word| at + word.len()).fold(filler_end, usize::max);
        at < filler_end
    };
    run.char_indices().map(is_covered).collect()
}
