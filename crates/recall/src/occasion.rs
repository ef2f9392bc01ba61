//! What an event gives recall to go on.

use ziggurat_checkout::project_checkout;
use ziggurat_clients::hook::{Event, Moment};
use ziggurat_search::trouble_in;

/// A prompt of up to this many words may lean on the one before it.
const FOLLOW_UP_WORDS: usize = 8;
/// Only the start of a prompt is searched for a request to remember, as the rest is often pasted.
const OPENING_CHARS: usize = 300;

/// What an agent is told when a person says "remember", or corrects it.
pub(crate) const ASK_FOR_A_NOTE: &str = "Ziggurat: if the user has just told you something that \
    later conversations should know, suggest it with submit_note, if you have that tool.\n";

/// A sentence that starts with one of these asks the agent to remember, or corrects it.
#[rustfmt::skip]
const TEACHING: [&str; 22] = [
    "remember", "please remember", "and remember", "keep in mind", "don't forget", "do not forget",
    "from now on", "going forward", "in future", "in the future", "for future reference", "next time",
    "that's wrong", "that is wrong", "that's not how", "i told you", "no we", "no never", "no always",
    "no don't", "no use", "actually we",
];

/// The files of the checkout that a tool call has read or edited, from the checkout's top.
pub(crate) fn files_of(event: &Event) -> Vec<String> {
    let named = event.named_files();
    let checkout = named.first().and_then(|_| project_checkout(&event.folder()?));
    checkout
        .iter()
        .flat_map(|it| named.iter().filter_map(|file| it.path_of(file.as_ref())))
        .collect()
}

/// The lines that say why a command has failed, if one has.
pub(crate) fn error_of(event: &Event) -> Option<String> {
    let (output, has_failed) = event.command_output()?;
    let trouble = trouble_in(output);
    let has_failed = has_failed.unwrap_or(!trouble.is_empty());
    let last_words = || output.get(output.ceil_char_boundary(output.len().saturating_sub(400))..);
    has_failed
        .then(|| if trouble.is_empty() { last_words().unwrap_or_default().into() } else { trouble })
}

/// The prompt before this one, if this one is too short to stand alone.
pub(crate) fn context_of(event: &Event) -> Option<String> {
    (event.moment() == Moment::Prompt && is_short(event.prompt()))
        .then(|| event.previous_prompt())?
}

pub(crate) fn is_short(prompt: &str) -> bool {
    (1..=FOLLOW_UP_WORDS).contains(&prompt.split_whitespace().take(FOLLOW_UP_WORDS + 1).count())
}

/// Whether a person says "remember", or plainly corrects the agent. It knows only English.
pub(crate) fn is_teaching(prompt: &str) -> bool {
    let start =
        ziggurat_canon::text::first_chars(prompt, OPENING_CHARS).to_lowercase().replace('’', "'");
    start.split_inclusive(['.', '!', '?', ';', '\n']).filter(|it| !it.ends_with('?')).any(
        |sentence| {
            let words = sentence
                .split(|it: char| !it.is_alphanumeric() && it != '\'')
                .filter(|it| !it.is_empty());
            let plain: String = words.flat_map(|word| [word, " "]).collect();
            TEACHING
                .iter()
                .any(|sign| plain.strip_prefix(sign).is_some_and(|rest| rest.starts_with(' ')))
        },
    )
}

#[test]
fn only_telling_or_correcting_asks_for_a_note() {
    for prompt in [
        "Remember: we use pnpm",
        "No, we never push to main.",
        "Thanks. From now on, rebase",
        "That’s wrong, it is 12",
    ] {
        assert!(is_teaching(prompt), "{prompt}");
    }
    for prompt in [
        "Do you remember the port?",
        "remember when we shipped?",
        "no",
        "add a remember_me box",
        "no weekend deploys list",
        "",
    ] {
        assert!(!is_teaching(prompt), "{prompt}");
    }
}
