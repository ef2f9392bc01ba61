use serde_json::json;

use super::*;

#[test]
fn an_edit_replaces_the_old_text_and_a_renewal_replaces_nothing() {
    let team = Team::new();
    let renewal = team.sign("chair", &["--expiring", "9999"]);
    assert_eq!(team.receipt(&renewal)["decisions"][0]["replaces"], json!(null));
    let edit = team.sign("chair", &["--from", &team.draft("Water at dusk.\n")]);
    assert_eq!(team.receipt(&edit)["decisions"][0]["replaces"], json!([team.page.digest()]));

    team.start_afresh();
    team.vault.put(&team.page);
    assert_eq!(team.ziggurat.reasons(&team.page.path), ["authorization.superseded"]);
    team.sign("chair", &[&team.page.path]);
    assert_eq!(team.served().unwrap(), "Water at sunrise.");
}

#[test]
fn hiding_the_old_admit_while_an_edit_is_signed_does_not_save_the_old_text() {
    let team = Team::new();
    let put_back = team.hide(team.vault.files("authorizations").keys().next().unwrap());
    team.vault.put(&team.page.with_body("Water at dusk.\n"));
    team.sign("chair", &[&team.page.path]);
    put_back();
    team.vault.put(&team.page);
    assert_eq!(team.served(), None);
}

#[test]
fn at_threshold_two_the_old_text_is_served_until_the_co_signature_moves_the_new_one_in() {
    let team = Team::at_threshold_two();
    let first = team.sign("chair", &["--from", &team.draft("Water at dusk.\n")]);
    assert_eq!(team.receipt(&first)["decisions"][0]["replaces"], json!(null));
    team.sign("clerk", &[&team.page.path]);
    assert_eq!(team.served().unwrap(), "Water at sunrise.");
    assert_eq!(attention(&team.ziggurat, "waiting")["details"], json!(["yet to sign: clerk"]));
    assert_eq!(finding_codes(&team.ziggurat), [""; 0]);
    let pending =
        |reviewer| team.ziggurat.run(&["request", "--reviewer", reviewer, "--pending"]).code;
    assert_eq!(pending("chair"), Some(1));

    let waiting = team.vault.files("authorizations/waiting").into_keys().next().unwrap();
    team.vault.tamper(&waiting, "dusk", "noon");
    assert_eq!(pending("clerk"), Some(1), "no admit names that text");
    team.vault.tamper(&waiting, "noon", "dusk");

    let request = team.request("clerk", &["--pending"]);
    assert_eq!(
        team.ziggurat.json(&["request", "--check", request["file"].as_str().unwrap()])["pass"],
        true
    );
    team.run(&request);
    assert_eq!(team.served().unwrap(), "Water at dusk.");
    assert!(team.vault.files("authorizations/waiting").is_empty() && team.topics().is_empty());
    team.vault.put(&team.page);
    assert_eq!(team.served(), None);
}

#[test]
fn text_that_two_reviewers_signed_at_the_same_time_waits_for_one_more_line() {
    let team = Team::at_threshold_two();
    let put_back = team.hide(&team.sign("chair", &["--from", &team.draft("Water at dusk.\n")]));
    team.sign("clerk", &["--from", &team.draft("Water at dusk.\n")]);
    put_back();
    team.sign("chair", &[&team.page.path]);
    assert_eq!(
        (team.served().unwrap(), team.topics()),
        ("Water at sunrise.".into(), vec!["waiting".into()])
    );
    team.sign("chair", &["--pending"]);
    assert_eq!(team.served().unwrap(), "Water at dusk.");
    assert!(team.vault.files("authorizations/waiting").is_empty());
}

#[test]
fn of_two_texts_admitted_at_the_same_time_the_file_is_served_and_status_names_the_other() {
    let team = Team::of_two();
    let theirs = team.sign("clerk", &["--from", &team.draft("Water at noon.\n")]);
    let merge = team.hide(&theirs);
    team.start_afresh();
    team.vault.put(&team.page);
    team.sign("chair", &["--from", &team.draft("Water at dusk.\n")]);
    merge();
    team.sign("chair", &["--expiring", "9999"]);
    assert_eq!(team.served().unwrap(), "Water at dusk.");
    assert!(
        attention(&team.ziggurat, "other-text")["details"][0].as_str().unwrap().contains(&theirs)
    );

    team.sign("chair", &[&team.page.path]);
    assert_eq!(team.topics(), [""; 0]);
    team.vault.put(&team.page.with_body("Water at noon.\n"));
    assert_eq!(team.served(), None);
}

#[test]
fn a_prepared_receipt_that_missed_a_revocation_or_follows_an_unknown_one_fails_its_check() {
    let team = Team::of_two();
    let problems = |request: &Value| {
        let checked =
            team.ziggurat.run(&["request", "--json", "--check", request["file"].as_str().unwrap()]);
        each(&checked.json()["problems"], "/code").join(" ")
    };
    let early = team.request("chair", &[&team.page.path]);
    let revocation = team.revoke("clerk");
    let late = team.request("chair", &[&team.page.path]);
    assert_eq!([problems(&early), problems(&late)], ["authorization.superseded", ""]);
    let traced = team.ziggurat.json(&["trace", &team.page.path]);
    assert_eq!(each(&traced["withdrawals"], "/receipt"), [&revocation]);
    let _ = team.hide(&revocation);
    team.ziggurat.json(&["trust", "forget"]);
    assert_eq!(problems(&late), "history.incomplete");
}
