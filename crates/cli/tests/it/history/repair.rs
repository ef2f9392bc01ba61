//! Withdrawals that are gone from the vault.

use serde_json::json;
use ziggurat_testkit::{days_ago, revoke, sha256};

use super::*;

#[test]
fn status_prints_the_lines_that_restore_or_forget_a_withdrawal_that_is_gone() {
    let team = Team::new();
    let _ = team.hide(&team.revoke("chair"));
    assert_eq!(
        (team.served(), finding_codes(&team.ziggurat)),
        (None, vec!["history.withdrawal-gone".into()])
    );
    let sign = ["request", "--reviewer", "chair", &team.page.path];
    assert_eq!(team.ziggurat.error_code(&sign), "history.withdrawal-gone");

    let (gone, without) =
        (attention(&team.ziggurat, "withdrawal-gone"), team.vault.files("authorizations"));
    team.shell(&gone["next"]);
    assert_eq!(team.topics(), ["revoked"]);
    let restored =
        team.vault.files("authorizations").into_keys().find(|it| !without.contains_key(it));
    let _ = team.hide(&restored.unwrap());
    team.shell(&gone["otherwise"]);
    assert!(team.served().is_some() && team.topics().is_empty());
}

#[test]
fn a_lost_withdrawal_stops_a_fresh_clone_until_it_is_back_or_waived() {
    let team = Team::new();
    let lost = team.sign("chair", &["--revoke", "--reason", "Wrong.", "knowledge/other.md"]);
    let (hash, needy) = (sha256(team.vault.read(&lost)), team.sign("chair", &[&team.page.path]));
    let put_back = team.hide(&lost);
    team.start_afresh();
    let mut server = team.ziggurat.serve(&["mcp"]);
    assert_eq!(server.search("water"), Err("history.incomplete".into()));
    let finding = team.ziggurat.run(&["check", "--json"]).json()["findings"][0].take();
    assert_eq!(
        (&finding["path"], &finding["category"]),
        (&json!(needy), &json!("history.incomplete"))
    );
    put_back();
    assert_eq!(server.found("water"), [&*team.page.path]);

    let _ = team.hide(&lost);
    team.start_afresh();
    assert_eq!(server.search("water"), Err("history.incomplete".into()));
    team.change("chair", &["waive", &hash]);
    assert_eq!(server.found("water"), [&*team.page.path]);
}

#[test]
fn after_a_look_at_a_branch_one_page_can_be_freed_of_its_newer_text_and_nothing_else_is_forgotten()
{
    for has_history in [false, true] {
        let (vault, ziggurat) = crate::setup();
        if has_history {
            vault.trust_with_history(&[&vault.chair]);
        }
        let decide = |days, decisions: &[Value]| match has_history {
            true => vault.decide_v3(&vault.chair, &[], decisions).path(),
            false => vault.decide(&vault.chair, &days_ago(days), decisions),
        };
        let pages = ["beans", "gate", "shed"].map(|name| vault.page(name, "Old.\n"));
        decide(2, &pages.each_ref().map(|page| vault.admit(page)));
        let edit = |old: &Page| {
            let new = old.with_body("New.\n");
            vault.put(&new);
            let admit = vault.admit(&new);
            if has_history { ziggurat_testkit::replacing(admit, &[old]) } else { admit }
        };
        let on_branch = decide(1, &[edit(&pages[0]), edit(&pages[1]), revoke(&pages[2].path)]);
        ziggurat.json(&["build"]);
        vault.remove(&on_branch);
        pages.iter().for_each(|page| vault.put(page));

        let seen = attention(&ziggurat, "newer-text-seen");
        assert_eq!(
            (&seen["count"], &seen["next"]),
            (&json!(2), &json!("ziggurat trust forget --page knowledge/beans.md"))
        );
        for page in [&pages[0], &pages[2]] {
            ziggurat.json(&["trust", "forget", "--page", &page.path]);
        }
        let reasons = pages.each_ref().map(|page| ziggurat.reasons(&page.path).join(" "));
        assert_eq!(reasons, ["", "authorization.superseded", "authorization.revoked"]);
    }
}
