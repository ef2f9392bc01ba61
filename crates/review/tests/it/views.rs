use proptest::prelude::*;
use serde_json::Value;
use ziggurat_review::ProposalView;
use ziggurat_testkit::{Vault, sha256};

use crate::{seeded, survey};

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_quote_is_shown_at_its_lines_only_if_the_record_has_it_there(
        first in 1..200_usize,
        length in 0..3_usize,
        is_true in any::<bool>(),
    ) {
        let vault = Vault::new();
        let lines: Vec<_> = (1..=201).map(|number| format!("Line {number}.")).collect();
        let source = vault.record("long", &(lines.join("\n") + "\n"));
        let file = format!(".ziggurat/proposals/{}.json", vault.proposal("create", "knowledge/a.md", &source, "A."));
        let quote = lines[first - 1..first + length].join("\n") + if is_true { "" } else { "!" };
        let mut proposal: Value = serde_json::from_str(&vault.read(&file)).unwrap();
        let cited = &mut proposal["evidence"][0];
        (cited["line_start"], cited["line_end"]) = (first.into(), (first + length).into());
        (cited["quote_sha256"], cited["quote"]) = (sha256(&quote).into(), quote.into());
        vault.write(&file, proposal.to_string());

        let survey = survey(&vault);
        let view = ProposalView::new(&survey.proposals[0], &survey.snapshot).unwrap();
        let shown = view.evidence[0].lines.iter().map(|it| (it.number, it.text.clone(), it.quoted));
        let around = (first.saturating_sub(2).max(1)..=(first + length + 2).min(201)).filter(|_| is_true);
        let expected = around.map(|it| (it, lines[it - 1].clone(), (first..=first + length).contains(&it)));
        prop_assert!(shown.eq(expected), "{:?}", view.evidence);
    }
}

#[test]
fn a_link_at_the_end_of_one_very_long_word_is_still_reported() {
    let vault = Vault::new();
    let body = format!("{}https://example.net/x", "a.b-c_".repeat(100_000));
    vault.proposal("create", "knowledge/a.md", &vault.record("rota", "Sunrise.\n"), &body);
    let survey = survey(&vault);
    let view = ProposalView::new(&survey.proposals[0], &survey.snapshot).unwrap();
    assert_eq!(view.unsourced_links, [body]);
    assert!(view.warnings()[0].len() < 300);
}
