//! Main gets only what was signed.

use ziggurat_testkit::{Key, settle};

use super::{Host, look_up, sync_each};
use crate::triaging::team::{open, type_in};

#[test]
fn no_unsigned_change_reaches_main_or_any_ref_and_status_names_each() {
    let host = Host::new();
    let (page, chair) = (host.publish("Watering", "Water the beds at sunrise."), &host.chair);
    let before = host.run("git rev-parse main");
    chair.vault.tamper(&page, "sunrise", "PRIVATE");
    let unsigned = chair.vault.page("plans", "PRIVATE\n");
    let record = chair.vault.record("diary", "PRIVATE diary\n");
    let forged = chair.vault.decide_v3(&Key::of("stranger"), &[], &[chair.vault.admit(&unsigned)]);
    let mut changed = vec![page, unsigned.path, record, forged.path()];
    for path in ["inbox/import/diary.md", "README.md", "config/domain.yaml"] {
        chair.vault.write(path, "# PRIVATE\ndomain: {page_types: [concept]}\n");
        changed.push(path.into());
    }
    chair.sync();
    assert_eq!(host.run("git rev-parse main"), before);
    assert!(!host.reachable().contains("PRIVATE") && !host.reachable().contains("stranger"));
    let named = chair.listed("unsent");
    changed.iter().for_each(|path| assert!(named.contains(path), "{path} is not among {named:?}"));
}

#[test]
fn an_edit_in_place_is_noticed_even_after_syncs_that_had_nothing_to_do() {
    let host = Host::new();
    let page = host.publish("Watering", "Water the beds at sunrise.");
    let machine = host.join("gardener");
    for _ in 0..3 {
        settle();
        machine.sync();
    }
    machine.vault.tamper(&page, "sunrise", "sunset!");
    settle();
    assert_eq!(machine.sync()["unsent"][0]["path"], page);
}

#[test]
fn a_teammates_edit_is_kept_until_they_restore_and_then_a_copy_is() {
    let host = Host::new();
    let page = host.publish("Watering", "Water the beds at sunrise.");
    let machine = host.join("gardener");
    machine.vault.tamper(&page, "sunrise", "my own time");
    host.chair.sign("chair", |triage| {
        let edit = look_up(triage, &page).start_edit().unwrap();
        type_in(triage, edit, "Use the can.");
        triage.card();
        triage.accept(true).unwrap();
    });
    machine.sync();
    assert!(machine.vault.read(&page).contains("my own time") && machine.served().is_empty());
    assert!(machine.ziggurat.run(&["status"]).stdout.contains(&format!("sync --restore {page}")));
    let restored = machine.ziggurat.json(&["sync", "--restore", &page]);
    assert!(machine.served().contains("Use the can."));
    assert!(machine.vault.read(restored["set_aside"][0].as_str().unwrap()).contains("my own time"));

    machine.vault.tamper("config/trust.yaml", "days\": 90", "days\": 900");
    assert_eq!(machine.ziggurat.error_code(&["sync"]), "trust.pin-mismatch");
    machine.ziggurat.json(&["sync", "--restore", "config"]);
    assert_eq!(machine.ziggurat.query("beds"), [page]);
}

#[test]
fn a_deletion_travels_only_with_its_revocation() {
    let host = Host::new();
    let page = host.publish("Watering", "Water the beds at sunrise.");
    let (machine, chair) = (host.join("gardener"), &host.chair);
    for team in [&machine, chair] {
        team.vault.remove(&page);
        team.sync();
    }
    assert!(
        machine.vault.exists(&page)
            && !chair.vault.exists(&page)
            && host.main_files().contains(&page)
    );
    chair.sign("chair", |triage| _ = open(triage, "Watering").reject().unwrap());
    assert_eq!(machine.sync()["received"]["revocations"], 1);
    assert!(!machine.vault.exists(&page) && !host.main_files().contains(&page));
}

#[test]
fn an_erasure_takes_the_text_from_main_and_from_every_vault_and_state_folder() {
    let host = Host::new();
    let page = host.publish("Neighbour", "The neighbour owes the club money, says the treasurer.");
    let machine = host.join("gardener");
    let record = host.chair.vault.files("bronze").into_keys().next().unwrap();
    let erase = ["erase", &record, "--reviewer", "chair", "--key-file", "../key.pem"];
    host.chair.run_printed("chair", &host.chair.ziggurat.json(&erase));
    machine.sync();
    assert!(!host.main_files().contains(&page) && !host.main_files().contains(&record));
    for team in [&machine, &host.chair] {
        assert!(!team.vault.exists(&page) && !team.vault.exists(&record));
        let repository = team.vault.root.join(team.link_file()).with_file_name("main.git");
        let objects = super::git(
            &repository,
            "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'",
        );
        assert!(objects.stdout.contains("Erased.") && !objects.stdout.contains("owes the club"));
    }
}

#[test]
fn a_protected_main_gets_a_branch_for_a_pull_request() {
    let host = Host::new();
    let machine = host.join("gardener");
    host.refuse("refs/heads/main");
    let before = host.run("git rev-parse main");
    host.publish("Gate", "The gate is locked at dusk.");
    let output = host.chair.ziggurat.run(&["sync"]).ok();
    let branch = host.chair.sync()["pull_request"].as_str().unwrap().to_owned();
    assert!(output.stderr.contains("open a pull request") && output.stderr.contains(&branch));
    assert_eq!(
        (host.run("git rev-parse main"), host.chair.listed("pull-request")),
        (before, vec![branch.clone()])
    );

    host.run(&format!(
        "git merge-base --is-ancestor main {branch}; git update-ref refs/heads/main {branch}"
    ));
    assert_eq!(machine.sync()["received"]["pages"], 1);
    assert!(host.chair.sync()["pull_request"].is_null() && host.chair.topics().is_empty());
}

#[test]
fn a_line_that_cannot_sync_still_signs_and_the_next_sync_sends_it() {
    let host = Host::new();
    host.chair.set_online(false);
    let page = host.publish("Gate", "The gate is locked at dusk.");
    assert!(host.chair.served().contains("dusk") && !host.main_files().contains(&page));
    assert_eq!(host.chair.topics(), ["sync"]);
    host.chair.set_online(true);
    assert_eq!(host.chair.sync()["sent"]["pages"], 1);
    assert!(host.chair.topics().is_empty());
}

#[test]
fn a_half_signed_text_travels_to_its_co_signer_while_the_old_one_is_served() {
    let host = Host::new();
    let page = host.publish("Watering", "Water the beds at sunrise.");
    let (vault, next) = (&host.chair.vault, host.policy.set("threshold", 2));
    for key in ["chair", "deputy"].map(Key::of) {
        vault.decide_v3(&key, &[], &[host.policy.change_to(&next)]);
    }
    host.chair.sync();
    let (deputy, machine) = (host.join("deputy"), host.join("gardener"));
    deputy.accept("deputy", "Watering");
    host.chair.sync();
    host.chair.sign("chair", |triage| {
        let edit = look_up(triage, &page).start_edit().unwrap();
        type_in(triage, edit, "Use the can.");
        triage.card();
        triage.accept(true).unwrap();
    });
    sync_each([&deputy, &machine]);
    assert!(machine.served().contains("sunrise") && !machine.served().contains("can"));
    deputy.accept("deputy", "Watering");
    for team in [&machine, &host.chair] {
        team.sync();
        assert!(
            team.served().contains("Use the can.")
                && team.vault.files("authorizations/waiting").is_empty()
        );
    }
    assert!(host.main_files().iter().all(|it| !it.contains("waiting")));
}

#[test]
fn pages_with_version_1_receipts_travel_with_their_evidence_and_the_later_review_wins() {
    let host = Host::with(|vault| _ = vault.signed_page("watering", "Water at sunrise.\n"));
    let machine = host.join("gardener");
    assert_eq!(machine.served(), "Water at sunrise.\n");
    let source = host.chair.vault.record("rota", "The rota.\n");
    let now = ziggurat_testkit::seconds_ago(0);
    let later = ziggurat_testkit::Page::new("watering", "Water at dusk.\n", &[&source])
        .with("reviewed_at", &*now);
    host.chair.vault.put_signed(&later);
    host.chair.sync();
    machine.sync();
    assert_eq!(machine.served(), "Water at dusk.\n");
}
