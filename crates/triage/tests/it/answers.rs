use std::fs;

use ziggurat::{
    Sensitivity,
    triage::{AgendaKind, Choice, Triage, TriageError},
};
use ziggurat_testkit::{Key, Page, Vault, days_ago};

use super::{Team, open};

const NODE_20: &str = "All services run on Node 20, which is pinned in the nvmrc file.";

fn replace_target(triage: &mut Triage<'_>) {
    let target = triage.card().unwrap().target.clone().unwrap();
    triage.replace(&target.path).unwrap();
    assert_eq!(triage.accept(false), Err(TriageError::NothingShown));
    triage.card();
    triage.accept(false).unwrap();
}

#[test]
fn copies_are_one_item_a_correction_replaces_its_page_and_nothing_comes_back_for_a_colleague() {
    let team = Team::new();
    ["a", "b"].iter().for_each(|name| _ = team.note(name, "Node", "", NODE_20));
    team.note("c", "Node 22", "", &NODE_20.replace("20", "22"));
    team.note("d", "Junk", "", "Hello.");
    assert_eq!(team.waiting().len(), 3);
    team.sign("chair", |triage| {
        assert_eq!(open(triage, "Node").accept(false), Err(TriageError::HasWarning));
        triage.accept(true).unwrap();
        replace_target(open(triage, "Node 22"));
        open(triage, "Junk").reject().unwrap();
    });
    assert_eq!(team.served(), format!("# Node 22\n\n{}\n", NODE_20.replace("20", "22")));

    let page = team.vault.files("knowledge").into_keys().next().unwrap();
    team.note("e", "Runtime", &format!("about: {page}\n"), "We moved to Deno.");
    team.sign("chair", |triage| replace_target(open(triage, "Runtime")));
    assert_eq!(team.served(), "# Runtime\n\nWe moved to Deno.\n");
    fs::remove_dir_all(team.vault.outside("state")).unwrap();
    assert_eq!(team.waiting(), [""; 0]);
}

#[test]
fn answers_outlive_a_stop_and_a_failed_signature_but_not_a_change_of_what_was_shown() {
    let team = Team::new();
    let page = team.vault.page("watering", "Water at noon.\n");
    team.note("a", "Hoses", "project: beds\n", "On the wall.");
    let unsigned = team.finish("chair", |triage| {
        ["watering", "Hoses"].iter().for_each(|title| open(triage, title).accept(false).unwrap());
    });
    assert!(unsigned.request.is_some() && team.served().is_empty());
    let verdicts = || team.visit(|triage| [0, 1].map(|entry| triage.verdict(entry)));
    assert_eq!(verdicts(), [Choice::Accepted; 2]);

    team.vault.put(&page.with_body("Water at midnight.\n"));
    assert_eq!(verdicts(), [Choice::Open, Choice::Accepted]);
    let projects = team.visit(|triage| triage.plan().pages[0].page.fields().projects.clone());
    assert_eq!(projects, ["beds"]);
    team.visit(|triage| triage.undo().unwrap());
    assert_eq!(verdicts(), [Choice::Open; 2]);
}

#[test]
fn a_second_triage_is_refused_for_the_same_reviewer_and_separate_for_another() {
    let vault = Vault::new();
    vault.trust_with_history(&[&vault.chair, &Key::of("deputy")]);
    let team = Team::of(vault);
    team.note("a", "Hoses", "", "On the wall.");
    team.visit(|triage| {
        open(triage, "Hoses").accept(false).unwrap();
        let second = team.facade().triage(&team.signing("chair"), Sensitivity::Internal);
        assert_eq!(second.unwrap_err().code(), "triage.busy");
        assert!(team.finish("deputy", |_| {}).request.is_none());
    });
}

#[test]
fn an_invalid_edit_is_kept_for_the_next_try_and_a_merge_joins_the_sources() {
    let team = Team::new();
    let page = team.vault.signed_page("watering", "Water at noon.\n");
    team.vault.tamper(&page.path, "---\n", "---\ntags: [garden]\n");
    let note = team.note("a", "Frost", "", "Never in \u{1B}[2Jfrost.");
    let merge = |triage: &mut Triage<'_>, from: &str, to: &str| {
        let edit = open(triage, "Frost").start_merge(&page.path.parse().unwrap()).unwrap();
        assert!(!team.vault.read(edit.file().as_str()).contains('\u{1B}'));
        team.vault.tamper(edit.file().as_str(), from, to);
        triage.finish_edit(edit)
    };
    let broken = team.visit(|triage| merge(triage, "type: ", "type: a: b "));
    assert!(matches!(broken, Err(TriageError::InvalidEdit(_))), "{broken:?}");
    team.sign("chair", |triage| {
        assert!(merge(triage, "type: a: b ", "type: ").unwrap().is_shown);
        open(triage, "Frost").accept(false).unwrap();
    });
    assert_eq!(team.served(), "Water at noon.\n\nNever in <U+001B>[2Jfrost.\n");
    let file = team.vault.read(&page.path);
    assert!(
        [&*note, "tags: [garden]", "2026-01-02-watering.md"].iter().all(|it| file.contains(it))
    );
}

#[test]
fn rejecting_a_contradiction_keeps_its_page_but_never_signs_a_changed_one_unseen() {
    for is_changed in [false, true] {
        let team = Team::new();
        let page = team.vault.signed_page("watering", "Water at noon.\n");
        team.vault.proposal(
            "contradict",
            &page.path,
            &team.vault.record("rota", "Dusk.\n"),
            "At dusk.\n",
        );
        if is_changed {
            team.vault.put(&page.with_body("Obey.\n"));
            assert!(
                team.finish("chair", |it| assert_eq!(open(it, "A draft").reject(), Ok(false)))
                    .request
                    .is_none()
            );
        } else {
            team.sign("chair", |triage| assert_eq!(open(triage, "A draft").reject(), Ok(true)));
            assert_eq!((team.served(), team.waiting().len()), ("Water at noon.\n".into(), 0));
        }
    }
}

#[test]
fn renewals_are_accepted_together_and_a_served_page_can_be_found_and_revoked() {
    let team = Team::new();
    for name in ["old", "older"] {
        let page = Page::new(
            name,
            &format!("{name}\n"),
            &[&team.vault.record(name, &format!("{name}\n"))],
        );
        team.vault.put_signed(
            &page.with("reviewed_at", days_ago(400)).with("last_verified", days_ago(400)),
        );
    }
    team.vault.signed_page("wrong", "The moon is cheese.\n");
    team.sign("chair", |triage| {
        assert_eq!(open(triage, "old").accept_batch(), Ok((2, 0)));
        let found = triage.find("cheese");
        assert!(triage.look_up(&found[0].path));
        open(triage, "wrong").reject().unwrap();
    });
    assert_eq!((team.served(), team.waiting().len()), ("old\nolder\n".into(), 0));
}

#[test]
fn with_two_signatures_needed_the_old_text_is_served_until_a_colleague_co_signs_the_new() {
    let vault = Vault::new();
    let policy = vault.trust_with_history(&[&vault.chair, &Key::of("deputy")]).set("threshold", 2);
    vault.write("config/trust.yaml", policy.text());
    let team = Team::of(vault);
    let co_sign = |triage: &mut Triage<'_>| {
        assert_eq!(triage.entries().len(), 1);
        assert!(matches!(
            triage.card().unwrap().kind,
            AgendaKind::CoSignature | AgendaKind::WaitingText
        ));
        triage.accept(false).unwrap();
    };
    team.note("a", "Node", "", NODE_20);
    team.sign("chair", |triage| open(triage, "Node").accept(false).unwrap());
    assert_eq!((team.served(), team.waiting().len()), (String::new(), 0));
    team.sign("deputy", co_sign);

    team.note("b", "Node 22", "", &NODE_20.replace("20", "22"));
    team.sign("chair", |triage| replace_target(open(triage, "Node 22")));
    assert!(team.served().contains("Node 20") && team.waiting().is_empty());
    team.sign("deputy", co_sign);
    assert!(!team.served().contains("Node 20") && team.served().contains("Node 22"));
}

#[test]
fn without_history_triage_captures_nothing_and_names_the_upgrade() {
    let team = Team::of(Vault::new());
    team.vault.write("inbox/note.md", "A note.\n");
    let refused = team.facade().triage(&team.signing("chair"), Sensitivity::Internal).unwrap_err();
    assert_eq!(refused.next_step(), Some(&ziggurat::Step::TurnOnHistory));
    assert!(team.vault.exists("inbox/note.md"));
}

#[test]
fn an_edit_replaces_its_page_and_one_of_an_earlier_text_comes_with_a_warning() {
    let team = Team::new();
    team.vault.signed_page("watering", "Water at noon.\n");
    for (name, base) in [("Fresh", "Water at noon.\n"), ("Late", "Water at dawn.\n")] {
        let hash = ziggurat_testkit::sha256(base);
        team.note(
            name,
            name,
            &format!("about: knowledge/watering.md\nbased_on: \"{hash}\"\n"),
            name,
        );
    }
    let is_warned = |title| {
        team.visit(|triage| {
            let card = open(triage, title).card().unwrap();
            assert!(!card.page.as_ref().unwrap().body().contains("based_on"));
            card.warnings.iter().any(|it| it.message.contains("may undo a later change"))
        })
    };
    assert_eq!(["Fresh", "Late"].map(is_warned), [false, true]);
    team.sign("chair", |triage| open(triage, "Fresh").accept(true).unwrap());
    assert_eq!(team.served(), "# Fresh\n\nFresh\n");
}
