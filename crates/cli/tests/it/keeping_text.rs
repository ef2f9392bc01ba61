//! No printed line loses text that the reviewer was not shown, or undoes a decision unasked.

use ziggurat_testkit::{Output, Page, revoke, seconds_ago};

use crate::{beside, each, setup, signing::Desk};

const FROM_FOLDER: [&str; 5] = ["request", "--reviewer", "chair", "--from", "../drafts"];

/// Writes a draft beside the vault, and returns it.
fn draft(desk: &Desk, name: &str, body: &str) -> Page {
    let page = Page::new(name, body, &[&desk.vault.record(name, "Evidence.\n")]);
    desk.vault.write(&format!("../drafts/{name}.md"), page.text());
    page
}

fn run_line(desk: &Desk, line: &str) -> Output {
    Output::of(desk.ziggurat.other("sh").args(["-c", line]))
}

#[test]
fn a_draft_that_would_replace_unsigned_text_must_be_named_and_shows_that_text() {
    let desk = Desk::new();
    let page = draft(&desk, "watering", "Water at noon.\n");
    draft(&desk, "other", "Weed weekly.\n");
    let by_hand = page.with_body("My own words.\n").text();
    let broken = by_hand.replacen("title:", "title: Water: the rules\nx:", 1);
    let conflicted = format!("<<<<<<< HEAD\n{by_hand}=======\n>>>>>>> theirs\n");

    for in_the_way in [&*by_hand, &broken, &conflicted, "My own words.\n"] {
        desk.vault.write(&page.path, in_the_way);
        let result = desk.ziggurat.json(&FROM_FOLDER);
        assert_eq!(each(&result["pages"], "/path"), ["knowledge/other.md"]);
        assert_eq!(each(&result["passed_over"], "/code"), ["request.must-be-named"]);

        let named = ["request", "--reviewer", "chair", "--from", "../drafts/watering.md"];
        let shown = desk.ziggurat.run(&named).ok().stderr;
        assert!(shown.contains("(changed)") && shown.contains("│-My own words."), "{shown}");
    }
    desk.vault.write(&page.path, b"\xFF\xFF no text");
    let named = ["request", "--reviewer", "chair", "--from", "../drafts/watering.md"];
    assert_eq!(desk.ziggurat.error_code(&named), "page.not-text");
}

#[test]
fn keys_that_no_signature_covers_are_shown_before_a_draft_drops_them() {
    let desk = Desk::new();
    let page = draft(&desk, "watering", "Water at noon.\n");
    desk.sign(&["--from", "../drafts"]);
    desk.vault.put(&page.with("tags", vec!["my-own-tag"]));
    draft(&desk, "watering", "Water at sunrise.\n");
    assert!(desk.ziggurat.run(&FROM_FOLDER).ok().stderr.contains("my-own-tag"));
}

#[test]
fn the_line_moves_nothing_if_a_file_changes_after_it_was_printed() {
    type Change = fn(&Desk);
    let changes: [(bool, Change); 4] = [
        (false, |desk| desk.vault.write("knowledge/bed-0.md", "Written since.\n")),
        (true, |desk| desk.vault.tamper("knowledge/bed-0.md", "Old", "Edited")),
        (true, |desk| desk.vault.tamper("../drafts/bed-0.md", "New", "Swapped")),
        (false, |desk| {
            std::fs::rename(desk.vault.root.join("knowledge"), desk.vault.outside("other"))
                .unwrap();
            std::os::unix::fs::symlink("../other", desk.vault.root.join("knowledge")).unwrap();
        }),
    ];
    for (count, (was_signed, change)) in [1, 5].into_iter().cycle().zip(changes) {
        let desk = Desk::new();
        if was_signed {
            draft(&desk, "bed-0", "Old.\n");
            desk.sign(&["--from", "../drafts"]);
        }
        (0..count).for_each(|number| _ = draft(&desk, &format!("bed-{number}"), "New.\n"));
        let line = desk.ziggurat.run(&FROM_FOLDER).ok().stdout;
        change(&desk);
        let files = || ["knowledge", "authorizations", "../drafts"].map(|it| desk.vault.files(it));
        let before = files();

        let ended = run_line(&desk, &line);
        assert!(ended.code == Some(1) && ended.stderr.contains("[request.changed]"), "{ended:?}");
        assert!(files() == before);
    }
}

#[test]
fn a_folder_of_old_drafts_brings_back_no_deleted_page_and_no_earlier_text() {
    let desk = Desk::new();
    let [deleted, edited] = ["deleted", "edited"].map(|name| draft(&desk, name, "The secret.\n"));
    desk.sign(&["--from", "../drafts"]);
    desk.vault.remove(&deleted.path);
    desk.vault.put(&edited.with_body("Redacted.\n"));
    desk.sign(&[&edited.path]);

    desk.vault.write("../drafts/deleted.md", deleted.text());
    desk.vault.write("../drafts/edited.md", edited.text());
    let refused = desk.ziggurat.run(&FROM_FOLDER);
    assert_eq!(refused.code, Some(1));
    for cause in ["a page of that name was deleted", "its page has a newer signed version"] {
        assert!(refused.stderr.contains(cause), "{refused:?}");
    }
}

#[test]
fn one_unusable_draft_is_named_by_its_own_path_and_the_others_go_on() {
    let desk = Desk::new();
    draft(&desk, "clean", "Water.\n");
    draft(&desk, "pasted", "Irri\u{AD}gation.\n");
    let named = ["--from", "../drafts/clean.md", "../drafts/pasted.md"];
    for arguments in [&FROM_FOLDER[3..], &named] {
        let result = desk.ziggurat.json(&[&FROM_FOLDER[..3], arguments].concat());
        assert_eq!(each(&result["pages"], "/path"), ["knowledge/clean.md"]);
        let message = each(&result["passed_over"], "/message")[0];
        assert!(message.starts_with(&beside(&desk.vault, "drafts/pasted.md")), "{message}");
        assert!(message.contains("U+00AD (a soft hyphen)"), "{message}");
    }
    desk.vault.write("../drafts/README.md", "Not a page.\n");
    assert_eq!(each(&desk.ziggurat.json(&FROM_FOLDER)["pages"], "/path"), ["knowledge/clean.md"]);
}

#[test]
fn no_advice_leads_to_signing_a_revoked_page() {
    let (vault, ziggurat) = setup();
    let page = vault.signed_page("wrong", "Water at noon.\n");
    vault.decide(&vault.chair, &seconds_ago(0), &[revoke(&page.path)]);
    for file in [page.clone(), page.with_body("Edited.\n"), page.with("pii", "unknown")] {
        vault.put(&file);
        ziggurat.json(&["build"]);
        let status = ziggurat.json(&["status"]);
        assert_eq!(each(&status["attention"], "/topic"), ["revoked"]);
        let explained = ziggurat.json(&["explain", &page.path]);
        assert!(explained["next"].is_null(), "{explained:#}");
    }
}

#[test]
fn a_line_for_a_key_file_never_asks_the_agent() {
    let desk = Desk::new();
    let page = desk.vault.page("watering", "Water.\n");
    let line = desk.ziggurat.run(&["request", "--reviewer", "chair", &page.path]).ok().stdout;
    // The agent keeps the key unlocked, as a desktop's does, and the file gets a passphrase.
    let unlock = "ssh-add ~/.ssh/review && ssh-keygen -q -p -P '' -N secret -f ~/.ssh/review";
    desk.vault.write("../line.sh", format!("{unlock} && echo unlocked && {line}"));
    let ask = "SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force ssh-agent sh ../line.sh";
    let ended = run_line(&desk, ask);
    assert!(ended.stdout.contains("unlocked") && ended.code != Some(0), "{ended:?}");
    assert!(desk.vault.files("authorizations").is_empty());
}

#[test]
fn a_key_that_cannot_be_found_is_reported_as_that() {
    let desk = Desk::new();
    let page = desk.vault.page("watering", "Water.\n");
    let request = |more: &[&str]| {
        desk.ziggurat.run(&[&["request", "--reviewer", "chair", &page.path], more].concat())
    };
    let in_home = request(&["--key-file=~/.ssh/review"]).ok().stdout;
    assert!(in_home.contains(&beside(&desk.vault, "home/.ssh/review")), "{in_home}");
    assert!(request(&["--key-file", "reveiw"]).stderr.contains("there is no key file at"));
    assert!(request(&["--key-file", "~/reveiw"]).stderr.contains("there is no file at"));

    desk.vault.remove("../home/.ssh/review");
    let asked = request(&[]).ok();
    assert!(asked.stderr.contains("asks your SSH agent"), "{asked:?}");
    desk.vault.write("../line.sh", asked.stdout);
    let said = run_line(&desk, "ssh-agent sh ../line.sh").stderr;
    assert!(said.contains("agent") && !said.contains("invalid format"), "{said}");
}
