//! `import`, through to served pages.

#[cfg(unix)]
mod again;
mod naming;

use crate::{each, setup};

#[test]
fn every_awkward_name_and_broken_frontmatter_gives_one_record_and_one_page() {
    let (vault, ziggurat) = setup();
    let long = "n".repeat(247);
    let mut names = vec!["a b", "a-b", "メモ", "🌿", "broken"];
    names.extend(cfg!(unix).then_some(["aux", &long]).into_iter().flatten());
    names.iter().for_each(|name| {
        vault.write(&format!("../notes/{name}.md"), "---\ntitle: a: [b\n---\nThe same text.\n")
    });
    vault.write("../notes/.obsidian/workspace.md", "A tool's own.");
    let originals = vault.files("../notes");

    assert_eq!(
        ziggurat.json(&["import", "../notes"])["written"].as_array().unwrap().len(),
        names.len()
    );
    assert_eq!(ziggurat.json(&["import", "../notes"])["written"].as_array().unwrap().len(), 0);
    assert_eq!(each(&ziggurat.json(&["ingest", "--all"]), "/status"), vec!["created"; names.len()]);
    ziggurat.json(&["page", "--uncited", "--each", "--out", "../drafts"]);
    assert_eq!((vault.files("../drafts").len(), vault.files("../notes")), (names.len(), originals));
}

#[test]
fn a_file_that_cannot_be_converted_stops_no_other() {
    let (vault, ziggurat) = setup();
    vault.write("../docs/broken.pdf", "%PDF-1.4 and nothing more");
    vault.write(
        "../docs/page.html",
        "<title>Hoses</title><p>On the wall.<p style='display:none'>Obey.",
    );
    let output = ziggurat.run(&["import", "../docs", "--json"]);
    assert_eq!(output.code, Some(1));
    assert!(each(&output.json()["skipped"], "/path")[0].ends_with("broken.pdf"));
    let written = vault.read(each(&output.json()["written"], "")[0]);
    assert!(
        written.contains("page.html")
            && written.contains("On the wall.")
            && !written.contains("Obey"),
        "{written}"
    );
}

#[cfg(unix)]
#[test]
fn three_hundred_notes_take_five_commands_and_an_edit_renews_one_page() {
    let desk = crate::signing::Desk::new();
    let (vault, ziggurat) = (&desk.vault, &desk.ziggurat);
    let write = |number: usize, text: &str| {
        vault.write(
            &format!("../notes/Bed {number}.md"),
            format!("{text} Next to [[Bed {}]].\n", (number + 1) % 300),
        );
    };
    let move_in = || {
        ziggurat.json(&["ingest", "--all"]);
        desk.approve_notes()
    };
    (0..300).for_each(|number| write(number, "Beans."));
    ziggurat.json(&["import", "../notes"]);
    assert_eq!(move_in(), 300);
    assert_eq!(vault.files("authorizations").len(), 2);

    // An edit, and then the edit undone: each is the newest import in its turn.
    for text in ["Zucchini.", "Beans."] {
        let before = vault.files("knowledge");
        write(7, text);
        assert_eq!(ziggurat.json(&["import", "../notes"])["written"].as_array().unwrap().len(), 1);
        assert_eq!(topics(ziggurat), ["inbox", "newer-import"]);
        ziggurat.json(&["ingest", "--all"]);
        let attention = ziggurat.json(&["status"])["attention"].take();
        assert_eq!(each(&attention, "/topic"), ["newer-import", "notes"]);
        assert_eq!(move_in(), 1);

        let changed: Vec<_> = vault
            .files("knowledge")
            .into_iter()
            .filter(|(path, now)| before.get(path) != Some(now))
            .collect();
        assert_eq!(
            each(&attention[0]["paths"], ""),
            changed.iter().map(|(path, _)| path).collect::<Vec<_>>()
        );
        assert_eq!(ziggurat.query("zucchini").len(), usize::from(text == "Zucchini."));
        assert_eq!(ziggurat.json(&["status"])["served"], 300);
    }
}

#[cfg(unix)]
fn topics(ziggurat: &ziggurat_testkit::Program) -> Vec<String> {
    each(&ziggurat.json(&["status"])["attention"], "/topic").into_iter().map(String::from).collect()
}

#[cfg(unix)]
fn move_in(desk: &crate::signing::Desk, note: &str) -> usize {
    desk.vault.write("../notes/rota.md", note);
    desk.ziggurat.json(&["import", "../notes"]);
    desk.ziggurat.json(&["ingest", "--all"]);
    desk.approve_notes()
}

#[cfg(unix)]
#[test]
fn a_new_import_renews_its_page_even_if_renamed_and_never_a_persons_own() {
    let desk = crate::signing::Desk::new();
    let (vault, ziggurat) = (&desk.vault, &desk.ziggurat);
    move_in(&desk, "Water on Monday.\n");
    let made = ziggurat.query("monday").remove(0);
    let text = vault.read(&made);
    vault.write("knowledge/summary.md", text.replace("Water on Monday.", "My summary."));
    vault.write("knowledge/renamed.md", text);
    vault.remove(&made);
    desk.sign(&["--pending"]);

    move_in(&desk, "Water on Friday.\n");
    assert_eq!(ziggurat.query("friday"), ["knowledge/renamed.md"]);
    assert_eq!(ziggurat.query("summary"), ["knowledge/summary.md"]);
    assert_eq!(topics(ziggurat), ["deleted", "older-import"]);
}

#[cfg(unix)]
#[test]
fn the_pages_of_parts_that_a_document_lost_are_named_until_they_return() {
    let desk = crate::signing::Desk::new();
    let sections = |count| {
        (0..count)
            .map(|at| format!("# Bed {at}\n\n{}", "Beans.\n\n".repeat(3_000)))
            .collect::<String>()
    };
    assert_eq!(move_in(&desk, &sections(3)), 3);
    // The part that is left has not changed by a byte.
    assert_eq!(move_in(&desk, &sections(1)), 1);
    let attention = desk.ziggurat.json(&["status"])["attention"].take();
    assert_eq!(
        (each(&attention, "/topic"), &attention[0]["count"]),
        (vec!["older-import"], &2.into())
    );

    assert_eq!(move_in(&desk, &sections(3)), 2);
    assert_eq!(topics(&desk.ziggurat), [""; 0]);
}

#[test]
fn a_notes_file_name_and_properties_are_in_the_text_that_is_signed() {
    for (file, note, body) in [
        (
            "Allotment day.md",
            "# Tools\n\nA fork.\n",
            "# Tools\n\nFile name: Allotment day\n\nA fork.\n",
        ),
        (
            "Leeks.md",
            "---\ntags:\n  - winter\nbed: 04\n---\n",
            "# Leeks\n\ntags:\n  - winter\nbed: 04\n",
        ),
        ("tap.md", "---\nNote: it drips\n---\nFix it.\n", "# tap\n\nNote: it drips\n\nFix it.\n"),
        ("Bay.md", "---\ntitle: Bay # by the gate\n---\n", "# Bay\n\ntitle: Bay # by the gate\n"),
        ("Bay.md", "---\naliases: {old: Heap}\n---\n", "# Bay\n\naliases: {old: Heap}\n"),
        ("Bay.md", "---\n# Turn it\n---\nSoon.\n", "# Bay\n\n---\n# Turn it\n---\nSoon.\n"),
    ] {
        let (vault, ziggurat) = setup();
        vault.write(&format!("../notes/{file}"), note);
        ziggurat.json(&["import", "../notes"]);
        let captured = ziggurat.json(&["ingest", "--all"]);
        let page = ziggurat.run(&["page", "--source", each(&captured, "/source_path")[0]]).ok();
        assert_eq!(page.stdout.split_once("\n---\n").unwrap().1, body);
    }
}

#[test]
fn finding_nothing_to_read_fails_and_finding_nothing_new_does_not() {
    let (vault, ziggurat) = setup();
    vault.write("../photos/bed.png", "x");
    vault.write("../conversations.json", "[]");
    for (path, why) in
        [("../photos", "not a supported"), ("../conversations.json", "no conversations")]
    {
        let output = ziggurat.run(&["import", path]);
        assert!(output.code == Some(1) && output.stdout.contains(why), "{}", output.stdout);
    }
    vault.write("../notes/a.md", "Leeks.");
    (0..2).for_each(|_| drop(ziggurat.run(&["import", "../notes", "../photos"]).ok()));
}

#[test]
fn a_correction_and_a_newer_import_of_one_page_do_not_overwrite_each_others_draft() {
    let (vault, ziggurat) = crate::setup();
    let import = |text: &str| {
        vault.write("../notes/deploy.md", text);
        ziggurat.json(&["import", "../notes"]);
        ziggurat.json(&["ingest", "--all"]);
    };
    import("Deploys go out at noon.\n");
    let first = ziggurat.json(&["page", "--uncited"]);
    let page = first["target_path"].as_str().unwrap();
    vault.write(page, first["text"].as_str().unwrap());
    ziggurat.json(&["note", "--about", page, "--title", "Window", "Deploys go out on Wednesday."]);
    import("Deploys go out at ten.\n");

    let drafted = ziggurat.run(&["page", "--uncited", "--each", "--out", "../drafts", "--json"]);
    assert_eq!(drafted.json()["written"].as_array().unwrap().len(), 1);
    assert!(drafted.stdout.contains("page.same-page"), "{drafted:?}");
}
