//! Decides media queries for a reader at a desktop screen with default settings.

use super::style::pixels;

const WIDTH: f32 = 1440.0;
const HEIGHT: f32 = 900.0;

/// What that screen answers to the queries that are not about its size.
#[rustfmt::skip]
const FEATURES: [(&str, &str); 9] = [
    ("orientation", "landscape"), ("hover", "hover"), ("any-hover", "hover"), ("pointer", "fine"),
    ("any-pointer", "fine"), ("prefers-color-scheme", "light"), ("forced-colors", "none"),
    ("prefers-reduced-motion", "no-preference"), ("scripting", "enabled"),
];

pub(super) fn applies(queries: &str) -> bool {
    queries.to_ascii_lowercase().split(',').flat_map(|query| query.split(" or ")).any(|query| {
        let query = query.split_whitespace().collect::<Vec<_>>().join(" ");
        let query = query.strip_prefix("only ").unwrap_or(&query);
        let negated = query.strip_prefix("not ");
        negated.unwrap_or(query).split(" and").all(holds) != negated.is_some()
    })
}

fn holds(condition: &str) -> bool {
    let condition = condition.replace(['(', ')', ' '], "");
    let Some((name, value)) = condition.split_once(':') else {
        return matches!(&*condition, "" | "all" | "screen" | "color" | "hover" | "pointer")
            || is_in_range(&condition);
    };
    match size(name).zip(size(value)) {
        Some((actual, bound)) if name.contains("min-") => actual >= bound,
        Some((actual, bound)) if name.contains("max-") => actual <= bound,
        _ => FEATURES.contains(&(name, value)),
    }
}

/// Decides a comparison such as `600px<=width<900px`.
fn is_in_range(range: &str) -> bool {
    let sides = range.split(['<', '>']).map(|side| size(side.trim_start_matches('=')));
    let sides: Vec<f32> = sides.collect::<Option<_>>().unwrap_or_default();
    sides.len() > 1 && sides.is_sorted_by(|a, b| if range.contains('<') { a <= b } else { a >= b })
}

/// The screen's measure of that name, or a length.
fn size(word: &str) -> Option<f32> {
    match word.rsplit('-').next()? {
        "width" => Some(WIDTH),
        "height" => Some(HEIGHT),
        _ if word.ends_with("pixel-ratio") => Some(1.0),
        _ => pixels(word, 16.0),
    }
}
