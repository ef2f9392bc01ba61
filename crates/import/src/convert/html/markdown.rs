//! Writes a page as Markdown that reads well as plain text.

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, Options};
use htmd::{Element, HtmlToMarkdown};
use scraper::Html;

use super::tidy::{shield_underscores, tidy};
use super::{list, table};
use crate::document::one_line;
use crate::fence::backticks_around;
use crate::skip::SkipReason;

pub(super) fn render(page: &Html) -> Result<String, SkipReason> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["a"], link)
        .add_handler(vec!["img"], image)
        .add_handler(vec!["code", "tt", "kbd", "samp"], code_span)
        .add_handler(vec!["pre"], code_block)
        .add_handler(vec!["ol"], list::numbered)
        .add_handler(vec!["table"], table::render)
        .build();
    let html = shield_underscores(&page.root_element().html());
    converter
        .convert(html)
        .map(|markdown| tidy(&markdown))
        .map_err(|_| SkipReason::ConverterCrashed)
}

/// Keeps a web address; a relative one leads nowhere from a vault, and a tooltip is unseen text.
fn link(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let text = handlers.walk_children_content(element.node, element.context);
    let href = element.node.attr("href").map(|href| href.trim().to_owned()).unwrap_or_default();
    let label = text.trim();
    let is_permalink = href.contains('#') && matches!(label, "¶" | "#" | "\\#" | "§" | "🔗");
    let is_web = href.starts_with("https://") || href.starts_with("http://");
    if is_permalink {
        None
    } else if !is_web || label.is_empty() || label == href || label.contains('\n') {
        Some(text.into())
    } else {
        let address =
            href.replace(char::is_whitespace, "%20").replace('(', "%28").replace(')', "%29");
        Some(text.replacen(label, &format!("[{label}]({address})"), 1).into())
    }
}

/// A description is not drawn beside its image, so it is marked as what it is.
fn image(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let description = one_line(&element.node.attr("alt")?.replace(['[', ']'], " "));
    (!description.is_empty()).then(|| format!("[image: {description}]").into())
}

/// The library fences only `<pre><code>`, and most documentation has a bare `<pre>`.
fn code_block(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mut code = String::new();
    collect_text(element.node, &mut code);
    let code = code.trim_start_matches('\n').trim_end();
    let fence = backticks_around(code, 3);
    (!code.is_empty()).then(|| format!("\n\n{fence}\n{code}\n{fence}\n\n").into())
}

/// Markdown has no emphasis or links inside code, so only the text is kept.
fn code_span(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mut raw = String::new();
    collect_text(element.node, &mut raw);
    let code = raw.split_whitespace().collect::<Vec<_>>().join(" ");
    let holds_blocks =
        element.node.find(|node| matches!(node.tag_name(), Some("p" | "pre" | "div"))).is_some();
    if code.is_empty() || holds_blocks {
        return Some(handlers.walk_children(element.node, element.context));
    }
    let space = |wanted| if wanted { " " } else { "" };
    let (before, after) =
        (space(raw.starts_with(char::is_whitespace)), space(raw.ends_with(char::is_whitespace)));
    let (ticks, pad) = (backticks_around(&code, 1), space(code.contains('`')));
    Some([before, &ticks, pad, &code, pad, &ticks, after].concat().into())
}

fn collect_text(node: &Node, text: &mut String) {
    text.push_str(node.text().as_deref().unwrap_or_default());
    node.children().iter().for_each(|child| collect_text(&child, text));
    if matches!(node.tag_name(), Some("br" | "div" | "p")) && !text.ends_with('\n') {
        text.push('\n');
    }
}
