use crate::{path::is_windows_device, text};

const MAX_SLUG_CHARS: usize = 60;

/// A short, readable file name for any text, valid as a page's name on every system.
///
/// Different texts can share a slug, so add a hash where the name must be unique.
pub fn slug(name: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(text::first_chars(name, 4 * MAX_SLUG_CHARS), " ");
    let words = ascii.split(|character: char| !character.is_ascii_alphanumeric());
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    match text::first_chars(&joined, MAX_SLUG_CHARS).trim_end_matches('-') {
        "" => "note".to_owned(),
        device if is_windows_device(device) => format!("{device}-note"),
        slug => slug.to_owned(),
    }
}
