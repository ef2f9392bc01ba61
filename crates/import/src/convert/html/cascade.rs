//! Settles which of a page's own declarations hold for an element.

use std::collections::{BTreeMap, HashMap};

use cssparser::ToCss;
use ego_tree::NodeId;
use scraper::{ElementRef, Html};
use selectors::matching::SelectorCaches;

use super::css::{self, Declaration, Rule, Selector};
use super::matching::Elements;
use super::media;
use super::style::Style;
use crate::limits::STYLE_MATCH_LIMIT;
use crate::skip::SkipReason;

/// Attributes that act as the weakest of styles, and the property that each sets.
#[rustfmt::skip]
const HINTS: [(&str, &str); 8] = [
    ("bgcolor", "background-color"), ("background", "background-image"), ("color", "color"),
    ("text", "color"), ("fill", "color"), ("display", "display"), ("opacity", "opacity"),
    ("visibility", "visibility"),
];

/// Of two declarations that are equally important, the one with the greater rank wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    outside_layers: bool,
    specificity: u32,
    position: usize,
}

/// All the rules that have one selector, so that it is matched once however often it is repeated.
struct Group {
    selector: Selector,
    declarations: BTreeMap<(&'static str, bool), (Rank, Declaration)>,
}

pub(super) struct Cascade {
    groups: Vec<Group>,
    groups_of_element: HashMap<NodeId, Vec<usize>>,
    /// False if the page asks for dark colours, or has styles in other files, which are not read.
    pub page_is_white: bool,
}

impl Cascade {
    pub(super) fn of(page: &Html) -> Result<Self, SkipReason> {
        let (mut rules, mut page_is_white) = (Vec::new(), true);
        for element in page.root_element().descendent_elements() {
            let mentions = |name, word| element.attr(name).is_some_and(|it| it.contains(word));
            match element.value().name() {
                "style" if is_in_force(element) => {
                    let sheet: String = element.text().collect();
                    page_is_white &= !sheet.contains("@import");
                    rules.extend(css::rules(&sheet));
                }
                "link" if mentions("rel", "stylesheet") => page_is_white = false,
                "meta" if mentions("name", "color-scheme") && mentions("content", "dark") => {
                    page_is_white = false;
                }
                _ => {}
            }
        }
        let groups = grouped(rules);
        Ok(Self { groups_of_element: match_all(page, &groups)?, groups, page_is_white })
    }

    pub(super) fn style(&self, element: ElementRef) -> Style {
        let groups = self.groups_of_element.get(&element.id()).into_iter().flatten();
        let mut ranked: Vec<_> =
            groups.flat_map(|&group| self.groups[group].declarations.values()).collect();
        ranked.sort_by_key(|(rank, _)| *rank);

        let mut declarations = defaults(element);
        declarations.extend(ranked.into_iter().map(|(_, declaration)| declaration.clone()));
        declarations.extend(element.attr("style").map(css::declarations).unwrap_or_default());
        declarations.sort_by_key(|declaration| declaration.important);
        Style::new(declarations)
    }
}

fn grouped(rules: Vec<Rule>) -> Vec<Group> {
    let mut groups = BTreeMap::new();
    for (position, Rule { selector, layered, declarations }) in rules.into_iter().enumerate() {
        let rank = Rank { outside_layers: !layered, specificity: selector.specificity(), position };
        let group = groups
            .entry((selector.to_css_string(), layered))
            .or_insert_with(|| Group { selector, declarations: BTreeMap::new() });
        let keyed = declarations.into_iter().map(|it| ((it.property, it.important), (rank, it)));
        group.declarations.extend(keyed);
    }
    groups.into_values().collect()
}

fn match_all(page: &Html, groups: &[Group]) -> Result<HashMap<NodeId, Vec<usize>>, SkipReason> {
    let mut matches: HashMap<_, Vec<_>> = HashMap::new();
    if groups.is_empty() {
        return Ok(matches);
    }
    let elements = Elements::of(page);
    let plans: Vec<_> = groups.iter().map(|group| elements.candidates(&group.selector)).collect();
    if plans.iter().map(|(count, _)| count).sum::<usize>() > STYLE_MATCH_LIMIT {
        return Err(SkipReason::TooManyStyles);
    }
    let mut caches = SelectorCaches::default();
    for (index, (group, (_, candidates))) in groups.iter().zip(plans).enumerate() {
        for element in elements.matching(&group.selector, candidates, &mut caches) {
            matches.entry(element.id()).or_default().push(index);
        }
    }
    Ok(matches)
}

/// What a browser's own sheet and the element's attributes say, which any style overrides.
fn defaults(element: ElementRef) -> Vec<Declaration> {
    let has = |attribute| element.attr(attribute).is_some();
    let tag = element.value().name();
    let is_closed = element.attr("hidden").is_some_and(|value| value != "until-found")
        || has("popover")
        || (tag == "dialog" && !has("open"));
    let mut style = String::from(match tag {
        _ if is_closed => "display:none;",
        "a" if has("href") => "color:#00e;",
        "mark" => "color:black;background:yellow;",
        "button" | "input" | "select" | "textarea" => "color:black;background:#eee;font-size:13px;",
        "sup" => "vertical-align:super;",
        "sub" => "vertical-align:sub;",
        "svg" => "color:black;background-image:url(shapes);",
        _ => "",
    });
    let is_svg = element.value().name.ns.ends_with("svg");
    let takes = |attribute: &str| match attribute {
        "bgcolor" | "background" => true,
        "color" => tag == "font",
        "text" => tag == "body",
        _ => is_svg,
    };
    for (attribute, property) in HINTS.into_iter().filter(|(attribute, _)| takes(attribute)) {
        if let Some(value) = element.attr(attribute) {
            // The tokenizer would read `bgcolor=000080` as the number 80.
            let is_hex = value.len() == 6 && value.bytes().all(|it| it.is_ascii_hexdigit());
            style.extend([property, if is_hex { ":#" } else { ":" }, value, ";"]);
        }
    }
    if style.is_empty() { Vec::new() } else { css::declarations(&style) }
}

/// A sheet that a browser ignores must not bring hidden text back.
fn is_in_force(style: ElementRef) -> bool {
    let in_template = style.ancestors().any(|node| node.value().is_fragment());
    !in_template
        && style.attr("media").is_none_or(media::applies)
        && style
            .attr("type")
            .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
}
