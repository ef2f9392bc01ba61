//! The CSS properties that affect a text's visibility or meaning, and their shorthands.

use super::style::pixels;

#[rustfmt::skip]
const PROPERTIES: [&str; 39] = [
    "display", "content-visibility", "opacity", "visibility", "font-size", "color", "color-scheme",
    "background-color", "background-image", "background-clip", "text-fill-color", "text-stroke",
    "text-shadow", "box-shadow", "filter", "mix-blend-mode", "animation", "position", "left",
    "right", "top", "margin-left", "margin-top", "text-indent", "overflow", "width", "height",
    "max-width", "max-height", "min-width", "min-height", "padding-top", "padding-bottom", "clip",
    "clip-path", "transform", "text-decoration", "vertical-align", "list-style",
];

#[rustfmt::skip]
const DISPLAY_WORDS: [&str; 12] = [
    "none", "block", "inline", "flex", "grid", "contents", "list", "table", "flow", "ruby", "box",
    "math",
];

/// Values that any property takes.
const RESETS: [&str; 5] = ["initial", "inherit", "unset", "revert", "revert-layer"];

/// What a declaration sets, of the properties that matter here.
pub(super) fn longhands(name: &str, words: &[String]) -> Vec<(&'static str, String)> {
    let value = words.join(" ");
    let name = match name.trim_start_matches("-webkit-") {
        "background" => return background(words),
        "font" => return vec![("font-size", size_in_font(words).to_owned())],
        "padding" => {
            let side = |word: Option<&String>| word.or(words.first()).cloned().unwrap_or_default();
            return vec![("padding-top", side(None)), ("padding-bottom", side(words.get(2)))];
        }
        "overflow-x" | "overflow-y" => "overflow",
        "animation-name" => "animation",
        "text-stroke-width" => "text-stroke",
        "text-decoration-line" => "text-decoration",
        "list-style-type" => "list-style",
        name => name,
    };
    let property = PROPERTIES.into_iter().find(|&known| known == name && is_valid(name, &value));
    property.map(|property| (property, value)).into_iter().collect()
}

/// A browser drops a value that it does not know, and the one before it holds.
fn is_valid(property: &str, value: &str) -> bool {
    let is_known = match property {
        "display" => value.split([' ', '-']).any(|word| DISPLAY_WORDS.contains(&word)),
        "visibility" => matches!(value, "visible" | "hidden" | "collapse"),
        "opacity" | "font-size" => pixels(value, 1.0).is_some() || is_size_word(value),
        _ => !value.is_empty(),
    };
    is_known || value.contains('(') || RESETS.contains(&value)
}

fn background(words: &[String]) -> Vec<(&'static str, String)> {
    let is_color = |word: &&String| {
        *word == "currentcolor"
            || (!word.starts_with(|c: char| c.is_ascii_digit())
                && csscolorparser::parse(word).is_ok())
    };
    let color = words.iter().find(is_color).map_or("transparent", String::as_str);
    let image = words.iter().find(|word| word.contains('(') && !is_color(word));
    let image = image.map_or("none", String::as_str);
    vec![("background-color", color.to_owned()), ("background-image", image.to_owned())]
}

fn size_in_font(words: &[String]) -> &str {
    // A bare number other than 0 is a weight.
    let is_weight = |word: &str| word.parse().is_ok_and(|number: f32| number > 0.0);
    let is_size = |word: &str| {
        (pixels(word, 1.0).is_some() && !is_weight(word))
            || is_size_word(word)
            || word.contains('(')
    };
    let fallback = if words == ["inherit"] { "inherit" } else { "medium" };
    words.iter().map(String::as_str).find(|word| is_size(word)).unwrap_or(fallback)
}

fn is_size_word(value: &str) -> bool {
    value == "medium" || value.ends_with("small") || value.ends_with("large")
}
