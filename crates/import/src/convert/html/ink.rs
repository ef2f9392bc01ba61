//! How text is drawn, which an element hands down to its children.
//!
//! Text counts as illegible only when that is certain. A colour that is not known is `None`.

use csscolorparser::Color;
use scraper::ElementRef;

use super::style::{Style, pixels};

type Rgb = [u8; 3];

const MEDIUM: f32 = 16.0;

/// With any of these, text can be read even if it has its background's colour, or none.
const EFFECTS: [&str; 4] = ["text-shadow", "text-stroke", "filter", "mix-blend-mode"];

#[derive(Clone, Copy)]
pub(super) struct Ink {
    pub struck: bool,
    pub preformatted: bool,
    visible: bool,
    font_size: f32,
    root_font_size: f32,
    transparent: bool,
    has_effect: bool,
    color: Option<Rgb>,
    background: Option<Rgb>,
}

impl Ink {
    pub(super) fn initial(page_is_white: bool) -> Self {
        Self {
            struck: false,
            preformatted: false,
            visible: true,
            font_size: MEDIUM,
            root_font_size: MEDIUM,
            transparent: false,
            has_effect: false,
            color: None,
            background: page_is_white.then_some([255; 3]),
        }
    }

    /// The ink inside `element`.
    pub(super) fn under(mut self, element: ElementRef, style: &Style) -> Self {
        let tag = element.value().name();
        self.preformatted |= tag == "pre";
        self.struck |= is_struck(element, style);
        if !matches!(style.get("visibility"), "" | "inherit" | "unset") {
            self.visible = !matches!(style.get("visibility"), "hidden" | "collapse");
        }
        self.visible |= style.has("animation");
        self.set_font_size(style.get("font-size"));
        if tag == "html" {
            self.root_font_size = self.font_size;
        }
        self.has_effect |= EFFECTS.iter().any(|effect| style.has(effect))
            || style.get("background-clip") == "text";
        self.set_color(style.get("color"));
        self.set_color(style.get("text-fill-color"));
        self.set_background(style);
        self
    }

    /// The same ink over something of unknown colour, such as a picture.
    pub(super) fn on_unknown_background(self) -> Self {
        Self { background: None, ..self }
    }

    pub(super) fn is_legible(&self) -> bool {
        let alike = |(a, b): (Rgb, Rgb)| a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 8);
        let blends_in = self.transparent || self.color.zip(self.background).is_some_and(alike);
        self.visible && self.font_size > 2.0 && (self.has_effect || !blends_in)
    }

    fn set_font_size(&mut self, size: &str) {
        if !matches!(size, "" | "inherit" | "unset") {
            let in_rem = size.strip_suffix("rem").and_then(|number| number.parse::<f32>().ok());
            let from_root = in_rem.map(|number| number * self.root_font_size);
            self.font_size = from_root.or_else(|| pixels(size, self.font_size)).unwrap_or(MEDIUM);
        }
    }

    fn set_color(&mut self, value: &str) {
        if !matches!(value, "" | "inherit" | "unset" | "currentcolor") {
            let color = csscolorparser::parse(value).ok();
            self.transparent = color.as_ref().is_some_and(|color| color.a <= 0.05);
            self.color = color.as_ref().map(rgb);
        }
    }

    fn set_background(&mut self, style: &Style) {
        if style.get("color-scheme").contains("dark") {
            self.background = None;
        }
        if style.has("background-color") {
            match csscolorparser::parse(style.get("background-color")) {
                Ok(color) if color.a <= 0.0 => {}
                Ok(color) if color.a >= 1.0 => self.background = Some(rgb(&color)),
                _ => self.background = None,
            }
        }
        if style.has("background-image") || style.get("box-shadow").contains("inset") {
            self.background = None;
        }
    }
}

fn rgb(color: &Color) -> Rgb {
    let [red, green, blue, _] = color.to_rgba8();
    [red, green, blue]
}

fn is_struck(element: ElementRef, style: &Style) -> bool {
    // Notion strikes a finished task, which its ticked box already says.
    let is_done = element.value().classes().any(|class| class == "to-do-children-checked");
    let is_deletion = matches!(element.value().name(), "del" | "s" | "strike");
    is_deletion || (style.get("text-decoration").contains("line-through") && !is_done)
}
