//! The ways in which a style hides text.

use std::collections::HashMap;

use cssparser::color::{parse_hash_color, parse_named_color};

use super::css::Declaration;

#[rustfmt::skip]
const PROPERTIES: [&str; 23] = [
    "display", "content-visibility", "opacity", "visibility", "font-size", "font", "color",
    "background", "position", "left", "right", "top", "margin-left", "margin-top", "text-indent",
    "overflow", "width", "height", "max-width", "max-height", "clip", "clip-path", "transform",
];
const OFFSETS: [&str; 6] = ["left", "right", "top", "margin-left", "margin-top", "text-indent"];

/// In pixels, how far out is off the screen.
const FAR: f32 = 999.0;

#[rustfmt::skip]
const DISPLAYS: [&str; 12] = [
    "none", "block", "inline", "inline-block", "flex", "inline-flex", "grid", "contents",
    "list-item", "table", "table-row", "table-cell",
];

/// The name under which a property is kept, if it matters here.
pub(super) fn property_name(name: &str) -> Option<&'static str> {
    match name.to_ascii_lowercase().as_str() {
        "background-color" | "background-image" => Some("background"),
        "overflow-x" | "overflow-y" => Some("overflow"),
        name => PROPERTIES.into_iter().find(|&known| known == name),
    }
}

/// The winning value of each property of one element.
pub(super) struct Style(HashMap<&'static str, String>);

impl Style {
    /// `declarations` run from weakest to strongest.
    pub(super) fn new(declarations: Vec<Declaration>) -> Self {
        // A browser drops a value that it does not know, and the one before it holds.
        let is_known =
            |declaration: &Declaration| match (declaration.property, declaration.value.as_str()) {
                ("display", value) => DISPLAYS.contains(&value),
                ("visibility", value) => matches!(value, "visible" | "hidden" | "collapse"),
                ("opacity" | "font-size", value) => {
                    value.contains(|c: char| c.is_ascii_digit()) || is_size_word(value)
                }
                (_, value) => !value.is_empty(),
            };
        Self(
            declarations
                .into_iter()
                .filter(is_known)
                .map(|known| (known.property, known.value))
                .collect(),
        )
    }

    fn get(&self, property: &str) -> &str {
        self.0.get(property).map_or("", String::as_str)
    }

    /// Whether the element is out of sight with all that it holds.
    pub(super) fn hides_all(&self) -> bool {
        let length = |property| pixels(self.get(property), 16.0);
        let is_placed = matches!(self.get("position"), "absolute" | "fixed" | "relative");
        let off_screen = OFFSETS.iter().any(|offset| length(offset).is_some_and(|px| px <= -FAR))
            || (is_placed && length("left").is_some_and(|px| px >= 5.0 * FAR));
        let no_room = (self.get("overflow").contains("hidden") || self.get("overflow") == "clip")
            && ["width", "height", "max-width", "max-height"]
                .iter()
                .any(|side| length(side).is_some_and(|px| px <= 1.0));
        let faded = fraction(self.get("opacity")).is_some_and(|opacity| opacity <= 0.05);
        self.get("display") == "none"
            || self.get("content-visibility") == "hidden"
            || faded
            || off_screen
            || no_room
            || self.is_clipped_or_moved_away()
    }

    fn is_clipped_or_moved_away(&self) -> bool {
        ["clip", "clip-path", "transform"].into_iter().any(|property| {
            let mut words = self.get(property).split(' ');
            let function = words.next().unwrap_or_default();
            let mut lengths = words.clone().map(|word| pixels(word, 16.0));
            match function {
                "rect" => lengths.all(|px| px.is_some_and(|px| px <= 1.0)),
                "inset" => matches!(words.next(), Some("50%" | "100%")),
                "circle" | "scale" | "scalex" | "scaley" => lengths.next() == Some(Some(0.0)),
                "translate" | "translatex" | "translatey" => lengths.flatten().any(|px| px <= -FAR),
                _ => false,
            }
        })
    }
}

type Rgb = (u8, u8, u8);

/// What an element hands down to its text, and a child may set again. `None` is not known.
#[derive(Clone, Copy)]
pub(super) struct Ink {
    visible: bool,
    font_size: f32,
    transparent: bool,
    color: Option<Rgb>,
    background: Option<Rgb>,
}

impl Ink {
    /// A page is white unless a sheet that was not read says otherwise.
    pub(super) fn initial(all_styles_known: bool) -> Self {
        let background = all_styles_known.then_some((255, 255, 255));
        Self { visible: true, font_size: 16.0, transparent: false, color: None, background }
    }

    pub(super) fn under(mut self, style: &Style) -> Self {
        if let visibility @ ("visible" | "hidden" | "collapse") = style.get("visibility") {
            self.visible = visibility == "visible";
        }
        // In the `font` shorthand a bare number other than 0 is a weight.
        let shorthand =
            style.get("font").split(' ').filter(|word| !word.parse().is_ok_and(|n: f32| n > 0.0));
        let size =
            |word| if is_size_word(word) { Some(16.0) } else { pixels(word, self.font_size) };
        self.font_size = [style.get("font-size")]
            .into_iter()
            .chain(shorthand)
            .find_map(size)
            .unwrap_or(self.font_size);
        if !matches!(style.get("color"), "" | "inherit" | "currentcolor") {
            let color = color(style.get("color"));
            self.color = color.map(|(rgb, _)| rgb);
            self.transparent = color.is_some_and(|(_, alpha)| alpha <= 0.05);
        }
        if !matches!(style.get("background"), "" | "none" | "transparent" | "inherit") {
            self.background = color(style.get("background"))
                .filter(|&(_, alpha)| alpha >= 1.0)
                .map(|(rgb, _)| rgb);
        }
        self
    }

    pub(super) fn is_legible(&self) -> bool {
        let alike = |(a, b): (Rgb, Rgb)| {
            a.0.abs_diff(b.0).max(a.1.abs_diff(b.1)).max(a.2.abs_diff(b.2)) <= 8
        };
        self.visible
            && self.font_size > 2.0
            && !self.transparent
            && !self.color.zip(self.background).is_some_and(alike)
    }
}

fn is_size_word(value: &str) -> bool {
    value == "medium" || value.ends_with("small") || value.ends_with("large")
}

fn pixels(length: &str, font_size: f32) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let scale = match &length[number.len()..] {
        "em" | "ex" | "ch" => font_size,
        "%" => font_size / 100.0,
        "rem" | "pc" => 16.0,
        "vw" | "vh" | "vmin" | "vmax" => 10.0,
        "pt" => 4.0 / 3.0,
        "mm" => 3.8,
        "cm" => 38.0,
        "in" => 96.0,
        _ => 1.0,
    };
    number.parse().ok().map(|number: f32| number * scale)
}

fn fraction(value: &str) -> Option<f32> {
    pixels(value, 1.0)
}

/// A colour and its opacity.
fn color(value: &str) -> Option<(Rgb, f32)> {
    let words: Vec<_> = value.split(' ').filter(|&word| word != "/").collect();
    match words[..] {
        ["transparent"] => Some(((0, 0, 0), 0.0)),
        ["rgb" | "rgba", red, green, blue, ref alpha @ ..] => {
            let channel = |word| pixels(word, 255.0).map(|level| level as u8);
            let alpha = alpha.first().map_or(Some(1.0), |alpha| fraction(alpha))?;
            Some(((channel(red)?, channel(green)?, channel(blue)?), alpha))
        }
        [word] => match word.strip_prefix('#') {
            Some(digits) => {
                parse_hash_color(digits.as_bytes()).ok().map(|(r, g, b, alpha)| ((r, g, b), alpha))
            }
            None => parse_named_color(word).ok().map(|rgb| (rgb, 1.0)),
        },
        _ => None,
    }
}
