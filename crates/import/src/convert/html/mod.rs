//! What a reader sees of an HTML page, as Markdown.

mod cascade;
mod css;
mod ink;
mod list;
mod markdown;
mod marks;
mod matching;
mod media;
mod parse;
mod properties;
mod style;
mod table;
mod tidy;
mod visible;

use scraper::Html;

use super::{Converted, Outcome};

const HIDDEN_NOTICE: &str = "[Text that this page hides from its reader was left out.]";

pub(super) fn convert(bytes: &[u8]) -> Outcome {
    let mut page = parse::parse(bytes)?;
    let stated_title = text_of(&page, "title");
    let hid_text = visible::reduce(&mut page)?;
    let title = stated_title.or_else(|| text_of(&page, "h1")).unwrap_or_default();

    let mut text = markdown::render(&page)?;
    if hid_text && !text.is_empty() {
        text.extend(["\n", HIDDEN_NOTICE, "\n"]);
    }
    Ok(Converted { title, text, unread_pages: 0 })
}

fn text_of(page: &Html, tag: &str) -> Option<String> {
    // An icon's `<title>` is in the SVG namespace.
    let element = page.root_element().descendent_elements().find(|element| {
        element.value().name() == tag && element.value().name.ns.ends_with("xhtml")
    })?;
    Some(marks::spell_out(&element.text().collect::<String>()))
        .filter(|text| !text.trim().is_empty())
}
