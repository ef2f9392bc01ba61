//! Removes from a page all that its reader would not see.

use scraper::{ElementRef, Html, Node};

use super::cascade::Cascade;
use super::style::Ink;
use crate::limits::NESTING_LIMIT;
use crate::skip::SkipReason;

/// Elements that hold code, fallbacks, controls or menus rather than the page's text.
#[rustfmt::skip]
const NOT_CONTENT: [&str; 23] = [
    "head", "title", "script", "style", "template", "noscript", "noembed", "noframes", "iframe",
    "object", "canvas", "audio", "video", "svg", "datalist", "select", "progress", "meter", "rp",
    "annotation", "annotation-xml", "mphantom", "nav",
];

/// Returns whether an attribute or a style hid any text.
pub(super) fn remove(page: &mut Html) -> Result<bool, SkipReason> {
    let cascade = Cascade::of(page);
    let mut unseen = Vec::new();
    let mut hid_text = false;
    let mut pending = vec![(*page.root_element(), Ink::initial(!cascade.is_partial), 0)];
    while let Some((node, ink, depth)) = pending.pop() {
        if depth > NESTING_LIMIT {
            return Err(SkipReason::TooDeep);
        }
        match (node.value(), ElementRef::wrap(node)) {
            (Node::Text(text), _) if ink.is_legible() || text.trim().is_empty() => continue,
            (Node::Text(_), _) => hid_text = true,
            (_, Some(element)) if is_content(element) => {
                let style = cascade.style(element);
                let ink = ink.under(&style);
                let is_unseen_image = element.value().name() == "img" && !ink.is_legible();
                if !(is_closed(element) || style.hides_all() || is_unseen_image) {
                    pending.extend(node.children().map(|child| (child, ink, depth + 1)));
                    continue;
                }
                hid_text |= element.text().any(|text| !text.trim().is_empty());
            }
            _ => {}
        }
        // The root stays, emptied, since a document must have one.
        if depth == 0 {
            unseen.extend(node.children().map(|child| child.id()));
        } else {
            unseen.push(node.id());
        }
    }
    for id in unseen {
        if let Some(mut node) = page.tree.get_mut(id) {
            node.detach();
        }
    }
    Ok(hid_text)
}

fn is_content(element: ElementRef) -> bool {
    !NOT_CONTENT.contains(&element.value().name()) && element.attr("role") != Some("navigation")
}

fn is_closed(element: ElementRef) -> bool {
    let has = |attribute| element.attr(attribute).is_some();
    has("hidden") || has("popover") || (element.value().name() == "dialog" && !has("open"))
}
