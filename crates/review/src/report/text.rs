//! Untrusted text as text: escaped by the template, with whatever is hidden spelled out.

use maud::{Markup, html};
use ziggurat_canon::{hidden, text};

use crate::{Concealed, DiffLine};

/// Keeps the report a size that a browser opens. The terminal shows a text in full.
const MAX_CHARS: usize = 40_000;

pub(super) fn line(text: &str) -> Markup {
    html! { bdi { (hidden::reveal_line(text)) } }
}

/// A whole text, with numbered lines.
pub(super) fn listing(whole: &str, concealed: &[Concealed]) -> Markup {
    let shown = text::first_chars(whole, MAX_CHARS);
    html! {
        (numbered(text::lines(shown).zip(1..).map(|(text, number)| (number, text, false)), concealed))
        @if shown.len() < whole.len() {
            p.warning { "The text goes on. Read the rest in the terminal before you sign." }
        }
    }
}

/// Lines, each with its number and whether it is quoted.
pub(super) fn numbered<'a>(
    lines: impl Iterator<Item = (usize, &'a str, bool)>,
    concealed: &[Concealed],
) -> Markup {
    html! {
        div.listing {
            @for (number, text, quoted) in lines {
                @let found = Concealed::on_line(concealed, number);
                div.row.quoted[quoted].concealed[!found.is_empty()] {
                    span.gutter { (number) }
                    span.text {
                        (hidden::reveal(text))
                        @for found in found { em.flag { "hidden: " (found.kind) } }
                    }
                }
            }
        }
    }
}

pub(super) fn changes(lines: &[DiffLine]) -> Markup {
    html! {
        div.listing {
            @for DiffLine { change, text } in lines {
                div.row.(change.as_str()) { span.gutter { (change.sign()) } span.text { (hidden::reveal(text)) } }
            }
        }
    }
}
