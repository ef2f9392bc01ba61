//! Untrusted text, kept as text: escaped, with hidden characters spelled out and secrets masked.

use maud::{Markup, html};
use ziggurat_canon::{hidden, text};

use ziggurat_inspect::{Concealed, DiffLine, masked, masked_lines};
use ziggurat_review::NumberedLine;

/// These keep the report small enough for a browser. The terminal shows more of a text.
const MAX_CHARS: usize = 40_000;
const MAX_LINES: usize = 1_000;
/// How many lines with hidden text are shown from the part that was cut, and how much of each.
const MAX_LATER_LINES: usize = 20;
const MAX_LINE_CHARS: usize = 1_000;
/// How many items of a list are shown, such as the quotes or the sources on a card.
pub(super) const MAX_LISTED: usize = 12;

/// The first items of a list, and how many more there are.
pub(super) fn some_of<T>(items: &[T], show: impl Fn(&T) -> Markup) -> Markup {
    html! {
        @for item in items.iter().take(MAX_LISTED) { (show(item)) }
        @if items.len() > MAX_LISTED { p.quiet { (items.len() - MAX_LISTED) " more are not shown." } }
    }
}

/// A short text, such as a title or a warning.
pub(super) fn line(text: &str) -> Markup {
    let shown = text::first_chars(text, MAX_LINE_CHARS);
    html! { bdi { (hidden::reveal_line(&masked(shown))) @if shown.len() < text.len() { "…" } } }
}

/// A whole text, with numbered lines.
pub(super) fn listing(whole: &str, concealed: &[Concealed]) -> Markup {
    let (shown, is_cut) = fit(text::lines(whole));
    let later = (text::lines(whole).zip(1..).skip(shown.len()))
        .filter(|(_, number)| !Concealed::on_line(concealed, *number).is_empty())
        .take(MAX_LATER_LINES);
    html! {
        div.listing {
            @for (text, number) in shown.iter().zip(1..) { (row(number, text, false, concealed)) }
            @for (text, number) in later {
                (row(number, &masked(text::first_chars(text, MAX_LINE_CHARS)), false, concealed))
            }
        }
        (cut_notice(is_cut))
    }
}

/// A quote with the lines around it.
pub(super) fn quoted(lines: &[NumberedLine], concealed: &[Concealed]) -> Markup {
    let (shown, is_cut) = fit(lines.iter().map(|line| &*line.text));
    html! {
        div.listing {
            @for (line, text) in lines.iter().zip(&shown) { (row(line.number, text, line.quoted, concealed)) }
        }
        (cut_notice(is_cut))
    }
}

pub(super) fn changes(lines: &[DiffLine]) -> Markup {
    let (shown, is_cut) = fit(lines.iter().map(|line| &*line.text));
    html! {
        div.listing {
            @for (DiffLine { change, .. }, text) in lines.iter().zip(&shown) {
                div.row.(change.as_str()) { span.gutter { (change.sign()) } span.text { (hidden::reveal(text)) } }
            }
        }
        (cut_notice(is_cut))
    }
}

fn row(number: usize, text: &str, quoted: bool, concealed: &[Concealed]) -> Markup {
    let found = Concealed::on_line(concealed, number);
    html! {
        div.row.quoted[quoted].concealed[!found.is_empty()] {
            span.gutter { (number) }
            span.text {
                (hidden::reveal(text))
                @for found in found { em.flag { "hidden: " (found.kind) } }
            }
        }
    }
}

/// The first lines, up to both limits, and whether anything was left out.
fn fit<'a>(mut lines: impl Iterator<Item = &'a str>) -> (Vec<String>, bool) {
    let (mut shown, mut room) = (Vec::new(), MAX_CHARS);
    for line in lines.by_ref().take(MAX_LINES) {
        let part = text::first_chars(line, room);
        room -= part.chars().count();
        shown.push(part);
        if part.len() < line.len() {
            return (masked_lines(shown), true);
        }
    }
    (masked_lines(shown), lines.next().is_some())
}

fn cut_notice(is_cut: bool) -> Markup {
    html! { @if is_cut { p.warning { "The text goes on. Read the rest in the terminal before you sign." } } }
}
