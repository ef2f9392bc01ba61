//! Notices a prompt that the server cut without saying so, as Ollama does.

/// No model's context is smaller, so a shorter prompt was not cut, whatever the server counted.
const SMALLEST_CONTEXT: usize = 512;

/// Whether `tokens_read` is too few for any tokenizer to have covered the prompt.
/// Some servers report zero because they do not count.
pub(crate) fn was_cut(prompt: &[&str], tokens_read: usize) -> bool {
    let expected: usize = prompt.iter().map(|text| low_estimate(text)).sum();
    expected > SMALLEST_CONTEXT && (1..expected * 2 / 3).contains(&tokens_read)
}

/// Tokenizers split text where letters meet digits, punctuation or spaces, so each such run
/// takes at least one token. A long run takes more, though repeated punctuation packs tightly.
fn low_estimate(text: &str) -> usize {
    let class = |it: &char| (it.is_alphabetic(), it.is_numeric(), it.is_whitespace());
    let is_cjk = |it: &char| matches!(it, '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}');
    let tokens = |run: &[char]| match run.first() {
        Some(first) if first.is_whitespace() => 0,
        Some(first) if first.is_alphanumeric() => {
            run.iter().map(|it| if is_cjk(it) { 4 } else { 1 }).sum::<usize>().div_ceil(8)
        }
        _ => 1,
    };
    text.chars().collect::<Vec<_>>().chunk_by(|a, b| class(a) == class(b)).map(tokens).sum()
}
