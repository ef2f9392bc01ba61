//! Who wrote a note, who hears of it, and who uses a page.

use serde_json::json;
use ziggurat_testkit::{Output, Page, days_ago};

use super::{Host, git, sync_each};
use crate::triaging::team::open;

#[test]
fn a_note_claims_its_author_client_project_and_commit_and_the_page_has_none_of_that() {
    let host = Host::new();
    let author = host.join("gardener");
    author.vault.write("../shed/README.md", "Shed\n");
    let shed = author.vault.outside("shed");
    let script = "git init -q; git remote add origin git@example.com:club/shed.git; git add -A; git commit -qm first; git pack-refs --all; git rev-parse HEAD";
    let commit = git(&shed, script).stdout;
    Output::of(
        author.ziggurat.command(&["note", "Hoses hang on the wall. Coil them."]).current_dir(shed),
    )
    .ok();
    sync_each([&author, &host.chair]);
    let card =
        host.chair.visit(|triage| open(triage, "Hoses hang on the wall").card().unwrap().clone());
    let claims = [card.claims.author, card.claims.client, card.claims.project, card.claims.commit];
    assert_eq!(
        claims.map(Option::unwrap),
        ["gardener", "terminal", "example.com/club/shed", commit.trim()]
    );
    assert_eq!(
        card.page.unwrap().body(),
        "# Hoses hang on the wall\n\nHoses hang on the wall. Coil them.\n"
    );
}

#[test]
fn at_a_start_the_reviewer_hears_what_waits_and_the_author_what_was_decided_and_no_agent_does() {
    let host = Host::new();
    let author = host.join("gardener");
    author.vault.write(
        "inbox/agent/old.md",
        format!("---\ntitle: Slugs\nsubmitted_at: {}\n---\nUse salt.\n", days_ago(3)),
    );
    author.suggest("Hoses", "The hoses hang on the wall.");
    sync_each([&author, &host.chair]);
    let (person, agent) = host.chair.hook(None);
    assert!(
        person.contains("2 notes wait for review, the oldest for 3 days") && agent.is_empty(),
        "{person}"
    );
    assert_eq!(author.hook(None).0, "");

    host.chair.sign("chair", |triage| {
        open(triage, "Slugs").reject_because("Salt ruins the soil.").unwrap();
        open(triage, "Hoses").accept(true).unwrap();
    });
    author.sync();
    let (person, agent) = author.hook(None);
    assert!(
        person.contains("\"Slugs\" was rejected: Salt ruins the soil.")
            && person.contains("\"Hoses\" was accepted")
    );
    assert!(!agent.contains("Slugs") && !agent.contains("accepted"));
    assert_eq!(author.hook(None).0, "");
    assert!(!host.chair.hook(None).0.contains("wait"));
}

#[test]
fn a_note_whose_page_was_revoked_says_so() {
    let host = Host::with(|_| {});
    let author = host.join("gardener");
    author.suggest("Hoses", "The hoses hang on the wall.");
    sync_each([&author, &host.chair]);
    host.chair.accept("chair", "Hoses");
    host.chair.revoke("chair", &host.chair.page("Hoses"));
    author.sync();
    let note = &author.ziggurat.json(&["notes"])["notes"][0];
    assert_eq!([&note["status"], &note["reason"]], ["accepted", "its page was revoked later"]);
    assert!(note["page"].is_null());
}

#[test]
fn a_person_who_is_no_reviewer_is_never_advised_to_review() {
    let host = Host::with(|vault| {
        for (name, age) in [("expired", 100), ("expiring", 85)] {
            let source = vault.record(name, &format!("Evidence for {name}.\n"));
            let date = days_ago(age);
            vault.put_signed(
                &Page::new(name, "Text.\n", &[&source])
                    .with("reviewed_at", &*date)
                    .with("last_verified", &*date),
            );
        }
    });
    let page = host.publish("Gate", "The gate is locked at dusk.");
    let machine = host.join("gardener");
    machine.suggest("Hoses", "The hoses hang on the wall.");
    machine.vault.tamper(&page, "dusk", "dawn");
    machine.vault.write("../notes/a.md", "An import.\n");
    machine.vault.write("../project/CLAUDE.md", "Unsigned.\n");
    let mut said =
        machine.hook_with(Some("Hello."), &["--guard"], &[]).to_string() + &machine.hook(None).0;
    for command in [
        "import ../notes",
        "ingest --all",
        "sync",
        "status",
        "status --json",
        "build",
        "check",
        "recall",
        "explain knowledge/expired.md",
        &format!("explain {page}"),
        "guard ../project --root .",
    ] {
        let output = machine.ziggurat.run(&Vec::from_iter(command.split(' ')));
        said += &(output.stdout + &output.stderr);
    }
    assert!(said.contains("ask a reviewer") && said.contains("expired"), "{said}");
    for advice in [
        "ziggurat triage",
        "ziggurat request",
        "ziggurat page",
        "ziggurat review",
        "ziggurat erase",
    ] {
        assert!(!said.contains(advice), "{advice}: {said}");
    }
    assert!(host.chair.ziggurat.run(&["status"]).stdout.contains("ziggurat request"));
}

#[test]
fn a_reviewer_sees_who_has_joined_and_how_each_page_is_used_unless_counts_are_kept_back() {
    let host = Host::new();
    let (gate, frost) = (
        host.publish("Gate", "The garden gate is locked at dusk."),
        host.publish("Frost", "Cover the beans."),
    );
    let machines = [
        host.join("gardener"),
        host.join("cook"),
        host.join_by(&host.url, "shy", &["--manual", "--no-counts"]),
    ];
    for machine in machines.iter().chain(&machines[..1]) {
        machine.hook(None);
        assert!(
            machine.hook(Some("When is the garden gate locked, MARMALADE?")).1.contains("dusk")
        );
        machine.sync();
    }
    machines[1].ziggurat.serve(&["mcp"]).call("read_context", json!({"path": gate})).unwrap();
    sync_each([&machines[1], &host.chair]);
    let pages = json!([
        {"path": gate, "given": 4, "people": 2, "last_given": days_ago(0)[..10]},
        {"path": frost, "given": 0, "people": 0, "last_given": null},
    ]);
    assert_eq!(host.chair.ziggurat.json(&["usage"])["pages"], pages);
    assert_eq!(machines[2].ziggurat.json(&["usage"])["pages"][0]["given"], 1);
    assert!(!host.reachable().contains("MARMALADE"));

    let last = machines[0].ziggurat.json(&["usage", "--last"]);
    assert_eq!([&last["pages"][0]["path"], &last["pages"][0]["why"]], [&gate, "prompt"]);
    let team = host.chair.ziggurat.json(&["status"])["sync"]["machines"].clone();
    assert_eq!(crate::each(&team, "/name"), ["chair", "cook", "gardener", "shy"]);
    assert_eq!(team[1]["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_renewal_shows_its_pages_use() {
    let host = Host::with(|vault| {
        let (source, date) = (vault.record("gate", "Evidence.\n"), days_ago(85));
        let page = Page::new("gate", "The garden gate is locked at dusk.\n", &[&source]);
        vault.put_signed(&page.with("reviewed_at", &*date).with("last_verified", &*date));
    });
    let machine = host.join("gardener");
    machine.hook(Some("When is the garden gate locked?"));
    sync_each([&machine, &host.chair]);
    let remarks = host.chair.visit(|triage| triage.card().unwrap().remarks.join(" "));
    let request =
        host.chair.ziggurat.run(&["request", "--reviewer", "chair", "--expiring", "14", "--yes"]);
    assert!([remarks, request.stderr].iter().all(|it| it.contains("given 1 time, to 1 person")));
}
