//! An element's style, and the ways in which it can put the whole element out of sight.

use std::collections::HashMap;
use std::rc::Rc;

use super::css::Declaration;

/// An offset of this many pixels is off the screen.
const FAR: f32 = 999.0;

/// Elements that take no width or height unless a style makes them boxes.
const INLINE: [&str; 9] = ["span", "a", "b", "i", "em", "strong", "font", "small", "label"];

/// The winning value of each property of one element.
pub(super) struct Style(HashMap<&'static str, Rc<str>>);

impl Style {
    /// `declarations` run from weakest to strongest.
    pub(super) fn new(declarations: Vec<Declaration>) -> Self {
        Self(declarations.into_iter().map(|it| (it.property, it.value)).collect())
    }

    /// Empty if the page does not set it.
    pub(super) fn get(&self, property: &str) -> &str {
        self.0.get(property).map_or("", |value| value)
    }

    pub(super) fn has(&self, property: &str) -> bool {
        !matches!(self.get(property), "" | "none" | "normal" | "initial" | "unset" | "inherit")
    }

    /// Whether it is laid over other elements.
    pub(super) fn is_overlay(&self) -> bool {
        matches!(self.get("position"), "absolute" | "fixed")
    }

    /// Whether the style makes a box of an element that would otherwise run on in its line.
    pub(super) fn makes_box_of(&self, tag: &str) -> bool {
        let is_box = self.has("display") && !matches!(self.get("display"), "inline" | "contents");
        INLINE.contains(&tag) && (is_box || self.is_overlay())
    }

    /// Whether the element is out of sight with all that it holds.
    pub(super) fn hides_all(&self, tag: &str) -> bool {
        let faded = pixels(self.get("opacity"), 1.0).is_some_and(|opacity| opacity <= 0.05);
        let has_size = !INLINE.contains(&tag) || self.makes_box_of(tag);
        let starts_unseen = faded
            || self.is_off_screen()
            || (has_size && self.has_no_room())
            || self.is_clipped_or_moved_away();
        self.get("display") == "none"
            || self.get("content-visibility") == "hidden"
            // Pages fade or slide their text in.
            || (starts_unseen && !self.has("animation"))
    }

    fn length(&self, property: &str) -> Option<f32> {
        pixels(self.get(property), 16.0)
    }

    fn is_off_screen(&self) -> bool {
        let is_far_back = |property| self.length(property).is_some_and(|px| px <= -FAR);
        let is_placed = self.is_overlay() || self.get("position") == "relative";
        let placed_far = ["left", "right", "top"].into_iter().any(is_far_back)
            || self.length("left").is_some_and(|px| px >= 5.0 * FAR);
        (is_placed && placed_far)
            || ["margin-left", "margin-top", "text-indent"].into_iter().any(is_far_back)
    }

    fn has_no_room(&self) -> bool {
        let is_tiny = |property| self.length(property).is_some_and(|px| px <= 1.0);
        let is_percent = |property| {
            self.get(property).ends_with('%') && self.length(property).is_some_and(|px| px > 0.0)
        };
        let collapses = |property| is_tiny(property) && !is_percent(property);
        let adds_room = |property| self.has(property) && !collapses(property);
        let no_width = (collapses("width") || collapses("max-width")) && !adds_room("min-width");
        let no_height = (collapses("height") || collapses("max-height"))
            && !["min-height", "padding-top", "padding-bottom"].into_iter().any(adds_room);
        (self.get("overflow").contains("hidden") || self.get("overflow") == "clip")
            && (no_width || no_height)
    }

    fn is_clipped_or_moved_away(&self) -> bool {
        ["clip", "clip-path", "transform"].into_iter().any(|property| {
            let Some((function, rest)) = self.get(property).split_once('(') else { return false };
            let mut words = rest.split(')').next().unwrap_or_default().split(' ');
            let mut lengths = words.clone().map(|word| pixels(word, 16.0));
            match function {
                "rect" => lengths.all(|px| px.is_some_and(|px| px <= 1.0)),
                "inset" => words.clone().all(|it| it == "50%") || words.any(|it| it == "100%"),
                "circle" | "scale" | "scalex" | "scaley" => lengths.next() == Some(Some(0.0)),
                "translate" | "translatex" | "translatey" => lengths.flatten().any(|px| px <= -FAR),
                _ => false,
            }
        })
    }
}

/// A CSS length, where `em` and `%` count from `font_size`.
pub(super) fn pixels(length: &str, font_size: f32) -> Option<f32> {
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
