//! The vault changes while a request or a command is under way.

use std::{
    fs,
    os::unix::fs::symlink,
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

use ziggurat_bronze::{Ingest, Labels};
use ziggurat_index::GoldReader;
use ziggurat_testkit::{Vault, draft, sha256};

use super::support::{build, now, open, served};

/// How often each of a race's two outcomes must have come about.
const ENOUGH: usize = 60;
const MOST_ATTEMPTS: usize = 100_000;

/// Repeats `attempt` while another thread repeats `meddle`, until it has often gone each way.
fn race(meddle: impl Fn(usize) + Sync, mut attempt: impl FnMut(usize) -> bool) {
    struct StopOnDrop<'a>(&'a AtomicBool);
    impl Drop for StopOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let (stop, mut outcomes) = (AtomicBool::new(false), [0, 0]);
    thread::scope(|scope| {
        let _stop = StopOnDrop(&stop);
        scope.spawn(|| (0..).take_while(|_| !stop.load(Relaxed)).for_each(&meddle));
        for number in 0.. {
            assert!(number < MOST_ATTEMPTS, "there was no race: {outcomes:?}");
            outcomes[usize::from(attempt(number))] += 1;
            if outcomes.iter().all(|count| *count >= ENOUGH) {
                break;
            }
        }
    });
}

/// Waits a little, and each round for another time, so that no step of an attempt is spared.
fn linger(round: usize) {
    thread::sleep(Duration::from_micros(round as u64 * 37 % 1500));
}

/// Puts a link in a folder's place for a moment, and says whether the folder came back.
fn swap_for_link(folder: &Path, aside: &Path, target: &Path, round: usize) -> bool {
    let moved = fs::rename(folder, aside).is_ok();
    if symlink(target, folder).is_ok() {
        linger(round);
        fs::remove_file(folder).unwrap();
    }
    let is_back = moved && fs::rename(aside, folder).is_ok();
    linger(round * 7);
    is_back
}

#[test]
fn a_page_that_flips_between_signed_and_hostile_text_is_served_signed_or_not_at_all() {
    let vault = Vault::new();
    let page = vault.signed_page("a", "Water the garden.\n");
    build(&vault, now());
    let reader = GoldReader::new(open(&vault).1);
    let citation = reader.search("garden", 1, now()).unwrap().hits[0].citation_id;
    let texts = [page.text(), page.with_body("Flood the garden.\n").text()];
    let flip = |round: usize| {
        // Two rounds in place, then two by renaming.
        let file = if round % 4 < 2 { &page.path } else { "knowledge/.next" };
        vault.write(file, &texts[round % 2]);
        fs::rename(vault.root.join(file), vault.root.join(&page.path)).unwrap();
        linger(round);
    };
    race(flip, |_| {
        for hit in reader.search("garden", 1, now()).unwrap().hits {
            assert_eq!(hit.excerpt.trim(), page.body.trim());
        }
        reader.read(citation, now()).inspect(|text| assert_eq!(text.body(), page.body)).is_ok()
    });
}

#[test]
fn a_folder_swapped_for_a_link_during_requests_serves_nothing_from_outside() {
    let vault = Vault::new();
    vault.signed_page("inside", "The garden.\n");
    let outside = vault.signed_page("outside", "The garden.\n");
    build(&vault, now());
    assert_eq!(served(&vault, now()).len(), 2);
    // Signed and indexed, this page would be served if the link were followed.
    let (folder, target) = (vault.root.join("knowledge"), vault.outside("elsewhere"));
    fs::create_dir(&target).unwrap();
    fs::rename(vault.root.join(&outside.path), target.join("outside.md")).unwrap();

    let reader = GoldReader::new(open(&vault).1);
    let swap = |round| assert!(swap_for_link(&folder, &vault.root.join("aside"), &target, round));
    race(swap, |_| {
        let hits = reader.search("garden", 2, now()).unwrap().hits;
        assert!(hits.iter().all(|hit| hit.path.as_str() != outside.path));
        hits.is_empty()
    });
}

#[test]
fn an_inbox_folder_swapped_for_a_link_captures_and_clears_nothing_outside() {
    let vault = Vault::new();
    let (folder, target) = (vault.root.join("inbox/notes"), vault.outside("elsewhere"));
    vault.write("inbox/notes/a.md", "Inside.\n");
    vault.write("../elsewhere/a.md", "Outside.\n");
    vault.write("../elsewhere/b.md", "Inside.\n");
    let swap = |round| assert!(swap_for_link(&folder, &vault.root.join("aside"), &target, round));
    race(swap, |_| {
        let (root, site) = open(&vault);
        root.inbox_writer().clear(&"inbox/notes/b.md".parse().unwrap(), b"Inside.\n").ok();
        let file = "inbox/notes/a.md".parse().unwrap();
        let captured =
            Ingest::new(&site, root.bronze_writer()).capture(&file, &Labels::default(), now());
        captured.inspect(|it| assert_eq!(it.sha256.to_string(), sha256("Inside.\n"))).is_ok()
    });
    assert_eq!(vault.files("../elsewhere").len(), 2);
}

#[test]
fn a_bronze_folder_swapped_for_a_link_takes_no_record_outside_and_loses_no_note() {
    let vault = Vault::new();
    let (folder, target) = (vault.root.join("bronze/article"), vault.outside("elsewhere"));
    fs::create_dir_all(&folder).unwrap();
    fs::create_dir(&target).unwrap();
    // An ingest may make the folder anew while it is away.
    let swap = |round| {
        swap_for_link(&folder, &vault.root.join(format!("bronze/aside-{round}")), &target, round);
    };
    let ((root, site), mut notes) = (open(&vault), Vec::new());
    let (mut ingest, inbox) = (Ingest::new(&site, root.bronze_writer()), root.inbox_writer());
    race(swap, |number| {
        let (file, note) = (format!("inbox/{number}.md"), format!("Note {number}.\n"));
        vault.write(&file, &note);
        notes.push(note);
        let captured = ingest.capture(&file.parse().unwrap(), &Labels::default(), now());
        captured.is_ok_and(|captured| captured.clear(&inbox).is_ok())
    });
    assert_eq!(fs::read_dir(&target).unwrap().count(), 0);
    let kept: Vec<_> = vault.files("").into_values().collect();
    assert!(notes.iter().all(|note| kept.iter().any(|file| file.ends_with(note.as_bytes()))));
}

#[test]
fn many_ingests_refines_and_builds_at_once_all_succeed_under_a_live_server() {
    let (vault, ziggurat) = crate::setup();
    let source = vault.signed_page("a", "The garden.\n").fields["sources"][0].clone();
    vault.write("draft.json", draft("create", "knowledge/b.md", "Text.").to_string());
    // Twenty bodies, each in two files.
    (0..40).for_each(|n| vault.write(&format!("inbox/{n}.md"), format!("Note {}.\n", n / 2)));
    ziggurat.json(&["build"]);
    let mut client = ziggurat.serve(&["mcp"]);
    let refine =
        ["refine", "-q", "a", "--draft", "draft.json", "--source", source.as_str().unwrap()];
    let commands = [&["ingest", "--all"][..], &refine, &["build", "--strict"]].repeat(5);
    thread::scope(|scope| {
        let runs: Vec<_> = commands.iter().map(|it| scope.spawn(|| ziggurat.json(it))).collect();
        while !runs.iter().all(|run| run.is_finished()) {
            assert_eq!(client.found("garden"), ["knowledge/a.md"]);
        }
    });
    let counts = ["inbox", "bronze", ".ziggurat/proposals"].map(|folder| vault.files(folder).len());
    assert_eq!(counts, [0, 21, 5]);
    ziggurat.json(&["build"]);
    assert_eq!(ziggurat.json(&["check"])["pass"], true);
}
