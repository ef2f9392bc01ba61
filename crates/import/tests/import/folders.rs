use std::collections::HashSet;
use std::ops::ControlFlow;

use ziggurat_import::{Importer, SkipReason};

use crate::support::*;

#[test]
fn each_awkward_name_gives_one_document() {
    let long = format!("{}.md", "n".repeat(247));
    let mut names = vec!["a b.md", "a-b.md", "メモ.md", "🌿.md", "LOUD.MD", "C#/a b.Txt", &long];
    if cfg!(unix) {
        names.extend(["aux.md", "line\nbreak.md"]);
    }
    let files: Vec<_> = names.iter().map(|&name| (name, "Text.")).collect();
    let imported = import(folder(&files).path());
    let origins: HashSet<_> = imported.documents.iter().map(|document| &document.origin).collect();
    assert_eq!((origins.len(), imported.skips), (names.len(), vec![]));
}

#[test]
fn tool_folders_and_leftovers_are_passed_over_without_fault() {
    let clutter = [
        ".obsidian/plugins/readme.md",
        ".foam/templates/new.md",
        ".DS_Store",
        "._b.md",
        "logseq/logseq/bak/pages/a.md",
        "logseq/logseq/version-files/a.md",
        "node_modules/x/readme.md",
        "b.md~",
        "#b.md#",
        "b.md.swp",
        "photo.png",
        "backup.zip",
        "package.json",
        "c_files/frame.html",
    ];
    let mut files =
        vec![("logseq/pages/a.md", "a"), ("c.html", "c"), ("b.md", "b"), ("blank.md", " \n")];
    files.extend(clutter.map(|name| (name, "clutter")));
    let imported = import(folder(&files).path());
    assert_eq!(imported.titles(), ["b", "c", "a"]);
    assert_eq!((imported.skips.len(), imported.failures()), (clutter.len() + 1, vec![]));
}

#[test]
fn what_is_named_is_read_or_fails() {
    assert_eq!(import_file(".hidden.md", "Text.").texts(), ["Text."]);
    assert_eq!(import_file("README", "Text.").texts(), ["Text."]);
    assert_eq!(import_file("photo.png", "x").failures(), [SkipReason::Unsupported { named: true }]);
    assert_eq!(import(&fixture("missing")).failures(), [SkipReason::NotFound]);
}

#[test]
fn the_excluded_folder_is_not_walked() {
    let notes = folder(&[("a.md", "a"), ("vault/inbox/b.md", "b")]);
    let importer = Importer::in_process().excluding(notes.path().join("vault/../vault"));
    let imported = import_with(&importer, notes.path());
    assert_eq!((imported.texts(), imported.failures()), (vec!["a"], vec![]));
    let vault = import_with(&importer, &notes.path().join("vault"));
    assert_eq!(vault.failures(), [SkipReason::Excluded { named: true }]);
}

#[test]
fn the_sink_can_stop_the_import_at_any_item() {
    let all = import(&fixture(""));
    for last in 1..=all.documents.len() + all.skips.len() {
        let mut seen = 0;
        let flow = Importer::in_process().read(&fixture(""), &mut |_| {
            seen += 1;
            if seen < last { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        assert_eq!((flow, seen), (ControlFlow::Break(()), last));
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_when_named_and_pipes_never_opened() {
    use std::os::unix::fs::symlink;

    let root = folder(&[("notes/a.md", "a")]);
    let notes = root.path().join("notes");
    symlink(&notes, notes.join("loop")).unwrap();
    let pipe = notes.join("pipe.md");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());

    let imported = import(&notes);
    assert_eq!(imported.texts(), ["a"]);
    assert_eq!(imported.skips, [SkipReason::Link, SkipReason::NotAFile { named: false }]);
    assert_eq!(import(&notes.join("loop")), imported);
    assert_eq!(import(&pipe).failures(), [SkipReason::NotAFile { named: true }]);
}
