use std::collections::BTreeMap;

use maud::{Markup, html};

use super::text::line;
use ziggurat_inspect::Warning;

/// More would push a card's text off the screen. It is enough for one of each kind.
const MAX_SHOWN: usize = 8;

/// A card's warnings, most serious first. Each kind gets its turn, so many of one hide no other.
pub(super) fn warnings(all: &[Warning]) -> Markup {
    let mut counts = BTreeMap::new();
    let turn = |it: &Warning| *counts.entry(it.kind).and_modify(|count| *count += 1).or_insert(0);
    let mut shown: Vec<(usize, _)> = all.iter().map(turn).zip(all).collect();
    shown.sort_by_key(|(turn, warning)| (*turn, warning.kind));
    shown.truncate(MAX_SHOWN);
    shown.sort_by_key(|(_, warning)| warning.kind);
    html! {
        @for (_, warning) in &shown { p.warning { (line(&warning.message)) } }
        @if all.len() > MAX_SHOWN {
            p.quiet { "Warnings that are not shown here: " (all.len() - MAX_SHOWN) "." }
        }
    }
}
