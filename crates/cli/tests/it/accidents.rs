//! What ordinary accidents and other programs do to a vault.

use std::{fs, io::Write, process::Stdio, time::Duration};

use serde_json::json;
use ziggurat_testkit::{Output, revoke, seconds_ago, settle};

use crate::{each, setup};

#[test]
fn a_file_that_is_still_being_written_loses_nothing() {
    let (vault, ziggurat) = setup();
    vault.write("inbox/done.md", "Done.\n");
    let mut file = fs::File::create(vault.root.join("inbox/slow.md")).unwrap();
    file.write_all(b"First\n").unwrap();
    settle();
    ziggurat.json(&["ingest", "--all"]);
    file.write_all(b"Second\n").unwrap();
    drop(file);

    let rows = ziggurat.json(&["ingest", "--all"]);
    let slow = rows.as_array().unwrap().iter().find(|row| row["file"] == "inbox/slow.md").unwrap();
    assert_eq!(vault.body_of(slow["source_path"].as_str().unwrap()), "First\nSecond\n");
}

#[test]
fn stricter_labels_on_a_duplicate_fail_and_say_what_to_edit() {
    let (vault, ziggurat) = setup();
    let ingest = |labels: &[&str]| {
        vault.write("inbox/note.md", "The gate code.\n");
        ziggurat.run(&[&["ingest", "--all"], labels].concat())
    };
    ingest(&["--sensitivity", "public", "--pii", "false"]).ok();
    let record = vault.files("bronze").into_keys().next().unwrap();
    for stricter in [
        ["--sensitivity", "restricted"],
        ["--sensitivity", "internal"],
        ["--pii", "true"],
        ["--pii", "unknown"],
    ] {
        let refused = ingest(&stricter);
        assert_eq!(refused.code, Some(1), "{stricter:?}");
        assert!(refused.stderr.contains(&format!("edit the top of {record}")), "{refused:?}");
        assert!(vault.exists("inbox/note.md"));
    }
    assert!(ingest(&[]).ok().stdout.contains("duplicate"), "no label was asked for");

    vault.tamper(
        &record,
        "sensitivity: public\npii: \"false\"",
        "sensitivity: restricted\npii: \"true\"",
    );
    ingest(&["--sensitivity", "restricted", "--pii", "true"]).ok();
    assert_eq!(ziggurat.json(&["build"])["evidence_chunks"], 0);
}

#[test]
fn a_receipt_or_signature_where_nothing_reads_it_is_a_finding() {
    let (vault, ziggurat) = setup();
    let page = vault.signed_page("wrong", "Water at noon.\n");
    let receipt = vault.receipt(&vault.chair, &seconds_ago(0), &[revoke(&page.path)]);
    for file in [
        "decisions/2026/a.json",
        "a.json",
        "Decisions/a.json",
        "decisions/a.JSON",
        "decisions/a.json.sig",
        "decisions/a.sig",
    ] {
        let path = format!("authorizations/{file}");
        vault.write(&path, &receipt);
        let checked = ziggurat.run(&["check", "--json"]);
        assert_eq!(each(&checked.json()["findings"], "/path"), [&path]);
        assert_eq!(checked.code, Some(1));
        vault.remove(&path);
    }
    ziggurat.json(&["check"]);
}

#[test]
fn the_advice_to_add_a_reviewer_names_this_vaults_policy_from_any_folder() {
    let (vault, ziggurat) = setup();
    vault.trust(&[], json!({}));
    let root = vault.root.to_str().unwrap();
    let mut elsewhere = ziggurat.command(&["status", "--json", "--root", root]);
    let mut below = ziggurat.command(&["status", "--json"]);
    for status in
        [elsewhere.current_dir(vault.outside("")), below.current_dir(vault.root.join("config"))]
    {
        let next = Output::of(status).ok().json()["attention"][0]["next"].take();
        let next = next.as_str().unwrap();
        assert!(next.contains(root) && !next.contains(">> config"), "{next}");
    }
}

#[test]
fn a_sync_tools_copies_and_finders_icon_do_no_harm() {
    let (vault, ziggurat) = setup();
    let page = vault.page("watering", "Water at sunrise.\n");
    vault.decide(&vault.chair, &seconds_ago(60), &[vault.admit(&page)]);
    vault.proposal("create", "knowledge/new.md", &vault.record("tip", "A tip.\n"), "A draft.");
    ziggurat.json(&["build"]);

    let mut files = vault.files(".ziggurat/proposals");
    files.extend(vault.files("../state"));
    for (path, bytes) in &files {
        let (stem, extension) =
            path.strip_suffix(".json").map_or((&**path, ""), |it| (it, ".json"));
        for mark in
            [" (conflicted copy 2026-01-02)", ".sync-conflict-20260102-030405-ABCDEFG", " 2"]
        {
            vault.write(&format!("{stem}{mark}{extension}"), bytes);
        }
    }
    ["Icon\r", "knowledge/Icon\r", "authorizations/decisions/Icon\r"]
        .iter()
        .for_each(|it| vault.write(it, ""));
    assert_eq!(ziggurat.query("sunrise"), [&*page.path]);
    assert_eq!(ziggurat.json(&["review"])["total_count"], 1);
    ziggurat.json(&["check"]);

    // Without its original, a copy might be the only trace of a contradiction.
    vault.remove(files.keys().find(|path| path.contains("proposals/")).unwrap());
    assert_eq!(ziggurat.error_code(&["query", "sunrise"]), "silver.malformed");
    vault.write("Icon\r", "A name that could hide a key.");
    assert!(ziggurat.run(&["check"]).stdout.contains("Icon"));
}

#[test]
fn a_watch_follows_a_fresh_clone_at_the_same_path() {
    let (vault, ziggurat) = setup();
    let mut command =
        ziggurat.command(&["build", "--watch", "--root", vault.root.to_str().unwrap()]);
    let mut watch = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let lists = |text: &str| {
        (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            fs::read_to_string(vault.root.join(".ziggurat/gold-index.json"))
                .is_ok_and(|it| it.contains(text))
        })
    };
    let built_at_first = lists("chunks");
    let config = vault.files("config");
    fs::rename(&vault.root, vault.outside("old clone")).unwrap();
    config.iter().for_each(|(path, bytes)| vault.write(path, bytes));
    let built_the_clone = lists("chunks");
    let follows_the_clone = lists(&vault.signed_page("watering", "Water.\n").path);
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert_eq!([built_at_first, built_the_clone, follows_the_clone], [true; 3]);
}

#[test]
fn a_no_break_space_in_the_policy_is_named_with_its_line() {
    let (vault, ziggurat) = setup();
    for policy in [
        "trust:\n  vault_id:\u{A0}6f1c0a52-5d55-4c53-9d6c-0c5a3f1c2b7a\n  threshold: 1\n  reviewers:\n",
        "trust:\n\u{A0}\u{A0}threshold: 1\n  reviewers:\n",
        "trust:\n  threshold: 1\u{A0}\n  reviewers:\n",
    ] {
        vault.write("config/trust.yaml", policy);
        let said = ziggurat.run(&["build"]).stderr;
        assert!(said.contains("line 2: a no-break space"), "{said}");
    }
}
