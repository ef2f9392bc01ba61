use ziggurat_silver::{Draft, DraftError};

/// Reads a model's answer as a draft, also after a `<think>` block or inside a code fence.
pub fn read_answer(answer: &str) -> Result<Draft, DraftError> {
    let mut answer = answer.trim();
    // Some chat templates put the opening tag into the prompt, so only the closing one is sure.
    if !answer.starts_with(['{', '`'])
        && let Some((_, after)) = answer.split_once("</think>")
    {
        answer = after.trim();
    }
    let fenced = answer.strip_prefix("```").and_then(|inside| inside.strip_suffix("```"));
    let language = |character: char| character.is_ascii_alphabetic();
    Draft::parse(fenced.map_or(answer, |inside| inside.trim_start_matches(language)))
}
