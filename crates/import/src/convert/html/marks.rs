//! Keeps the meaning that a page carries in its looks: `10^6`, `H_2O`, `~~struck~~` and `[x]`.
//!
//! The Markdown converter would escape those signs. So placeholders go into the page first, and
//! [`spell_out`] replaces them afterwards. Unicode reserves these characters for such use.

use ego_tree::NodeMut;
use html5ever::{QualName, ns};
use scraper::node::Text;
use scraper::{ElementRef, Node};

use super::style::Style;

pub(super) const UNDERSCORE: char = '\u{fdd0}';
const STRIKE: char = '\u{fdd1}';
const RAISE: char = '\u{fdd2}';
const LOWER: char = '\u{fdd3}';
/// Opens text that needs brackets unless it is one word, such as the top of a fraction.
const GROUP: char = '\u{fdd4}';
/// Closes [`RAISE`], [`LOWER`] or [`GROUP`].
const END: char = '\u{fdd5}';
const TICKED: char = '\u{fdd6}';
const UNTICKED: char = '\u{fdd7}';

/// A change to one node of the page.
pub(super) enum Edit {
    Remove,
    Replace(String),
    Surround(String, String),
    /// Gives a list the `type` attribute that its style amounts to.
    Number(&'static str),
}

impl Edit {
    pub(super) fn apply(self, mut node: NodeMut<Node>) {
        let text = |text: String| Node::Text(Text { text: text.into() });
        match (self, node.value()) {
            (Self::Remove, _) => node.detach(),
            (Self::Replace(new), _) => {
                node.insert_before(text(new));
                node.detach();
            }
            (Self::Surround(before, after), _) => {
                node.prepend(text(before));
                node.append(text(after));
            }
            (Self::Number(kind), Node::Element(list)) => {
                list.attrs.retain(|(name, _)| &*name.local != "type");
                list.attrs.push((QualName::new(None, ns!(), "type".into()), kind.into()));
            }
            (Self::Number(_), _) => {}
        }
    }
}

pub(super) fn for_text(text: &str, struck: bool) -> Option<Edit> {
    let is_placeholder = |c| (UNDERSCORE..=UNTICKED).contains(&c);
    if !struck && !text.contains(is_placeholder) {
        return None;
    }
    let text = text.replace(is_placeholder, "");
    let words = text.trim();
    let marked = format!("{STRIKE}{words}{STRIKE}");
    Some(Edit::Replace(if struck { text.replacen(words, &marked, 1) } else { text }))
}

pub(super) fn for_element(element: ElementRef, style: &Style, preformatted: bool) -> Vec<Edit> {
    let tag = element.value().name();
    let around = |before: &str, after: &str| Edit::Surround(before.to_owned(), after.to_owned());
    let mut edits = Vec::from_iter(match tag {
        "input" => Some(Edit::Replace(field(element))),
        "ol" => numbering(style.get("list-style")).map(Edit::Number),
        "q" => Some(around("“", "”")),
        "rt" => Some(around("(", ")")),
        "msqrt" => Some(around("√(", ")")),
        "option" => Some(Edit::Replace(format!(" {} ", element.text().collect::<String>()))),
        "text" | "button" | "textarea" => Some(around(" ", " ")),
        _ if style.makes_box_of(tag) && !preformatted => Some(around(" ", " ")),
        _ => None,
    });
    if tag != "input" {
        edits.extend(drawn_box(element).map(|it| around(&format!("{it} "), "")));
    }
    let is_inline = !matches!(tag, "td" | "th" | "tr" | "img" | "input");
    let opening = match style.get("vertical-align") {
        "super" if is_inline => Some(RAISE.to_string()),
        "sub" if is_inline => Some(LOWER.to_string()),
        _ => role_in_formula(element),
    };
    edits.extend(opening.map(|opening| Edit::Surround(opening, END.into())));
    edits
}

/// The state of a checkbox that a label stands for.
pub(super) fn box_of_label(input: ElementRef) -> Option<Edit> {
    let is_label = |node| ElementRef::wrap(node).is_some_and(|it| it.value().name() == "label");
    let next = input.next_siblings().find(|node| node.value().is_element());
    let has_label = input.parent().into_iter().chain(next).any(is_label);
    (has_label && is_box(input)).then(|| Edit::Replace(field(input)))
}

fn is_box(input: ElementRef) -> bool {
    let kind = input.attr("type").unwrap_or_default().to_ascii_lowercase();
    matches!(&*kind, "checkbox" | "radio")
}

fn tick(is_ticked: bool) -> char {
    if is_ticked { TICKED } else { UNTICKED }
}

/// What a form's field shows.
fn field(input: ElementRef) -> String {
    match &*input.attr("type").unwrap_or_default().to_ascii_lowercase() {
        _ if is_box(input) => format!(" {} ", tick(input.attr("checked").is_some())),
        "hidden" | "password" | "file" | "image" | "range" | "color" => String::new(),
        _ => format!(" {} ", input.attr("value").unwrap_or_default()),
    }
}

/// A checkbox that a style draws, as Notion, Evernote, Confluence and web editors write one.
fn drawn_box(element: ElementRef) -> Option<char> {
    let has_class = |it: ElementRef, name| it.value().classes().any(|class| class == name);
    let list = element.parent().and_then(ElementRef::wrap);
    let holds_input = || element.descendent_elements().take(8).any(is_box);
    let state = match element.value().name() {
        _ if has_class(element, "checkbox-on") => true,
        _ if has_class(element, "checkbox-off") => false,
        "en-todo" => element.attr("checked") == Some("true"),
        "li" if list.is_some_and(|list| has_class(list, "inline-task-list")) => {
            has_class(element, "checked")
        }
        _ => element.attr("aria-checked").or(element.attr("data-checked"))? == "true",
    };
    (!holds_input()).then(|| tick(state))
}

fn numbering(list_style: &str) -> Option<&'static str> {
    list_style.split(' ').find_map(|word| match word {
        "decimal" => Some("1"),
        "lower-alpha" | "lower-latin" => Some("a"),
        "upper-alpha" | "upper-latin" => Some("A"),
        "lower-roman" => Some("i"),
        "upper-roman" => Some("I"),
        _ => None,
    })
}

/// What opens a part of a MathML power, index or fraction.
fn role_in_formula(element: ElementRef) -> Option<String> {
    let parent = ElementRef::wrap(element.parent()?)?;
    let place = || element.prev_siblings().filter(|node| node.value().is_element()).take(3).count();
    match parent.value().name() {
        "msup" if place() == 1 => Some(RAISE.into()),
        "msub" | "msubsup" if place() == 1 => Some(LOWER.into()),
        "msubsup" if place() == 2 => Some(RAISE.into()),
        "mfrac" if place() == 0 => Some(GROUP.into()),
        "mfrac" => Some(format!("/{GROUP}")),
        _ => None,
    }
}

/// Replaces every placeholder with the signs that it stands for.
pub(super) fn spell_out(text: &str) -> String {
    let text = text.replace(&format!("{STRIKE}{STRIKE}"), "");
    let mut spelt = String::with_capacity(text.len());
    let mut open = Vec::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            UNDERSCORE => spelt.push('_'),
            STRIKE => spelt.push_str("~~"),
            TICKED | UNTICKED => {
                // Editors put a task's box and its text in separate blocks, side by side.
                let opens_line =
                    spelt.is_empty() || ["\n", "- "].iter().any(|it| spelt.ends_with(it));
                let task = characters.as_str().trim_start();
                spelt.push_str(if character == TICKED { "[x]" } else { "[ ]" });
                if opens_line && !task.is_empty() && !task.starts_with(['-', TICKED, UNTICKED]) {
                    spelt.push(' ');
                    characters = task.chars();
                }
            }
            RAISE => open.push(("^", spelt.len())),
            LOWER => open.push(("_", spelt.len())),
            GROUP => open.push(("", spelt.len())),
            END => {
                if let Some((sign, start)) = open.pop() {
                    let inside = spelt.split_off(start);
                    spelt.push_str(&signed(sign, &inside, characters.clone().next()));
                }
            }
            _ => spelt.push(character),
        }
    }
    spelt
}

/// Brackets go around the text wherever a reader could not tell where it ends.
fn signed(sign: &str, inside: &str, next: Option<char>) -> String {
    let text = inside.trim();
    let Some(last) = text.chars().next_back() else { return inside.to_owned() };
    let unsigned = text.trim_start_matches(['-', '−', '+']);
    let is_one_piece = unsigned.chars().all(char::is_alphanumeric)
        || text.chars().count() == 1
        || (text.starts_with(['[', '\\']) && text.ends_with([']', ')']));
    let runs_on = !inside.ends_with(char::is_whitespace)
        && next.is_some_and(|next| {
            next.is_ascii_digit() || (last.is_alphabetic() && next.is_alphabetic())
        });
    let (left, right) = if is_one_piece && !runs_on { ("", "") } else { ("(", ")") };
    inside.replacen(text, &format!("{sign}{left}{text}{right}"), 1)
}
