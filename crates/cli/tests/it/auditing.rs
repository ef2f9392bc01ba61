//! `check`, `eval` and `trace`. What `status` and `explain` print is in `output`.

use serde_json::json;
use ziggurat_testkit::{days_ago, revoke, seconds_ago};

use crate::{each, setup};

#[test]
fn check_passes_drafts_and_revoked_pages_and_flags_the_rest() {
    let (vault, ziggurat) = setup();
    vault.put(&vault.page("draft", "Later.\n").with("status", "draft"));
    vault.decide(
        &vault.chair,
        &seconds_ago(0),
        &[revoke(&vault.signed_page("revoked", "Wrong.\n").path)],
    );
    let page = vault.signed_page("watering", "Water.\n");
    assert_eq!(ziggurat.json(&["check"]), json!({"pass": true, "findings": []}));

    ziggurat.json(&["build"]);
    vault.put(&page.with("status", "draft"));
    vault.page("unsigned", "Trust me.\n");
    vault.write("notes/old.txt", "\n-----BEGIN OPENSSH PRIVATE KEY-----\nSECRET\n");
    let output = ziggurat.run(&["check", "--json"]);
    let mut categories = each(&output.json()["findings"], "/category")
        .into_iter()
        .map(String::from)
        .collect::<Vec<_>>();
    categories.dedup();
    assert_eq!(
        categories,
        [
            "index.stale",
            "authorization.receipt-unreadable",
            "authorization.content-mismatch",
            "private-key"
        ]
    );
    assert!(output.code == Some(1) && !output.stdout.contains("SECRET"));
}

#[test]
fn status_blames_a_clock_for_what_is_dated_in_the_future() {
    let (vault, ziggurat) = setup();
    let page = vault.page("watering", "Water.\n").with("last_verified", days_ago(-3));
    vault.put(&page);
    vault.decide(&vault.chair, &days_ago(-3), &[vault.admit(&page)]);
    ziggurat.json(&["build"]);
    let attention = &ziggurat.json(&["status"])["attention"];
    assert_eq!(each(attention, "/topic"), ["dated-ahead"]);
    assert_eq!(attention[0]["count"], 2);
}

#[test]
fn eval_fails_an_index_that_lists_what_the_tier_rules_keep_out() {
    let (vault, ziggurat) = setup();
    let page = vault.signed_page("watering", "Water.\n");
    vault.record("donor", "A donor.\n");
    ziggurat.json(&["build"]);
    assert_eq!(ziggurat.json(&["eval"])["passed"], 12);

    vault.record_with("donor", "A donor.\n", json!({"pii": "true"}));
    vault.remove(&page.receipt_v1_path());
    vault.remove(".ziggurat/review-index.json");
    let output = ziggurat.run(&["eval", "--json"]);
    let result = output.json();
    let failed =
        result["findings"].as_array().unwrap().iter().filter(|case| case["passed"] == false);
    assert_eq!(
        failed.map(|case| &case["case_id"]).collect::<Vec<_>>(),
        [
            "gold.only-admitted-pages",
            "review.whole",
            "evidence.only-admitted-pages",
            "evidence.nothing-private"
        ]
    );
    assert_eq!(output.code, Some(1));
}

#[test]
fn eval_scores_search_against_judgements() {
    let (vault, ziggurat) = setup();
    vault.signed_page("d1", "Water the beans, and water them again.\n");
    vault.signed_page("d2", "Water once, then weed the long bed by the wall.\n");
    ziggurat.json(&["build"]);
    vault.write("../queries.jsonl", "\u{FEFF}{\"_id\": \"q1\", \"text\": \"water\"}\r\n\r\n{\"_id\": 2, \"text\": \"compost\"}\r\n");
    vault.write(
        "../qrels.tsv",
        "query-id\tcorpus-id\tscore\r\nq1\tD2\t1\r\n2\tknowledge/d1.md\t1\r\n",
    );
    let eval = ["eval", "--queries", "../queries.jsonl", "--qrels", "../qrels.tsv"];

    // One query finds its page second, and the other not at all.
    let scores = ziggurat.json(&eval)["search"].take();
    assert_eq!((&scores["mrr"], &scores["recall_at_10"]), (&json!(0.25), &json!(0.5)));
    assert!((scores["ndcg_at_10"].as_f64().unwrap() - 0.5 / 3_f64.log2()).abs() < 1e-9);
    vault.write("../qrels.tsv", "q1\td2\t1\nq9\td2\t1\n");
    assert!(ziggurat.run(&eval).stderr.contains("qrels file, line 2"));
}

#[test]
fn trace_finds_what_rests_on_a_source_even_after_it_is_gone() {
    let (vault, ziggurat) = setup();
    let page = vault.signed_page("watering", "Water.\n");
    vault.signed_page("weeding", "Weed.\n");
    let source = page.fields["sources"][0].as_str().unwrap();
    let proposal = vault.proposal("create", "knowledge/new.md", source, "A draft.");
    for _ in 0..2 {
        let traced = ziggurat.json(&["trace", source]);
        assert_eq!(
            (each(&traced["pages"], "/path"), each(&traced["proposals"], "/proposal_id")),
            (vec![&*page.path], vec![&*proposal])
        );
        let _ = std::fs::remove_file(vault.root.join(source));
    }
    assert_eq!(ziggurat.error_code(&["trace", "bronze/article/never.md"]), "audit.not-found");
}

#[cfg(unix)]
#[test]
fn check_reports_a_name_that_could_hide_a_key() {
    let (vault, ziggurat) = setup();
    vault.write("a\\b/id", "-----BEGIN OPENSSH PRIVATE KEY-----\n");
    assert_eq!(each(&ziggurat.run(&["check", "--json"]).json()["findings"], "/path"), ["a\\b"]);
}

#[test]
fn a_printed_command_finds_the_vault_that_was_named() {
    let (vault, ziggurat) = setup();
    let page = vault.page("watering", "Water.\n");
    for (arguments, pointer) in [
        (vec!["status"], "/attention/0/next"),
        (vec!["explain", &page.path], "/next"),
        (vec!["trace", page.fields["sources"][0].as_str().unwrap()], "/revoke"),
    ] {
        let result = ziggurat.json(&[&arguments[..], &["--root", "."]].concat());
        assert!(
            result.pointer(pointer).unwrap().as_str().unwrap().contains(" --root "),
            "{result}"
        );
    }
}

#[test]
fn status_says_what_is_wrong_with_the_index_and_nothing_of_a_new_vaults() {
    let (vault, ziggurat) = setup();
    let attention = || ziggurat.json(&["status"])["attention"].take();
    assert_eq!(attention(), json!([]));
    vault.signed_page("watering", "Water.\n");
    assert!(each(&attention(), "/details/0")[0].contains("not been built"));
    vault.write(".ziggurat/gold-index.json", "{");
    assert!(each(&attention(), "/details/0")[0].contains("damaged"));
}

#[test]
fn advice_on_what_waits_names_triage() {
    let (vault, ziggurat) = setup();
    vault.write("../hoses.md", "The hoses hang on the north wall.\n");
    for command in [
        "import ../hoses.md",
        "status",
        "page --uncited",
        "ingest --all",
        "status",
        "review --notes",
    ] {
        let output = ziggurat.run(&Vec::from_iter(command.split(' ')));
        let said = output.stdout + &output.stderr;
        assert!(said.contains("ziggurat triage"), "{command}: {said}");
        assert!(!said.contains("ingest --all") && !said.contains("--uncited"), "{command}: {said}");
    }
}
