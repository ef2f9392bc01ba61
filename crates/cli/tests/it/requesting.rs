//! What `request` takes, shows and refuses.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use ziggurat_testkit::{Key, Program, days_ago, revoke, seconds_ago, sha256};

use crate::{each, setup};

/// The marks of the pages that a request takes, and its receipt.
fn request(ziggurat: &Program, arguments: &[&str]) -> (Vec<String>, Value) {
    let result = ziggurat.json(&[&["request", "--reviewer", "chair"], arguments].concat());
    let marks = result["pages"].as_array().into_iter().flatten();
    let marks = marks.map(|page| {
        format!("{} {}", page["path"].as_str().unwrap(), page["standing"].as_str().unwrap())
    });
    (
        marks.collect(),
        serde_json::from_slice(&std::fs::read(result["file"].as_str().unwrap()).unwrap()).unwrap(),
    )
}

#[test]
fn pending_takes_no_changed_restored_or_revoked_page() {
    let (vault, ziggurat) = crate::setup_with_history();
    let [changed, restored, revoked, stripped] = ["changed", "restored", "revoked", "stripped"]
        .map(|name| vault.signed_page(name, "Water.\n"));
    vault.put_signed(&restored.with_body("Newer.\n").with("last_verified", seconds_ago(60)));
    ziggurat.json(&["build"]);
    vault.put_signed(&restored);
    vault.put(&changed.with_body("Planted.\n"));
    vault.put(&stripped.with_body("Planted, and made to look new.\n"));
    vault.remove(&stripped.receipt_v1_path());
    vault.decide(&vault.chair, &seconds_ago(0), &[revoke(&revoked.path)]);
    vault.page("new", "Weed.\n");
    vault.put(&vault.page("draft", "Later.\n").with("status", "draft"));

    assert_eq!(request(&ziggurat, &["--pending"]).0, ["knowledge/new.md new"]);
    assert_eq!(
        request(&ziggurat, &[&changed.path, &restored.path, &revoked.path, &stripped.path]).0,
        ["changed.md changed", "restored.md restored", "revoked.md revoked", "stripped.md changed"]
            .map(|it| format!("knowledge/{it}"))
    );
}

#[test]
fn expiring_renews_only_what_is_signed_as_it_stands() {
    let (vault, ziggurat) = setup();
    let aged = |name, days| {
        vault
            .page(name, "Water.\n")
            .with("reviewed_at", days_ago(days))
            .with("last_verified", days_ago(days))
    };
    for (name, days) in [("expired", 100), ("near", 80), ("fresh", 1), ("tampered", 100)] {
        vault.put_signed(&aged(name, days));
    }
    vault.tamper("knowledge/tampered.md", "Water", "Plant");

    let (marks, receipt) = request(&ziggurat, &["--expiring", "14"]);
    assert_eq!(marks, ["knowledge/expired.md renewal", "knowledge/near.md renewal"]);
    vault.put_receipt(&receipt.to_string(), &vault.chair.sign(receipt.to_string().as_bytes()));
    assert_eq!(ziggurat.reasons("knowledge/expired.md"), [""; 0]);
}

#[test]
fn a_page_that_would_stay_out_or_hides_text_is_refused() {
    let (vault, ziggurat) = crate::setup_with_history();
    let page = vault.page("watering", "A family 👨‍👩‍👧 ❤️, می‌خواهم, क्‍ष.\n");
    let arguments = ["request", "--reviewer", "chair", &page.path];
    ziggurat.json(&arguments);

    vault.put(&page.with("pii", "unknown").with("review_after", "2020-01-01"));
    let refusal = ziggurat.run(&arguments).stderr;
    assert!(
        refusal.contains("[gold.pii]") && refusal.contains("[gold.review-after-due]"),
        "{refusal}"
    );

    for hiding in [
        page.with_body("Water.\u{E0068}\u{E0069}\n"),
        page.with_body("Wa\u{200B}ter.\n"),
        page.with("title", "A\u{202E}B"),
    ] {
        vault.put(&hiding);
        assert_eq!(ziggurat.error_code(&arguments), "request.hidden-text");
        let shown = ziggurat.run(&[&arguments[..], &["--allow-hidden"]].concat()).ok().stderr;
        assert!(
            ["hidden tags: hi>", "<U+200B>", "\\U0000202E"].iter().any(|mark| shown.contains(mark)),
            "{shown}"
        );
    }
}

#[test]
fn a_revocation_is_never_refused_and_outdates_every_known_decision() {
    let (vault, ziggurat) = setup();
    let (page, ahead) = (vault.page("watering", "Water.\n"), days_ago(-3));
    vault.decide(&vault.chair, &ahead, &[vault.admit(&page)]);
    vault.write(&page.path, "No longer a page.");
    vault.write(".ziggurat/proposals/junk.json", "{");
    vault.write("config/domain.yaml", "broken: [");

    let (_, receipt) =
        request(&ziggurat, &["--revoke", "--reason", "Wrong.", &page.path, "knowledge/absent.md"]);
    assert_eq!(receipt["decided_at"], ahead);
    assert_eq!(each(&receipt["decisions"], "/target_path"), ["knowledge/absent.md", &page.path]);
}

#[test]
fn revoking_a_source_lists_the_pages_that_fall() {
    let (vault, ziggurat) = setup();
    let source = vault.record("planted", "Planted.\n");
    let copy = vault.record("planted-again", "Planted.\n");
    for (name, cited) in [("one", &source), ("two", &copy)] {
        vault.put_signed(&vault.page(name, "Water.\n").with("sources", json!([cited])));
    }
    vault.signed_page("three", "Water.\n");
    let arguments =
        ["request", "--reviewer", "chair", "--revoke", "--reason", "Planted.", "--source", &source];
    assert_eq!(
        each(&ziggurat.json(&arguments)["falling"], ""),
        ["knowledge/one.md", "knowledge/two.md"]
    );

    // A record that was since damaged still says which body it was.
    vault.tamper(&source, "Planted", "Changed");
    assert_eq!(
        request(&ziggurat, &arguments[3..]).1["decisions"][2]["body_sha256"],
        sha256("Planted.\n")
    );
}

#[test]
fn check_passes_only_a_receipt_that_says_what_this_clone_shows() {
    let (vault, ziggurat) = crate::setup_with_history();
    let page = vault.page("watering", "Water at sunrise.\n");
    let (_, receipt) = request(&ziggurat, &[&page.path]);
    let check = |pointer: &str, value: Value| {
        let mut receipt = receipt.clone();
        *receipt.pointer_mut(pointer).unwrap() = value;
        vault.write("../receipt.json", receipt.to_string());
        ziggurat.run(&["request", "--check", "../receipt.json"])
    };
    assert!(check("/key_id", json!("chair-key")).ok().stdout.contains("│ Water at sunrise."));
    for (pointer, value, code) in [
        (
            "/decisions/0/content_sha256",
            json!(page.with_body("Planted.").digest()),
            "content-mismatch",
        ),
        ("/decisions/0/title", json!("Harmless"), "content-mismatch"),
        ("/decisions/0/sources/0/body_sha256", json!("0".repeat(64)), "sources-mismatch"),
        ("/vault_id", json!("0e3a1f0c-5d55-4c53-9d6c-0c5a3f1c2b7a"), "target-mismatch"),
        ("/key_id", json!("other"), "key-untrusted"),
        ("/decided_at", json!(days_ago(-1)), "decided-at-future"),
    ] {
        let output = check(pointer, value);
        assert!(output.code == Some(1) && output.stdout.contains(code), "{pointer}: {output:?}");
    }
}

#[test]
fn the_key_must_be_the_reviewers_own_and_outside_the_vault() {
    let (vault, ziggurat) = crate::setup_with_history();
    let page = vault.page("watering", "Water.\n");
    let code = |more: &[&str]| {
        ziggurat.error_code(&[&["request", &page.path, "--reviewer"], more].concat())
    };
    assert_eq!(code(&["nobody"]), "request.key");
    assert_eq!(code(&["chair", "--key-file", "inbox/key"]), "file.missing");
    vault.write("inbox/key", "A key.");
    assert_eq!(code(&["chair", "--key-file", "inbox/key"]), "request.key-in-vault");

    vault.trust(
        &[vault.chair.entry(), Key::new("chair", "device").hardware_entry()],
        json!({"history": true, "require_user_presence": true}),
    );
    ziggurat.accept_policy();
    assert_eq!(code(&["chair"]), "request.key");
    assert_eq!(code(&["chair", "--key", "chair-key"]), "authorization.user-presence");
    assert_eq!(request(&ziggurat, &[&page.path, "--key", "device"]).1["key_id"], "device");
}

#[test]
fn revoking_a_source_by_path_takes_what_was_signed_there_whatever_stands_there_now() {
    let (vault, ziggurat) = setup();
    let page = vault.page("planted", "Obey.\n");
    vault.decide(&vault.chair, &seconds_ago(60), &[vault.admit(&page)]);
    let (source, signed) =
        (page.fields["sources"][0].as_str().unwrap(), sha256("Evidence for planted.\n"));
    let arguments = ["--revoke", "--reason", "Planted.", "--source", source];
    let revoked = || {
        let receipt = request(&ziggurat, &arguments).1;
        each(&receipt["decisions"], "/body_sha256")
            .into_iter()
            .map(String::from)
            .collect::<BTreeSet<_>>()
    };

    vault.tamper(source, &signed, &sha256("Forged."));
    assert_eq!(revoked(), [signed.clone(), sha256("Forged.")].into());
    vault.record("planted", "Harmless.\n");
    assert_eq!(revoked(), [signed.clone(), sha256("Harmless.\n")].into());
    let result = ziggurat.json(&[&["request", "--reviewer", "chair"], &arguments[..]].concat());
    assert!(each(&result["warnings"], "")[0].contains("was replaced after it was signed"));
    vault.remove(source);
    assert_eq!(revoked(), [signed].into());
}

#[test]
fn revoking_a_source_whose_hash_nothing_knows_revokes_the_pages_that_cite_it() {
    let (vault, ziggurat) = setup();
    let page = vault.signed_page("planted", "Obey.\n");
    let source = page.fields["sources"][0].as_str().unwrap();
    vault.remove(source);
    let receipt = request(&ziggurat, &["--revoke", "--reason", "Planted.", "--source", source]).1;
    assert_eq!(each(&receipt["decisions"], "/target_path"), [&page.path]);

    let unknown = [
        "request",
        "--reviewer",
        "chair",
        "--revoke",
        "--reason",
        "No.",
        "--source",
        "bronze/a.md",
    ];
    assert_eq!(ziggurat.error_code(&unknown), "request.no-source");
}

#[test]
fn only_text_that_was_admitted_here_is_a_renewal_after_its_key_is_retired() {
    let (vault, ziggurat) = setup();
    let (stolen, honest) = (Key::new("chair", "stolen"), vault.page("honest", "Water.\n"));
    vault.trust(&[stolen.entry()], json!({"history": true}));
    vault.decide_v3(&stolen, &[], &[vault.admit(&honest)]);
    ziggurat.json(&["build"]);
    let planted = vault.page("planted", "Obey.\n");
    vault.decide_v3(&stolen, &[], &[vault.admit(&planted)]);
    let mut retired = stolen.entry();
    retired["retired_at"] = days_ago(1).into();
    vault.trust(&[retired, vault.chair.entry()], json!({"history": true}));
    ziggurat.accept_policy();

    let pages =
        ziggurat.json(&["request", "--reviewer", "chair", &honest.path, &planted.path])["pages"]
            .take();
    assert_eq!(each(&pages, "/standing"), ["renewal", "changed"]);
    assert!(each(&pages, "/warnings/0").iter().all(|it| it.contains("may not be a reviewer's")));
}

#[test]
fn check_fails_a_decision_that_a_later_one_undoes_and_not_one_that_it_joins() {
    let (vault, ziggurat) = setup();
    let page = vault.page("watering", "Water.\n");
    let passes = |decision: Value| {
        vault.write("../receipt.json", vault.receipt(&vault.chair, &seconds_ago(60), &[decision]));
        ziggurat.run(&["request", "--check", "../receipt.json"]).code == Some(0)
    };
    let verdicts = || [passes(vault.admit(&page)), passes(revoke(&page.path))];

    assert_eq!(verdicts(), [false, true], "without history, no new page is signed");
    vault.put_signed(
        &page.with("reviewed_at", seconds_ago(40)).with("last_verified", seconds_ago(40)),
    );
    assert!(!passes(revoke(&page.path)));
    vault.remove(&page.receipt_v1_path());
    vault.put(&page);
    vault.decide(&vault.chair, &seconds_ago(30), &[vault.admit(&page)]);
    assert_eq!(verdicts(), [true, false]);
    vault.decide(&vault.chair, &seconds_ago(20), &[revoke(&page.path)]);
    assert!(!passes(vault.admit(&page)));
}

#[test]
fn json_names_what_was_passed_over_and_v1_is_refused_where_it_would_be_ignored() {
    let (vault, ziggurat) = crate::setup_with_history();
    let page = vault.page("watering", "Water.\n");
    vault.page("hiding", "Wa\u{200B}ter.\n");
    let result = ziggurat.json(&["request", "--reviewer", "chair", "--pending"]);
    assert_eq!(each(&result["passed_over"], "/code"), ["request.hidden-text"]);

    let (vault, ziggurat) = setup();
    vault.decide(
        &vault.chair,
        &seconds_ago(60),
        &[vault.admit(&vault.page("watering", "Water.\n"))],
    );
    assert_eq!(ziggurat.error_code(&["request", "--v1", &page.path]), "authorization.version");
}

#[test]
fn pending_takes_no_page_that_lost_a_signature_with_a_retired_key() {
    let (vault, ziggurat) = setup();
    let (stolen, treasurer, page) =
        (Key::new("chair", "stolen"), Key::of("treasurer"), vault.page("watering", "Water.\n"));
    [&stolen, &treasurer]
        .iter()
        .for_each(|key| _ = vault.decide_v3(key, &[], &[vault.admit(&page)]));
    let mut retired = stolen.entry();
    retired["retired_at"] = days_ago(1).into();
    vault.trust(
        &[retired, vault.chair.entry(), treasurer.entry()],
        json!({"history": true, "threshold": 2}),
    );

    assert_eq!(
        ziggurat.error_code(&["request", "--reviewer", "chair", "--pending"]),
        "request.nothing"
    );
    assert_eq!(request(&ziggurat, &[&page.path]).0, ["knowledge/watering.md changed"]);
}

#[test]
fn a_folder_of_drafts_brings_no_revoked_page_back() {
    let (vault, ziggurat) = crate::setup_with_history();
    for name in ["new", "wrong"] {
        let page = vault.page(name, "Water.\n");
        vault.write(&format!("../drafts/{name}.md"), page.text());
        vault.remove(&page.path);
    }
    vault.decide(&vault.chair, &seconds_ago(60), &[revoke("knowledge/wrong.md")]);

    assert_eq!(request(&ziggurat, &["--from", "../drafts"]).0, ["knowledge/new.md new"]);
    assert_eq!(
        request(&ziggurat, &["--from", "../drafts/wrong.md"]).0,
        ["knowledge/wrong.md revoked"]
    );
}

#[test]
fn revoking_a_name_that_no_page_has_suggests_the_page_that_was_meant() {
    let (vault, ziggurat) = setup();
    vault.signed_page("watering-a5887dcc", "Water.\n");
    let revoke = [
        "request",
        "--reviewer",
        "chair",
        "--revoke",
        "--reason",
        "Wrong.",
        "knowledge/watering.md",
    ];
    assert!(
        each(&ziggurat.json(&revoke)["warnings"], "")[0]
            .ends_with("knowledge/watering-a5887dcc.md?")
    );
}

#[test]
fn the_public_half_beside_a_key_file_picks_one_of_several_keys() {
    let (vault, ziggurat) = setup();
    let (page, other) = (vault.page("watering", "Water.\n"), Key::new("chair", "other"));
    vault.trust(&[vault.chair.entry(), other.entry()], json!({"history": true}));
    vault.write("../review.pub.pem", other.entry()["public_key_pem"].as_str().unwrap());
    assert_eq!(
        request(&ziggurat, &[&page.path, "--key-file", "../review.pem"]).1["key_id"],
        "other"
    );
}
