//! The remote can carry a page, and never admit one.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use ziggurat_testkit::{Key, ReceiptV3, revoke};

use super::{Host, sync_each};

#[test]
fn what_is_pushed_by_hand_admits_nothing_stops_nothing_and_is_put_right() {
    let host = Host::new();
    let page = host.publish("Watering", "Water the beds at sunrise.");
    let machine = host.join("gardener");
    let before = machine.vault.files("");
    host.push_by_hand(&format!(
        "sed -i s/sunrise/noon/ {page} bronze/*/*; sed s/noon/never/ {page} > knowledge/new.md; \
         mkdir -p .ziggurat/proposals; echo junk > .ziggurat/proposals/a.json; echo junk > config/ziggurat.yaml; \
         for file in authorizations/decisions/*.sig; do echo junk > $file; done; \
         ln -s ../config/trust.yaml knowledge/link.md; echo '* filter=x' > .gitattributes"
    ));
    assert_eq!(machine.sync()["received"]["files"], 0);
    assert!(machine.vault.files("") == before);
    let late = host.join("late");
    assert!(late.served().contains("sunrise") && late.vault.files("knowledge").len() == 1);
}

#[test]
fn a_rewritten_main_brings_no_page_back_and_any_machine_repairs_it_without_force() {
    let host = Host::new();
    let (old, kept) =
        (host.publish("Frost", "Cover the beans."), host.publish("Gate", "Lock the gate."));
    let before = host.run("git rev-parse main");
    host.chair.revoke("chair", &old);
    let machine = host.join("gardener");
    for rewrite in [
        format!("git update-ref refs/heads/main {before}"),
        "git update-ref -d refs/heads/main".into(),
    ] {
        host.run(&format!("git config receive.denyNonFastForwards true; {rewrite}"));
        let output = machine.ziggurat.run(&["sync"]).ok();
        assert!(output.stderr.contains("main had lost"), "{output:?}");
        for team in [&machine, &host.join("late")] {
            assert_eq!(team.ziggurat.query("beans gate"), [&*kept]);
        }
    }
}

#[test]
fn another_policy_on_main_is_never_taken_and_keeps_no_revocation_back() {
    let host = Host::new();
    let page = host.publish("Frost", "Cover the beans.");
    let machine = host.join("gardener");
    let forged = host.policy.add(Key::of("stranger").ssh_entry()).text();
    host.chair.vault.write("../forged.yaml", forged);
    host.push_by_hand(&format!(
        "cp {} config/trust.yaml",
        host.chair.vault.outside("forged.yaml").display()
    ));
    host.chair.revoke("chair", &page);
    machine.age_by(3);
    assert!(machine.ziggurat.run(&["sync"]).stderr.contains("[trust.pin-mismatch]"));
    assert!(
        machine.served().is_empty()
            && machine.vault.read("config/trust.yaml") == host.policy.text()
    );
    // The reviewers may really have changed their keys, so this does not count as a sync.
    assert!(machine.hook(None).0.contains("not synced for 3 days"));
    assert_eq!(
        machine.ziggurat.error_code(&["sync", "--send", "config/trust.yaml"]),
        "sync.not-found"
    );
    host.chair.ziggurat.json(&["sync", "--send", "config/trust.yaml"]);
    machine.sync();
}

#[test]
fn a_gap_on_main_shuts_pages_out_until_a_machine_that_has_the_receipt_syncs() {
    let host = Host::new();
    let (old, kept) =
        (host.publish("Frost", "Cover the beans."), host.publish("Gate", "Lock the gate."));
    let machine = host.join("gardener");
    host.chair.revoke("chair", &old);
    host.publish("Hoses", "The hoses hang on the wall.");
    host.push_by_hand("git rm -q $(grep -l '\"revoke\"' authorizations/decisions/*.json)");
    assert_eq!(machine.ziggurat.error_code(&["sync"]), "history.incomplete");
    assert_eq!(machine.ziggurat.error_code(&["query", "beans"]), "history.incomplete");
    sync_each([&host.chair, &machine]);
    assert_eq!(machine.ziggurat.query("beans gate"), [kept]);
}

#[test]
fn a_sync_in_progress_refuses_no_request() {
    let host = Host::new();
    let page = host.publish("Gate", "Lock the gate.");
    let machine = host.join("gardener");
    let (vault, mut last) = (&host.chair.vault, None::<ReceiptV3>);
    for number in 0..150 {
        let decision = revoke(&format!("knowledge/old-{number}.md"));
        last = Some(vault.decide_v3(&vault.chair, &Vec::from_iter(&last), &[decision]));
    }
    host.chair.sync();
    let (reader, is_done) = (machine.facade(), AtomicBool::new(false));
    thread::scope(|scope| {
        let syncing = scope.spawn(|| {
            let output = machine.ziggurat.run(&["sync"]);
            is_done.store(true, Ordering::Relaxed);
            output
        });
        while !is_done.load(Ordering::Relaxed) {
            assert_eq!(reader.search("gate").unwrap()[0].path.as_str(), page);
        }
        assert_eq!(syncing.join().unwrap().stdout, "Received 150 revocations.\n");
    });
}

#[test]
fn a_forged_ref_reaches_only_the_inbox_and_holds_up_no_other() {
    let host = Host::new();
    let author = host.join("author");
    author.suggest("Hoses", "The hoses hang on the wall.");
    author.sync();
    let notes = "mkdir -p inbox/agent inbox/import knowledge config authorizations/decisions";
    host.forge_ref(
        "refs/ziggurat/many",
        &format!(
            "{notes}; cd inbox/agent; for n in $(seq 2100); do echo $n > $n.md; done; cd ../.."
        ),
    );
    host.forge_ref(
        "refs/ziggurat/large",
        &format!("{notes}; truncate -s 40M inbox/agent/large.md"),
    );
    host.forge_ref("refs/ziggurat/odd", &format!("{notes}; ln -s ../../config/trust.yaml inbox/agent/link.md; for file in knowledge/a.md config/trust.yaml inbox/import/a.md authorizations/decisions/a.json machine.json; do echo text > $file; done"));
    host.run("git update-ref refs/ziggurat/blob $(echo text | git hash-object -w --stdin)");
    let before = host.chair.vault.files("");
    host.chair.sync();
    let mut new = host.chair.vault.files("");
    new.retain(|path, bytes| before.get(path) != Some(bytes));
    assert!(
        new.len() == 1 && new.keys().all(|it| it.starts_with("inbox/agent/hoses")),
        "{:?}",
        new.keys()
    );
    assert_eq!(host.chair.listed("refused-ref").len(), 4);
}

#[test]
fn syncs_at_once_on_one_machine_and_on_several_all_succeed() {
    let host = Host::new();
    let (deputy, treasurer) = (host.join("deputy"), host.join("treasurer"));
    let everyone = [(&host.chair, "chair"), (&deputy, "deputy"), (&treasurer, "treasurer")];
    for (team, name) in everyone {
        team.set_online(false);
        team.suggest(name, &format!("The {name} has a key."));
        team.accept(name, name);
        team.set_online(true);
    }
    thread::scope(|scope| {
        everyone.iter().chain(&everyone).for_each(|(team, _)| _ = scope.spawn(|| team.sync()));
    });
    for (team, _) in everyone {
        assert!(team.sync().is_object() && team.served().matches("has a key").count() == 3);
    }
}
