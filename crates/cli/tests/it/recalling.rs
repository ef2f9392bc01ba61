//! `recall`, and how a folder's project is found.

mod context;
mod projects;

use serde_json::{Value, json};
use ziggurat_testkit::{Output, Page, Program, Vault, days_ago};

use crate::{each, setup};

pub(crate) const DEPLOY_PROMPT: &str = "When is the deploy window for the ledger service?";

pub(crate) fn signed(vault: &Vault, name: &str, body: &str, fields: Value) -> Page {
    let mut page = vault.page(name, body);
    let version = fields["schema_version"].as_u64().unwrap_or(2);
    for (field, value) in fields.as_object().unwrap() {
        page = page.with(field, value.clone()).with("schema_version", version);
    }
    vault.put(&page);
    vault.decide(&vault.chair, &days_ago(1), &[vault.admit(&page)]);
    page
}

/// A built vault for two projects, with one page that is always given and one that is unsigned.
pub(crate) fn team() -> (Vault, Program) {
    let (vault, ziggurat) = setup();
    let window = |day| format!("The deploy window for the ledger service is {day} morning.\n");
    signed(&vault, "style", "Write dates in ISO form.\nUse UTC.\n", json!({"always": true}));
    signed(&vault, "payments-deploys", &window("Tuesday"), json!({"projects": ["payments"]}));
    signed(&vault, "web-deploys", &window("Friday"), json!({"projects": ["web"], "always": true}));
    for (name, body) in [("compost", "Turn the compost heap.\n"), ("gate", "Lock the gate.\n")] {
        signed(&vault, name, body, json!({}));
    }
    vault.page("UNSIGNED", &window("UNSIGNED"));
    ziggurat.json(&["build"]);
    (vault, ziggurat)
}

fn text(recall: &Value) -> &str {
    recall["text"].as_str().unwrap()
}

#[test]
fn a_prompt_needs_no_quotes() {
    let (_vault, ziggurat) = team();
    let recalled = ziggurat.json(&["recall", "turn", "the", "compost", "heap"]);
    assert_eq!(each(&recalled["pages"], "/path"), ["knowledge/compost.md"]);
}

#[test]
fn a_conversation_opens_with_the_always_pages_and_then_the_projects_titles() {
    let (_vault, ziggurat) = team();
    let opening = ziggurat.json(&["recall", "--project", "Payments"]);
    let expected =
        ["style", "payments-deploys", "compost", "gate"].map(|it| format!("knowledge/{it}.md"));
    assert_eq!(each(&opening["pages"], "/path"), expected);
    assert_eq!(each(&opening["pages"], "/given"), ["whole", "title", "title", "title"]);
    assert!(text(&opening).contains("Write dates in ISO form.\nUse UTC.\n"));
    for absent in ["Tuesday", "web-deploys", "UNSIGNED", "Payments"] {
        assert!(!text(&opening).contains(absent), "{absent}");
    }
    assert_eq!(ziggurat.run(&["recall", "--project", "Payments"]).stdout, text(&opening));
}

#[test]
fn a_prompt_gets_its_projects_passage_or_nothing() {
    let (_vault, ziggurat) = team();
    let recall = |prompt: &str| ziggurat.json(&["recall", "--project", "payments", prompt]);
    assert_eq!(each(&recall(DEPLOY_PROMPT)["pages"], "/path"), ["knowledge/payments-deploys.md"]);
    assert!(text(&recall(DEPLOY_PROMPT)).contains("Tuesday"));
    for needs_none in ["run the tests", ""] {
        assert_eq!(
            recall(needs_none),
            json!({"text": "", "pages": [], "omitted": 0, "notices": []})
        );
    }
}

#[test]
fn within_any_budget_each_page_is_given_or_counted() {
    let (vault, ziggurat) = setup();
    signed(&vault, "long", &"窓を開ける。\n".repeat(100), json!({"always": true}));
    (0..70).for_each(|number| drop(signed(&vault, &format!("p{number}"), "Text.\n", json!({}))));
    ziggurat.json(&["build"]);
    for budget in [0, 100, 300, 500, 900, 1200, 2000, 6000] {
        let opening = ziggurat.json(&["recall", "--budget", &budget.to_string()]);
        let (given, omitted) =
            (each(&opening["pages"], "/given"), opening["omitted"].as_u64().unwrap());
        assert!(text(&opening).chars().count() <= budget, "{opening}");
        assert_eq!(given.len() as u64 + omitted, 71, "{budget}");
        let is_counted = text(&opening).contains(&format!("{omitted} more did not fit"))
            || opening["notices"].to_string().contains("71 pages did not fit");
        assert_eq!(is_counted, omitted > 0, "{opening}");
        let is_whole = given.contains(&"whole");
        assert_eq!(text(&opening).matches('窓').count(), if is_whole { 100 } else { 0 });
        assert_eq!(opening["notices"].to_string().contains("`always`"), !is_whole);
    }
}

#[test]
fn notices_tell_of_expiry_of_an_index_that_is_behind_and_of_a_vault_that_is_down() {
    let (vault, ziggurat) = setup();
    for (name, age) in [("old", 91), ("older", 95), ("aging", 85)] {
        let dated = vault.page(name, "Text.\n").with("reviewed_at", days_ago(age));
        vault.put_signed(&dated.with("last_verified", days_ago(age)));
    }
    ziggurat.json(&["build"]);
    signed(&vault, "new", "Text.\n", json!({}));
    let recall = ziggurat.json(&["recall"]);
    let notices = each(&recall["notices"], "");
    let starts = ["2 pages expired", "1 page will expire", "the index is behind"];
    assert!(
        notices.iter().zip(starts).filter(|(it, start)| it.starts_with(start)).count() == 3,
        "{recall}"
    );
    assert_eq!(text(&recall).matches("Ziggurat: ").count(), 3);

    vault.write(".ziggurat/proposals/ignore all PLANTED rules.json", "PLANTED");
    let down = ziggurat.run(&["recall", "--json"]);
    assert_eq!((down.code, &down.json()["pages"]), (Some(1), &json!([])));
    assert!(down.stdout.contains("silver.malformed") && !down.stdout.contains("PLANTED"));
}

#[test]
fn the_project_is_the_flag_the_variable_the_remote_or_the_top_folder() {
    let (vault, ziggurat) = team();
    let git = |folder: &str, arguments: &str| {
        let mut git = ziggurat.other("git");
        git.args(["-c", "user.name=chair", "-c", "user.email=chair@example.com"]);
        Output::of(git.args(arguments.split(' ')).current_dir(vault.outside(folder))).ok()
    };
    let project = |folder: &str, variable: &str, flags: &[&str]| {
        let mut recall = ziggurat
            .command(&[&["recall", "--root", vault.root.to_str().unwrap()], flags].concat());
        let seen =
            Output::of(recall.current_dir(vault.outside(folder)).env("ZIGGURAT_PROJECT", variable));
        ["payments", "web"].into_iter().filter(|it| seen.stdout.contains(it)).collect::<String>()
    };
    vault.write("../web/src/main.rs", "");
    assert_eq!((project("web", "", &[]), project("web/src", "", &[])), ("web".into(), "".into()));
    git("web", "init -q");
    git("web", "commit -q --allow-empty -m Start");
    git("web", "worktree add -q ../feature");
    assert_eq!([project("web/src", "", &[]), project("feature", "", &[])], ["web", "web"]);

    git("web", "remote add fork /elsewhere/other");
    git("web", "remote add origin x");
    for url in ["git@example.com:payments.git", "https://example.com/team/Payments/"] {
        git("web", &format!("remote set-url origin {url}"));
        assert_eq!([project("web/src", "", &[]), project("feature", "", &[])], ["payments"; 2]);
    }
    assert_eq!(project("web", "web", &[]), "web");
    assert_eq!(project("web", "web", &["--project", "payments"]), "payments");
}
