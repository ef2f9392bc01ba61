//! Answers and edits, when the vault changes before they are signed.

use std::fs;

use serde_json::json;
use ziggurat::triage::{AgendaKind, Choice, Triage};
use ziggurat_testkit::{Key, Page, Vault, days_ago, reject, revoke};

use super::{Team, open, type_in};

const TYPED: &str = "Typed with care.";

fn warnings(triage: &mut Triage<'_>) -> String {
    triage.card().unwrap().warnings.iter().map(ToString::to_string).collect()
}

/// A served page, and a note that the reviewer has merged into it and accepted.
fn merged() -> (Team, Page, String) {
    let team = Team::new();
    let page = team.vault.signed_page("watering", "Water at noon.\n");
    let note = team.note("a", "Frost", "", "Never in frost.");
    team.visit(|triage| {
        let edit = open(triage, "Frost").start_merge(&page.path.parse().unwrap()).unwrap();
        type_in(triage, edit, TYPED);
        open(triage, "Frost").accept(false).unwrap();
    });
    (team, page, note)
}

#[test]
fn a_saved_answer_is_asked_again_once_its_page_is_revoked() {
    let (team, page, _) = merged();
    let first = team.vault.decide_v3(&team.vault.chair, &[], &[revoke(&page.path)]);
    assert!(team.finish("chair", |_| {}).request.is_none());
    team.visit(|triage| {
        assert!(warnings(triage).contains("was revoked"));
        assert!(triage.shown().unwrap().page.as_ref().unwrap().body().contains(TYPED));
        triage.accept(true).unwrap();
    });

    // The warning reads the same, but it is about another decision.
    let mut again = revoke(&page.path);
    again["reason"] = "Still wrong.".into();
    team.vault.decide_v3(&team.vault.chair, &[&first], &[again]);
    assert_eq!(team.visit(|triage| triage.verdict(0)), Choice::Open);
    team.sign("chair", |triage| open(triage, "Frost").accept(true).unwrap());
    assert!(team.served().contains(TYPED));
}

#[test]
fn a_saved_answer_is_asked_again_for_any_new_warning_and_for_nothing_else() {
    const TEXT: &str = "The hoses hang on the north wall of the tool shed.";
    type Change = fn(&Team);
    let changes: [(Change, Choice); 4] = [
        (
            |team| _ = team.vault.signed_page("other", "Compost is turned weekly.\n"),
            Choice::Accepted,
        ),
        (|team| _ = team.vault.signed_page("hoses", &format!("{TEXT}\n")), Choice::Open),
        (
            |team| {
                let like = team.vault.record("like", TEXT);
                team.vault.decide_v3(&team.vault.chair, &[], &[reject(&like, TEXT)]);
            },
            Choice::Open,
        ),
        (
            |team| team.vault.tamper("bronze/article/2026-01-02-a.md", "unknown", "true"),
            Choice::Open,
        ),
    ];
    for (change, verdict) in changes {
        let team = Team::new();
        team.note("a", "Hoses", "", TEXT);
        team.visit(|triage| open(triage, "Hoses").accept(false).unwrap());
        change(&team);
        assert_eq!(team.visit(|triage| triage.verdict(0)), verdict);
    }
}

#[test]
fn a_co_signer_is_told_too_that_the_page_was_revoked() {
    let vault = Vault::new();
    let policy = vault.trust_with_history(&[&vault.chair, &Key::of("deputy")]).set("threshold", 2);
    vault.write("config/trust.yaml", policy.text());
    let page = vault.page("watering", "Water at noon.\n");
    let revocation = vault.decide_v3(&vault.chair, &[], &[revoke(&page.path)]);
    vault.decide_v3(&vault.chair, &[&revocation], &[vault.admit(&page)]);
    Team::of(vault).finish("deputy", |triage| assert!(warnings(triage).contains("was revoked")));
}

#[test]
fn an_edit_outlives_the_absence_of_its_note_and_is_back_in_force_with_it() {
    let (team, _, note) = merged();
    let hoses = team.note("b", "Hoses", "", "On the wall.");
    team.visit(|triage| open(triage, "Hoses").accept(false).unwrap());
    let stashed = [&note, &hoses].map(|path| (path, team.vault.read(path)));
    stashed.iter().for_each(|(path, _)| team.vault.remove(path));

    let finished = team.finish("chair", |triage| {
        let card = triage.card().unwrap();
        assert_eq!(card.kind, AgendaKind::SavedEdit);
        assert!(card.page.as_ref().unwrap().body().contains(TYPED) && card.problem.is_some());
        assert_eq!(triage.entries().len(), 1);
    });
    assert!(finished.request.is_none());

    stashed.iter().for_each(|(path, text)| team.vault.write(path, text));
    team.sign("chair", |_| {});
    assert!(team.served().contains(TYPED) && team.served().contains("On the wall."));
    assert_eq!(team.waiting(), [""; 0]);
    assert!(
        team.vault
            .files("../state/folders")
            .keys()
            .all(|it| !it.contains("/triage/") || !it.ends_with(".json"))
    );
}

#[test]
fn an_edit_of_a_page_that_a_colleague_changed_can_be_signed_or_discarded() {
    for is_signed in [true, false] {
        let team = Team::new();
        let page = team.vault.signed_page("watering", "Water at noon.\n");
        team.visit(|triage| {
            assert!(triage.look_up(&page.path.parse().unwrap()));
            let edit = open(triage, "watering").start_edit().unwrap();
            type_in(triage, edit, TYPED);
            open(triage, "watering").accept(false).unwrap();
        });
        team.vault.put_signed(&page.with_body("Water at dusk.\n"));

        let finished = team.finish("chair", |triage| {
            assert_eq!(triage.card().unwrap().kind, AgendaKind::SavedEdit);
            assert!(warnings(triage).contains("changed after you worked on this"));
            if is_signed { triage.accept(true) } else { triage.reject().map(drop) }.unwrap();
        });
        assert_eq!(finished.request.is_some(), is_signed);
        for request in finished.request.iter() {
            team.run_line("chair", request.file.as_str(), &request.command);
        }
        assert_eq!(team.served().contains(TYPED), is_signed);
        assert!(
            team.visit(|triage| triage.entries().iter().all(|it| it.kind != AgendaKind::SavedEdit))
        );
    }
}

#[test]
fn discarding_an_edit_does_not_reject_its_note() {
    let (team, _, note) = merged();
    let stashed = team.vault.read(&note);
    team.vault.remove(&note);
    team.visit(|triage| open(triage, "watering").reject().unwrap());
    team.vault.write(&note, stashed);
    assert!(team.finish("chair", |_| {}).request.is_none());
    assert_eq!(team.waiting(), ["Frost"]);
}

#[test]
fn answers_and_unfinished_edits_follow_a_vault_that_is_renamed() {
    let (mut team, ..) = merged();
    team.note("b", "Hoses", "", "On the wall.");
    team.visit(|triage| {
        let edit = open(triage, "Hoses").start_edit().unwrap();
        fs::write(edit.file(), "Half a thought").unwrap();
    });
    team.rename("renamed");

    let finished = team.finish("chair", |triage| {
        let edit = open(triage, "Hoses").start_edit().unwrap();
        assert_eq!(fs::read_to_string(edit.file()).unwrap(), "Half a thought");
    });
    assert_eq!(finished.unfinished_edits.len(), 1);
    let request = finished.request.unwrap();
    team.run_line("chair", request.file.as_str(), &request.command);
    assert!(team.served().contains(TYPED));
}

#[test]
fn a_page_from_a_clock_that_is_a_year_ahead_is_dated_anew() {
    for threshold in [1, 2] {
        let vault = Vault::new();
        let policy = vault.trust_with_history(&[&vault.chair, &Key::of("deputy")]);
        vault.write("config/trust.yaml", policy.set("threshold", threshold).text());
        let team = Team::of(vault);
        let both = |act: fn(&mut Triage<'_>)| {
            ["chair", "deputy"][..threshold].iter().for_each(|it| team.sign(it, act));
        };
        team.vault.page("watering", "Water at noon.\n");
        both(|triage| open(triage, "watering").accept(false).unwrap());

        let now = ziggurat::Timestamp::from(std::time::SystemTime::now()).plus_days(365);
        let ahead = team.builder().clock(move || now).open(&team.vault.root).unwrap();
        let sitting =
            ahead.triage(&team.signing("chair"), ziggurat::Sensitivity::Internal).unwrap();
        let survey = sitting.survey().unwrap();
        let mut triage = sitting.open(&survey).unwrap();
        let edit = open(&mut triage, "watering").start_edit().unwrap();
        type_in(&mut triage, edit, TYPED);
        open(&mut triage, "watering").accept(true).unwrap();
        let request = sitting.finish(&triage.plan()).unwrap().unwrap().request.unwrap();
        drop(triage);
        drop(sitting);
        team.run_line("chair", request.file.as_str(), &request.command);
        assert!(!team.served().contains(TYPED));

        both(|triage| open(triage, "watering").accept(true).unwrap());
        assert!(team.served().contains(TYPED), "{threshold}");
        assert_eq!(team.waiting(), [""; 0]);
    }
}

#[test]
fn a_revoked_page_is_not_offered_for_its_date() {
    let team = Team::new();
    let page = team.vault.page("watering", "Water at noon.\n");
    team.vault.put(&page.with("reviewed_at", json!(days_ago(-365))));
    assert_eq!(team.waiting(), ["watering"]);
    team.vault.decide_v3(&team.vault.chair, &[], &[revoke(&page.path)]);
    assert_eq!(team.waiting(), [""; 0]);
}

#[test]
fn the_line_stops_at_a_decision_that_arrives_while_the_passphrase_is_typed() {
    for is_about_it in [true, false] {
        let (team, page, _) = merged();
        let request = team.finish("chair", |_| {}).request.unwrap();
        let revoked = if is_about_it { &page.path } else { "knowledge/other.md" };
        team.vault.decide_v3(&team.vault.chair, &[], &[revoke(revoked)]);
        let list = request.file.ancestors().nth(2).unwrap().join("seen.json");
        let stopped = team.facade().require_unchanged(&list).err().map(|error| error.code());
        assert_eq!(stopped, is_about_it.then_some("request.changed"));
    }
}
