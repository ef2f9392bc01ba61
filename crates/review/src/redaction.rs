//! A copy of a note without its secrets, to be a page's evidence in that note's place.
//!
//! A page's sources go wherever the page goes. The copy says only what the page itself says, so
//! whatever a reviewer has edited out of the page is not in it either.

use ziggurat_canon::{Sha256, Timestamp, yaml::quote};
use ziggurat_inspect::secrets;

use crate::{Claims, PageFile};

const REMOVED: &str = "[removed]";
/// Starts the reason with which the original is rejected. The copy's hash follows.
const REASON: &str = "A redacted copy took its place: ";

/// The text of a note that takes another's place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RedactedCopy {
    /// Its title, without secrets.
    pub title: String,
    /// The whole note, for the inbox.
    pub text: String,
}

impl RedactedCopy {
    /// A note with the text of `page`, which was drafted from the item with the hash `original`.
    pub fn of(page: &PageFile, original: Sha256, claims: &Claims, now: Timestamp) -> Self {
        let (title, body) = (without_secrets(&page.fields().title), without_secrets(page.body()));
        let kept = [
            ("unverified_author", claims.author.clone()),
            ("about", claims.about.as_ref().map(ToString::to_string)),
            ("based_on", claims.based_on.map(|hash| hash.to_string())),
            ("project", page.fields().projects.first().cloned()),
        ];
        let line = |(key, value): (_, Option<String>)| {
            Some(format!("{key}: {}\n", quote(&without_secrets(&value?))))
        };
        let kept: String = kept.into_iter().filter_map(line).collect();
        let head = format!(
            "title: {}\n{kept}submitted_at: {now}\nredacted_from: \"{original}\"",
            quote(&title)
        );
        let mut cues = page.fields().cues.clone();
        cues.when.retain(|it| secrets(it).is_empty());
        cues.files.retain(|it| secrets(it).is_empty());
        cues.code.retain(|it| secrets(&it.quote).is_empty());
        let cues = cues.to_yaml();
        Self { text: format!("---\n{head}\n{cues}---\n{body}"), title }
    }
}

/// The reason to reject a note with, once this copy has taken its place.
pub fn reason_for_redacted(copy: Sha256) -> String {
    format!("{REASON}{copy}")
}

/// The copy that a rejection's reason names, if it names one.
pub fn redacted_copy_in(reason: &str) -> Option<Sha256> {
    reason.strip_prefix(REASON)?.parse().ok()
}

fn without_secrets(text: &str) -> String {
    let (mut kept, mut copied) = (String::new(), 0);
    for secret in secrets(text) {
        kept.extend([&text[copied..secret.range.start], REMOVED]);
        copied = secret.range.end;
    }
    kept + &text[copied..]
}
