//! Finds the elements that a selector matches, without trying it on every element of the page.

use std::collections::HashMap;
use std::ops::Range;

use scraper::selector::Simple;
use scraper::{ElementRef, Html};
use selectors::attr::{AttrSelectorOperator, ParsedCaseSensitivity};
use selectors::matching::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches, matches_selector,
};
use selectors::parser::{Combinator, Component};

use super::css::Selector;

/// A page's elements by their tags, classes and attributes.
pub(super) struct Elements<'a> {
    /// In document order, so the descendants of each come straight after it.
    all: Vec<ElementRef<'a>>,
    descendant_counts: Vec<usize>,
    by_key: HashMap<String, Bearers>,
}

/// The elements that have one key.
#[derive(Default)]
struct Bearers {
    places: Vec<usize>,
    descendant_count: usize,
}

/// The elements on which a selector has to be tried.
#[derive(Clone, Copy)]
pub(super) enum Candidates<'e> {
    All,
    These(&'e [usize]),
    Below(&'e [usize]),
}

impl<'a> Elements<'a> {
    pub(super) fn of(page: &'a Html) -> Self {
        let all: Vec<_> = page.root_element().descendent_elements().collect();
        let mut counts = HashMap::new();
        let mut descendant_counts = vec![0; all.len()];
        for (place, element) in all.iter().enumerate().rev() {
            descendant_counts[place] = counts.remove(&element.id()).unwrap_or(0);
            if let Some(parent) = element.parent() {
                *counts.entry(parent.id()).or_insert(0) += descendant_counts[place] + 1;
            }
        }
        let mut by_key: HashMap<_, Bearers> = HashMap::new();
        for (place, element) in all.iter().enumerate() {
            for key in keys_of(*element) {
                let bearers = by_key.entry(key).or_default();
                bearers.places.push(place);
                bearers.descendant_count += descendant_counts[place];
            }
        }
        Self { all, descendant_counts, by_key }
    }

    /// The smallest set that holds every match, and its size.
    pub(super) fn candidates(&self, selector: &Selector) -> (usize, Candidates<'_>) {
        let mut best = (self.all.len(), Candidates::All);
        let mut combinator = None;
        for component in selector.iter_raw_match_order() {
            combinator = component.as_combinator().or(combinator);
            let Some(key) = required_key(component) else { continue };
            let Some(bearers) = self.by_key.get(&key) else { return (0, Candidates::These(&[])) };
            let found = match combinator {
                None => (bearers.places.len(), Candidates::These(&bearers.places)),
                Some(Combinator::Child | Combinator::Descendant) => {
                    (bearers.descendant_count, Candidates::Below(&bearers.places))
                }
                Some(_) => continue,
            };
            if found.0 < best.0 {
                best = found;
            }
        }
        best
    }

    /// `caches` must not outlive any selector that it is used with.
    pub(super) fn matching(
        &self,
        selector: &Selector,
        candidates: Candidates,
        caches: &mut SelectorCaches,
    ) -> Vec<ElementRef<'a>> {
        let below = |&place: &usize| place + 1..place + 1 + self.descendant_counts[place];
        let ranges: Vec<Range<usize>> = match candidates {
            Candidates::All => std::iter::once(0..self.all.len()).collect(),
            Candidates::These(places) => places.iter().map(|&place| place..place + 1).collect(),
            Candidates::Below(places) => places.iter().map(below).collect(),
        };
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        let elements = ranges.into_iter().flatten().map(|place| self.all[place]);
        elements.filter(|it| matches_selector(selector, 0, None, it, &mut context)).collect()
    }
}

fn keys_of(element: ElementRef) -> Vec<String> {
    let element = element.value();
    let mut keys = vec![element.name().to_ascii_lowercase()];
    keys.extend(element.classes().map(|class| format!(".{class}")));
    for (name, value) in element.attrs() {
        let name = name.to_ascii_lowercase();
        keys.extend([format!("[{name}={value}"), format!("[{name}")]);
    }
    keys
}

/// A key that an element must have to match this part of a selector.
fn required_key(component: &Component<Simple>) -> Option<String> {
    Some(match component {
        Component::LocalName(tag) => tag.lower_name.0.to_string(),
        Component::Class(class) => format!(".{}", class.0),
        Component::ID(id) => format!("[id={}", id.0),
        Component::AttributeInNoNamespace {
            local_name,
            operator: AttrSelectorOperator::Equal,
            value,
            case_sensitivity: ParsedCaseSensitivity::CaseSensitive,
        } => format!("[{}={}", local_name.0, value.0),
        Component::AttributeInNoNamespace { local_name, .. }
        | Component::AttributeInNoNamespaceExists { local_name_lower: local_name, .. } => {
            format!("[{}", local_name.0)
        }
        _ => return None,
    })
}
