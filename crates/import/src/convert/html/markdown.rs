//! Writes a page as Markdown that reads well as plain text.

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, Options};
use htmd::{Element, HtmlToMarkdown};
use scraper::Html;

use super::tidy::{shield_underscores, tidy};
use crate::document::one_line;
use crate::skip::SkipReason;

pub(super) fn render(page: &Html) -> Result<String, SkipReason> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["a"], link)
        .add_handler(vec!["img"], image)
        .add_handler(vec!["code", "tt", "kbd", "samp"], code_span)
        .add_handler(vec!["pre"], code_block)
        .add_handler(vec!["table"], table)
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

fn backticks_around(code: &str, least: usize) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest_run + 1))
}

fn collect_text(node: &Node, text: &mut String) {
    text.push_str(node.text().as_deref().unwrap_or_default());
    node.children().iter().for_each(|child| collect_text(&child, text));
    if matches!(node.tag_name(), Some("br" | "div" | "p")) && !text.ends_with('\n') {
        text.push('\n');
    }
}

/// The library pads each cell to the widest, and loses the rows of a table with no header.
fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mut rows = Vec::new();
    collect_rows(
        element.node,
        &|cell| handlers.walk_children_content(cell, element.context),
        &mut rows,
    );
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let captions = rows.iter().take_while(|row| row.len() == 1).count();
    let (above, grid) = rows.split_at(captions);

    let holds_blocks = |cell: &String| {
        cell.lines()
            .any(|line| ["```", "# ", "## ", "| "].iter().any(|mark| line.starts_with(mark)))
    };
    let mut blocks = above.concat();
    if grid.iter().flatten().any(holds_blocks) {
        blocks.extend(grid.concat().into_iter().filter(|cell| !cell.is_empty()));
    } else if let Some(columns) = grid.iter().map(Vec::len).max() {
        let mut lines: Vec<_> = grid.iter().map(|row| table_row(row)).collect();
        lines[0].push_str(&" |".repeat(columns - grid[0].len()));
        lines.insert(1, format!("|{}", " --- |".repeat(columns)));
        blocks.push(lines.join("\n"));
    }
    Some(format!("\n\n{}\n\n", blocks.join("\n\n")).into())
}

fn collect_rows(node: &Node, render: &dyn Fn(&Node) -> String, rows: &mut Vec<Vec<String>>) {
    let cell = |cell: &Node| render(cell).trim().to_owned();
    for child in node.children().iter() {
        match child.tag_name() {
            Some("caption") => rows.push(vec![cell(&child)]),
            Some("tr") => {
                let cells = child.children();
                rows.push(
                    cells
                        .iter()
                        .filter(|node| node.tag_name().is_some())
                        .map(|node| cell(&node))
                        .collect(),
                );
            }
            _ => collect_rows(&child, render, rows),
        }
    }
}

fn table_row(cells: &[String]) -> String {
    let flat =
        |cell: &String| cell.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    format!("| {} |", cells.iter().map(flat).collect::<Vec<_>>().join(" | "))
}
