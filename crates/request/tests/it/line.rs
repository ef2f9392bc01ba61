//! What a line does to the vault, wherever it is stopped.

use std::{fs, os::unix::fs::PermissionsExt, time::Duration};

use proptest::{prelude::*, sample::select};
use ziggurat_canon::{Clock, Timestamp};
use ziggurat_request::{Decisions, PolicyEdit, Selection, restoring};
use ziggurat_review::Eraser;
use ziggurat_testkit::{revoke, seeded};

use crate::desk::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Decision {
    Leave,
    AdmitInPlace,
    AdmitNewDraft,
    Replace,
    Revoke,
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_line_does_just_what_was_decided_and_can_be_run_again_after_any_step(
        decided in prop::collection::vec(select(&[Decision::Leave, Decision::AdmitInPlace, Decision::AdmitNewDraft, Decision::Replace, Decision::Revoke][..]), 1..8),
        name in select(&["vault", "the \"garden's\" $HOME `notes` & ü!", "-rf *"][..]),
        stop in any::<prop::sample::Index>(),
    ) {
        let (desk, mut decisions, mut in_place) = (Desk::named(name), Decisions::default(), vec!["first"]);
        desk.vault.page("first", "New.\n");
        let mut expected = std::collections::BTreeMap::from([("first".to_owned(), "New.\n".to_owned())]);
        for (name, decision) in ["a", "b", "c", "d", "e", "f", "g"].into_iter().zip(decided) {
            match decision {
                Decision::AdmitInPlace => {
                    desk.vault.page(name, "New.\n");
                    in_place.push(name);
                }
                Decision::AdmitNewDraft => {}
                _ => _ = desk.served_page(name, "Old.\n"),
            }
            match decision {
                Decision::Revoke => _ = decisions.revoked_pages.insert(path(name), "Wrong.".into()),
                Decision::Leave => _ = expected.insert(name.into(), "Old.\n".into()),
                _ => _ = expected.insert(name.into(), "New.\n".into()),
            }
            matches!(decision, Decision::AdmitNewDraft | Decision::Replace).then(|| desk.draft(name, "New.\n"));
        }
        let (before, files) = (desk.served(), desk.vault.files(""));
        decisions.admitted = desk.admission(&desk.signing("editor"), &in_place).unwrap().candidates;
        let request = desk.request(&decisions).unwrap();
        prop_assert!(desk.vault.files("") == files && !request.command.contains('\n'));

        desk.run_steps(&request, stop.index(steps(&request))).unwrap();
        for (name, body) in desk.served() {
            prop_assert!([&before, &expected].iter().any(|it| it.get(&name) == Some(&body)));
        }
        desk.run(&request).unwrap();
        prop_assert_eq!(desk.served(), expected);
        prop_assert_eq!((desk.leftovers(), desk.vault.files("../drafts").len()), ((0, 0), 0));
        prop_assert_eq!(desk.called(), ["build", "--root", desk.requester.site.vault().path().as_str()]);
        for file in desk.vault.files("").keys().filter(|it| !files.contains_key(*it)) {
            prop_assert_eq!(fs::metadata(desk.vault.root.join(file)).unwrap().permissions().mode() & 0o044, 0o044);
        }
    }
}

#[test]
fn a_line_whose_signature_fails_changes_nothing_and_a_half_written_one_is_made_again() {
    let desk = Desk::new();
    desk.draft("a", "New.\n");
    // As after a clone, since Git drops empty folders.
    ["authorizations", "knowledge"]
        .iter()
        .for_each(|it| _ = fs::remove_dir_all(desk.vault.root.join(it)));
    let (request, files) = (desk.admit(&[]), desk.vault.files(""));
    fs::rename(desk.at("editor"), desk.at("elsewhere")).unwrap();
    assert!(desk.shell(&request.command).code != Some(0) && desk.vault.files("") == files);

    fs::rename(desk.at("elsewhere"), desk.at("editor")).unwrap();
    desk.vault.write(&format!("{}.sig", request.file), "-----BEGIN SSH");
    desk.shell(&request.command).ok();
    assert_eq!(desk.served()["a"], "New.\n");
}

#[test]
fn a_line_is_no_longer_for_fifty_pages_than_for_three() {
    let length = |pages: usize| {
        let desk = Desk::new();
        (0..pages).for_each(|it| _ = desk.draft(&format!("bed-{it}"), "A bed.\n"));
        let line = desk.admit(&[]).command;
        (line.len(), line.contains("bed-"))
    };
    assert!(length(2).1);
    assert_eq!([length(50), length(3)], [(length(3).0, false); 2]);
}

#[test]
fn a_new_policy_goes_in_after_its_receipt_so_the_vault_never_stops() {
    let change = || PolicyEdit::MaxVerificationAgeDays(30.try_into().unwrap());
    for steps_left in 1..=5 {
        let mut desk = Desk::new();
        let pin = desk.survey().snapshot.ledger().policy().fingerprint();
        desk.requester.site = desk.requester.site.clone().pinned(&[pin]);
        desk.served_page("a", "Old.\n");
        let request =
            desk.requester.change(&desk.signing("editor"), change()).unwrap().save().unwrap();
        desk.run_steps(&request, steps(&request) - steps_left).unwrap();
        assert_eq!(desk.served().len(), 1);
        desk.run(&request).unwrap();
        assert!(desk.vault.read("config/trust.yaml").contains("days: 30"));
        assert!(desk.called().contains(&pin.to_string()));
    }
}

#[test]
fn a_new_text_waits_in_the_vault_until_its_last_signature_moves_it_in() {
    let desk = Desk::new();
    desk.trust(&desk.policy().set("threshold", 2));
    desk.served_page("a", "Old.\n");
    desk.run(&desk.admit(&["a"])).unwrap();
    let waiting = || desk.vault.files("authorizations/waiting").len();
    let new = desk.draft("a", "New.\n");
    for copies in 1..=2 {
        desk.vault.write("../drafts/a.md", new.text());
        desk.run(&desk.admit(&[])).unwrap();
        assert_eq!((&*desk.served()["a"], waiting()), ("Old.\n", copies));
    }

    let mut selection = Selection::default();
    selection.drafts = vec![
        desk.vault
            .root
            .join(desk.vault.files("authorizations/waiting").pop_first().unwrap().0)
            .try_into()
            .unwrap(),
    ];
    for (reviewer, served, left) in [("editor", "Old.\n", 2), ("auditor", "New.\n", 0)] {
        let admission = desk.requester.admission(&desk.signing(reviewer), &selection).unwrap();
        desk.run(&admission.save().unwrap()).unwrap();
        assert_eq!((&*desk.served()["a"], waiting()), (served, left));
    }
}

#[test]
fn an_erasure_removes_its_files_once_they_are_revoked_and_can_be_run_again() {
    let desk = Desk::new();
    let page = desk.served_page("a", "Secret.\n");
    let survey = desk.survey();
    let erasure = Eraser::of_typed(&survey, page.fields["sources"][0].as_str().unwrap())
        .unwrap()
        .find()
        .unwrap();
    let request = desk.requester.erasure(&desk.signing("editor"), &survey, &erasure).unwrap();
    desk.run_steps(&request, steps(&request) - 1).unwrap();
    desk.run(&request).unwrap();
    assert!(desk.vault.files("bronze").is_empty() && desk.vault.files("knowledge").is_empty());
    desk.vault.page("a", "Secret.\n");
    assert!(desk.served().is_empty());
}

#[test]
fn pages_and_a_change_of_policy_are_two_receipts_in_one_line() {
    let desk = Desk::new();
    let policy = desk.policy().set("threshold", 2);
    desk.trust(&policy);
    desk.vault.decide_v3(
        &desk.vault.chair,
        &[],
        &[policy.change_to(&policy.set("max_verification_age_days", 30))],
    );
    desk.served_page("a", "Half signed.\n");
    let mut selection = Selection::default();
    selection.pending = true;
    desk.run(
        &desk.requester.admission(&desk.signing("editor"), &selection).unwrap().save().unwrap(),
    )
    .unwrap();
    assert!(desk.served().len() == 1 && desk.vault.read("config/trust.yaml").contains("days: 30"));
}

#[test]
fn a_remembered_receipt_can_be_put_back() {
    let desk = Desk::new();
    let receipt = desk.vault.decide_v3(&desk.vault.chair, &[], &[revoke("knowledge/a.md")]);
    desk.survey();
    desk.vault.remove_v3(&receipt);
    let snapshot = desk.survey().snapshot;
    let gone = Vec::from_iter(snapshot.history().missing_from_vault().map(|it| &*it.receipt));
    desk.shell(&restoring(snapshot.site(), &gone, ziggurat_cmdline::Shell::Posix).unwrap()).ok();
    assert_eq!((gone.len(), desk.survey().snapshot.history().missing_from_vault().count()), (1, 0));
    assert_eq!(desk.leftovers(), (0, 0));
}

#[test]
fn a_line_removes_only_the_hidden_folders_that_lines_abandoned_over_an_hour_ago() {
    let mut desk = Desk::new();
    let now = std::time::UNIX_EPOCH + Duration::from_secs(2_000_000_000);
    desk.requester.clock = Clock::new(move || Timestamp::from(now));
    let folders = [
        (".signing-a-1", 3_601),
        (".signing-b", 3_600),
        (".signing-my notes", 9_000),
        ("signing-c", 9_000),
    ];
    for (name, age) in folders {
        desk.vault.write(&format!("{name}/file"), "");
        fs::File::open(desk.vault.root.join(name))
            .unwrap()
            .set_modified(now - Duration::from_secs(age))
            .unwrap();
    }
    let mut decisions = Decisions::default();
    decisions.revoked_pages.insert(path("a"), "Wrong.".into());
    desk.run(&desk.request(&decisions).unwrap()).unwrap();
    assert_eq!(folders.map(|(name, _)| desk.vault.exists(name)), [false, true, true, true]);
}

#[test]
fn no_line_is_written_that_would_move_a_file_through_a_link() {
    let desk = Desk::new();
    desk.draft("a", "New.\n");
    let admission = desk.admission(&desk.signing("editor"), &[]).unwrap();
    let _ = fs::remove_dir_all(desk.vault.root.join("knowledge"));
    std::os::unix::fs::symlink(desk.at("drafts"), desk.vault.root.join("knowledge")).unwrap();
    assert_eq!(ziggurat_cmdline::Diagnostic::code(&admission.save().unwrap_err()), "file.link");
}
