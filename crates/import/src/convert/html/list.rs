//! Numbered lists, with the numbers or letters that the page shows.

use htmd::Element;
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;

#[rustfmt::skip]
const ROMAN: [(i64, &str); 13] = [
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
];

/// The library knows only `start`, and text such as "see step c" needs the rest.
pub(super) fn numbered(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let list = element.node;
    let children = list.children();
    let is_item = |node: &Node| node.tag_name() == Some("li");
    let (first, step) = match list.attr("reversed") {
        Some(_) => (children.iter().filter(is_item).count() as i64, -1),
        None => (1, 1),
    };
    let mut next = integer(list, "start").unwrap_or(first);
    let mut lines = Vec::new();
    let mut indent = String::new();
    for child in children.iter() {
        let content = handlers.handle(&child, element.context).map(|result| result.content);
        let content = content.unwrap_or_default();
        let mut prefix = indent.clone();
        if is_item(&child) {
            let number = integer(&child, "value").unwrap_or(next);
            next = number + step;
            let kind = child.attr("type").or_else(|| list.attr("type"));
            prefix = format!("{}. ", label(number, kind.as_deref().unwrap_or_default()));
            indent = " ".repeat(prefix.len());
        }
        for line in content.trim().lines() {
            lines.push(format!("{}{line}", std::mem::replace(&mut prefix, indent.clone())));
        }
    }
    let gap = if list.parent().as_ref().is_some_and(is_item) { "\n" } else { "\n\n" };
    (!lines.is_empty()).then(|| format!("{gap}{}{gap}", lines.join("\n")).into())
}

fn integer(node: &Node, attribute: &str) -> Option<i64> {
    node.attr(attribute)?.trim().parse::<i32>().ok().map(i64::from)
}

fn label(number: i64, kind: &str) -> String {
    let label = match kind {
        "a" | "A" if number > 0 => letters(number),
        "i" | "I" if (1..4000).contains(&number) => roman(number),
        _ => number.to_string(),
    };
    if matches!(kind, "A" | "I") { label.to_uppercase() } else { label }
}

/// a to z, then aa, ab and so on.
fn letters(number: i64) -> String {
    let (higher, last) = ((number - 1) / 26, char::from(b'a' + ((number - 1) % 26) as u8));
    if higher == 0 { last.into() } else { format!("{}{last}", letters(higher)) }
}

fn roman(mut number: i64) -> String {
    let mut numeral = String::new();
    for (value, sign) in ROMAN {
        numeral.push_str(&sign.repeat((number / value) as usize));
        number %= value;
    }
    numeral
}
