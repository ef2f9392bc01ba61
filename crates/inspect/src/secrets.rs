//! Keys, tokens and passwords, recognized by their shape.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use leakguard::{Kind, Redactor};
use regex::bytes::Regex;

use crate::lines::LineCounter;

/// The kinds of `leakguard` that are secrets. Its others, such as e-mail addresses, are not.
const KINDS: [(Kind, &str); 11] = [
    (Kind::AwsAccessKey, "an AWS access key"),
    (Kind::AzureConnectionString, "an Azure connection string"),
    (Kind::DiscordToken, "a Discord token"),
    (Kind::GitHubToken, "a GitHub token"),
    (Kind::GoogleApiKey, "a Google API key"),
    (Kind::Jwt, "a JSON web token"),
    (Kind::OpenAiKey, "an API key"),
    (Kind::SlackToken, "a Slack token"),
    (Kind::StripeKey, "a Stripe key"),
    (Kind::TelegramToken, "a Telegram token"),
    (Kind::UrlCredentials, URL_PASSWORD),
];
const PRIVATE_KEY: &str = "a private key";
const URL_PASSWORD: &str = "a password in a URL";

/// Shapes that `leakguard` does not find. The first group of each is the secret.
const MORE_SHAPES: [(&str, &str); 4] = [
    // The closing line is not required, as a key is often pasted without it.
    (
        r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\n|>)+(?:[A-Za-z0-9+/=]{16,}|[\w-]+: .*))+)",
        PRIVATE_KEY,
    ),
    (
        r"\b((?:glpat-|npm_|hf_|pypi-|SG\.|dop_v1_|shpat_|xapp-|lin_api_|whsec_|hvs\.|AGE-SECRET-KEY-)[\w.-]{19,}\w)",
        "an access token",
    ),
    (r"hooks\.slack\.com/services/([\w/]{30,})", "a Slack webhook"),
    (
        r#"(?i)(?:(?:secret|token|passw(?:or)?d|(?:api|access|secret|private)[ _-]?key)["'`*]*(?: *[:=]| is | )[ *]*["'`]?|bearer )([\w+/=!@#%^&~-]{12,})"#,
        "a password or key",
    ),
];

/// How many characters of a secret stay readable, so that a person can tell which one it is.
const SHOWN_CHARS: usize = 4;
/// Inside a private key's block, shorter words stay readable: prose must not hide there.
const KEY_LINE_CHARS: usize = 16;

static LIBRARY: LazyLock<Redactor> = LazyLock::new(|| Redactor::only(&KINDS.map(|(kind, _)| kind)));
static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let compile = |(shape, kind)| Some((Regex::new(&format!("(?-u){shape}")).ok()?, kind));
    MORE_SHAPES.into_iter().filter_map(compile).collect()
});

/// Something in a text that looks like a key, token or password.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Secret {
    /// What it looks like, such as "a GitHub token".
    pub kind: &'static str,
    /// The line where it starts, counted from 1.
    pub line: usize,
    /// Its bytes in the text.
    pub range: Range<usize>,
}

/// The secrets in a text, in order and without overlaps. One with no known shape is not found.
pub fn secrets(text: &str) -> Vec<Secret> {
    let by_library = LIBRARY.find(text).into_iter().filter_map(|found| {
        let (_, kind) = KINDS.iter().find(|(kind, _)| *kind == found.kind)?;
        Some((found.start..found.end, *kind))
    });
    let by_pattern = PATTERNS.iter().flat_map(|(pattern, kind)| {
        let groups = pattern.captures_iter(text.as_bytes()).filter_map(|found| found.get(1));
        groups.map(|group| (group.range(), *kind)).filter(|(range, kind)| {
            *kind == PRIVATE_KEY || text.get(range.clone()).is_some_and(looks_random)
        })
    });
    let mut found: Vec<_> = by_library.chain(by_pattern).collect();
    found.retain(|(range, kind)| text.get(range.clone()).is_some_and(|it| !is_example(it, kind)));
    found.sort_by_key(|(range, _)| range.start);

    let (mut lines, mut secrets) = (LineCounter::new(text), Vec::<Secret>::new());
    for (range, kind) in found {
        match secrets.last_mut().filter(|last| range.start < last.range.end) {
            Some(last) => last.range.end = last.range.end.max(range.end),
            None => secrets.push(Secret { kind, line: lines.line_at(range.start), range }),
        }
    }
    secrets
}

/// The text with most of each secret replaced by `•`. It keeps its lines.
pub fn masked(text: &str) -> Cow<'_, str> {
    let (mut shown, mut copied) = (String::new(), 0);
    for secret in secrets(text) {
        shown.push_str(&text[copied..secret.range.start]);
        shown.push_str(&secret.masked_in(text));
        copied = secret.range.end;
    }
    if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
}

/// Like [`masked`], for lines that are shown one by one. A private key spans several.
pub fn masked_lines<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let joined: String = lines.into_iter().flat_map(|line| [line, "\n"]).collect();
    masked(&joined).split_terminator('\n').map(String::from).collect()
}

impl Secret {
    /// The parts that must stay unknown, given the text that the secret was found in.
    pub fn values_in<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let whole = text.get(self.range.clone()).unwrap_or_default();
        match self.kind {
            PRIVATE_KEY => whole.split(is_outside_base64).filter(|it| is_key_line(it)).collect(),
            _ => vec![whole],
        }
    }

    pub(crate) fn masked_in(&self, text: &str) -> String {
        let whole = text.get(self.range.clone()).unwrap_or_default();
        if self.kind != PRIVATE_KEY {
            return whole.chars().take(SHOWN_CHARS).chain("••••••••".chars()).collect();
        }
        let mask = |piece: &'_ str| match piece.trim_end_matches(is_outside_base64) {
            line if is_key_line(line) => format!("••••••••{}", &piece[line.len()..]),
            _ => piece.to_owned(),
        };
        whole.split_inclusive(is_outside_base64).map(mask).collect()
    }
}

fn is_outside_base64(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"+/=".contains(character)
}

fn is_key_line(word: &str) -> bool {
    word.len() >= KEY_LINE_CHARS
}

/// Names such as `DATABASE_PASSWORD` and `vault/prod/db2` switch between letters and digits less
/// often than a generated value does.
fn looks_random(value: &str) -> bool {
    let plain: Vec<u8> = value.bytes().filter(u8::is_ascii_alphanumeric).collect();
    plain.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count() > 2
}

/// Whether a value only shows where a secret would go, as in `https://user:$TOKEN@host`.
fn is_example(value: &str, kind: &str) -> bool {
    let password = value.split_once(':').map_or("", |(_, password)| password);
    kind == URL_PASSWORD
        && (password.starts_with(['$', '<', '{', '*'])
            || ["", "password", "pass"].iter().any(|it| password.eq_ignore_ascii_case(it)))
}

#[test]
fn every_shape_is_a_valid_pattern() {
    assert_eq!(PATTERNS.len(), MORE_SHAPES.len());
}
