//! Settles which of a page's own declarations hold for an element.

use scraper::{ElementRef, Html};

use super::css::{self, Rule};
use super::style::Style;

pub(super) struct Cascade {
    /// From weakest to strongest.
    rules: Vec<Rule>,
    /// Whether the page also has styles in other files, which are never fetched.
    pub is_partial: bool,
}

impl Cascade {
    pub(super) fn of(page: &Html) -> Self {
        let mut cascade = Self { rules: Vec::new(), is_partial: false };
        for element in page.root_element().descendent_elements() {
            match element.value().name() {
                "style" if is_in_force(element) => {
                    let sheet: String = element.text().collect();
                    cascade.is_partial |= sheet.contains("@import");
                    cascade.rules.extend(css::rules(&sheet));
                }
                "link" => {
                    cascade.is_partial |=
                        element.attr("rel").is_some_and(|rel| rel.contains("stylesheet"))
                }
                _ => {}
            }
        }
        cascade.rules.sort_by_key(|rule| rule.specificity);
        cascade
    }

    pub(super) fn style(&self, element: ElementRef) -> Style {
        let attribute = |name| element.attr(name).unwrap_or_default();
        let old_attributes = match element.value().name() {
            "font" => format!("color:{}", attribute("color")),
            "body" => format!("color:{};background:{}", attribute("text"), attribute("bgcolor")),
            _ => element
                .attr("bgcolor")
                .map(|color| format!("background:{color}"))
                .unwrap_or_default(),
        };
        let matching = self.rules.iter().filter(|rule| rule.selector.matches(&element));
        let mut declarations = css::declarations(&old_attributes);
        declarations.extend(matching.flat_map(|rule| rule.declarations.iter().cloned()));
        declarations.extend(css::declarations(attribute("style")));
        declarations.sort_by_key(|declaration| declaration.important);
        Style::new(declarations)
    }
}

/// A sheet that a browser ignores must not bring hidden text back.
fn is_in_force(style: ElementRef) -> bool {
    let in_template = style.ancestors().any(|node| node.value().is_fragment());
    !in_template
        && style.attr("media").is_none_or(css::media_applies)
        && style
            .attr("type")
            .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
}
