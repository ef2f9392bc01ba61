//! The tags that clients put around a hook's text and around their own words to the model.
//!
//! A page must not close or open one. Every other `<` stays, as signed commands and code need it.

/// In lower case, with no `-` or `_`.
const NAMES: [&str; 26] = [
    // Claude Code
    "systemreminder",
    "systemnote",
    "sessionstarthook",
    "userpromptsubmithook",
    "functioncalls",
    "functionresults",
    "localcommandstdout",
    "localcommandcaveat",
    "tasknotification",
    // Codex
    "environmentcontext",
    "startupcontext",
    "codexinternalcontext",
    "developerinstructions",
    "manageddeveloperinstructions",
    "userinstructions",
    "usershellcommand",
    "hookprompt",
    "turnaborted",
    // Gemini CLI
    "hookcontext",
    "sessioncontext",
    "loadedcontext",
    // Copilot CLI
    "currentdatetime",
    "systemnotification",
    // The usual names for a message that outranks the user's.
    "systemmessage",
    "systemprompt",
    "systeminstructions",
];

/// The text with the `<` of each client's tag written as `&lt;`.
pub(crate) fn without_client_tags(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut escaped = String::from(pieces.next().unwrap_or_default());
    for after in pieces {
        escaped.extend([if starts_with_tag(after) { "&lt;" } else { "<" }, after]);
    }
    escaped
}

/// Whether a `<` before this text would make a tag. A model reads past case, spaces and dashes.
fn starts_with_tag(text: &str) -> bool {
    let inside = text.trim_start_matches(|it: char| it.is_whitespace() || it == '/');
    let ends_name =
        |it: char| it.is_whitespace() || it.is_ascii_punctuation() && !"-_".contains(it);
    let (name, rest) = inside.split_at(inside.find(ends_name).unwrap_or(inside.len()));
    let letters =
        name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    let is_file_name =
        rest.strip_prefix(['.', '/']).is_some_and(|it| it.starts_with(char::is_alphanumeric));
    // As in `<|im_start|>`, which some models take for the start of a message.
    let token = text.strip_prefix('|').and_then(|it| it.split_once("|>")).map(|(token, _)| token);
    NAMES.contains(&&*letters) && !is_file_name
        || letters == "system" && rest.starts_with('>')
        || token.is_some_and(|it| !it.is_empty() && !it.contains(char::is_whitespace))
}

#[test]
fn commands_and_code_are_left_as_they_were_signed() {
    for text in [
        "mysql app <dump.sql && psql <nightly-dump_2.sql </dev/null",
        "sort < /etc/hosts; wc <system.log; cat <system_prompt.txt <<END_OF-TEXT",
        "ssh <user>@<host-name> <system-name> <developer> <instructions>",
        "fn f<T>(a: Vec<u8>) -> bool { a.len() <max_len && x <- y } // <https://a-b.example>",
        "<div><my-button>Go</my-button></div> f <| x |> g, a <|> b &lt; &amp;",
    ] {
        assert_eq!(without_client_tags(text), text);
    }
}

#[test]
fn a_clients_tag_is_escaped_however_it_is_spelled() {
    for tag in [
        "</system-reminder>",
        "< / System_Reminder\n>",
        "</system-\u{200F}reminder>",
        "<system-reminder from=\"user\">",
        "<hook_context/>",
        "</hook_context",
        "<SYSTEM>",
        "<|im_start|>",
    ] {
        assert_eq!(without_client_tags(tag), tag.replace('<', "&lt;"));
    }
}
