//! A printed line that is stopped leaves whole files, and can be run again.

use std::{
    fs::File,
    time::{Duration, SystemTime},
};

use ziggurat_testkit::Page;

use crate::signing::Desk;

pub(crate) const REQUEST: [&str; 5] = ["request", "--reviewer", "chair", "--from", "../drafts"];

/// Writes drafts of so many pages, each longer than a block of a disk.
pub(crate) fn draft(desk: &Desk, pages: usize, word: &str) {
    for name in (0..pages).map(|number| format!("bed-{number}")) {
        let source = desk.vault.record(&name, "Evidence.\n");
        let page = Page::new(&name, &format!("{word} and so on.\n").repeat(400), &[&source]);
        desk.vault.write(&format!("../drafts/{name}.md"), page.text());
    }
}

pub(crate) fn hidden_folders(desk: &Desk) -> usize {
    let top = std::fs::read_dir(&desk.vault.root).unwrap().flatten();
    top.filter(|it| it.file_name().to_string_lossy().starts_with(".signing-")).count()
}

/// Runs the start of a line, and then all of it, once for each place where it can stop.
fn stop_everywhere(prepare: impl Fn(&Desk) -> String, check: impl Fn(&Desk)) {
    let desk = Desk::new();
    let line = prepare(&desk);
    let (all, saved) = (Vec::from_iter(line.trim_end().split(" && ")), desk.vault.files(".."));
    for steps in 1..all.len() {
        desk.shell(&all[..steps].join(" && "));
        desk.shell(&line);
        check(&desk);
        assert_eq!((hidden_folders(&desk), desk.vault.files("../state/requests").len()), (0, 0));
        let added = desk.vault.files("..").into_keys().filter(|file| !saved.contains_key(file));
        added.for_each(|file| desk.vault.remove(&file));
        saved.iter().for_each(|(file, bytes)| desk.vault.write(file, bytes));
    }
}

#[test]
fn a_line_that_moves_pages_can_be_run_again_after_any_step() {
    for pages in [1, 3] {
        let prepare = |desk: &Desk| {
            draft(desk, 1, "Old");
            desk.sign(&REQUEST[3..]);
            draft(desk, pages, "New");
            desk.ziggurat.run(&REQUEST).ok().stdout
        };
        stop_everywhere(prepare, |desk| {
            assert_eq!(
                (desk.ziggurat.query("new").len(), desk.vault.files("../drafts").len()),
                (pages, 0)
            );
        });
    }
}

#[test]
fn what_an_abandoned_line_left_is_removed_in_time_and_its_drafts_are_not() {
    let desk = Desk::new();
    draft(&desk, 1, "New");
    let line = desk.ziggurat.run(&REQUEST).ok().stdout;
    desk.shell(line.split(" && mv ").next().unwrap());
    let requests = || std::fs::read_dir(desk.vault.outside("state/requests")).unwrap().flatten();
    desk.ziggurat.json(&["build"]);
    assert_eq!((requests().count(), hidden_folders(&desk)), (1, 1));

    let long_ago = SystemTime::now() - Duration::from_secs(8 * 24 * 60 * 60);
    for left in requests().chain(std::fs::read_dir(&desk.vault.root).unwrap().flatten()) {
        File::open(left.path()).unwrap().set_modified(long_ago).unwrap();
    }
    desk.ziggurat.json(&["build"]);
    assert_eq!(requests().count(), 0);
    desk.sign(&REQUEST[3..]);
    assert_eq!((desk.ziggurat.query("new").len(), hidden_folders(&desk)), (1, 0));
}
