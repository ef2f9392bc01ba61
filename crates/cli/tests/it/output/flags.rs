//! The flags that name an output.

use std::{
    fs,
    os::unix::fs::{MetadataExt, symlink},
    path::Path,
};

use ziggurat_testkit::Output;

use crate::setup;

const KEY: &str = "-----BEGIN OPENSSH PRIVATE KEY-----\nmade up\n";

#[test]
fn no_output_flag_touches_a_file_that_ziggurat_did_not_write() {
    let (vault, ziggurat) = setup();
    vault.record("note", "A note.\n");
    let page = ["page", "--uncited", "--each", "--force", "--out", "../out"];
    let path = ziggurat.json(&page)["written"][0].as_str().unwrap().to_owned();
    let (key, absent) = (vault.outside("key"), vault.outside("absent"));
    fs::write(&key, KEY).unwrap();
    let makers: [&dyn Fn(&Path); 8] = [
        &|at| fs::write(at, KEY).unwrap(),
        &|at| fs::write(at, "<!DOCTYPE html><title>Ziggurat review, my talk</title>").unwrap(),
        &|at| fs::write(at, "---\ntitle: My thesis\n---\nText.\n").unwrap(),
        &|at| fs::write(at, b"\xff\x00binary").unwrap(),
        &|at| fs::hard_link(&key, at).unwrap(),
        &|at| symlink(&key, at).unwrap(),
        &|at| symlink(&absent, at).unwrap(),
        &|at| drop(Output::of(ziggurat.other("mkfifo").arg(at)).ok()),
    ];
    let identity = || fs::symlink_metadata(&path).map(|it| (it.ino(), it.len())).unwrap();
    for make in makers {
        fs::remove_file(&path).unwrap();
        make(path.as_ref());
        let before = identity();
        for command in [&["review", "--html", &path][..], &page, &["mcp", "--log", &path]] {
            assert_eq!(ziggurat.error_code(command), "output.foreign", "{command:?}");
            assert_eq!(identity(), before, "{command:?}");
        }
    }
    assert_eq!((fs::read_to_string(key).unwrap().as_str(), absent.exists()), (KEY, false));
}

#[test]
fn earlier_output_of_the_same_kind_and_an_empty_file_are_written_again() {
    let (vault, ziggurat) = setup();
    vault.signed_page("watering", "Water at sunrise.\n");
    ziggurat.json(&["build"]);
    let released = "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\">\
                    <title>Ziggurat review</title></head></html>";
    for earlier in ["", released] {
        vault.write("../report.html", earlier);
        (0..2).for_each(|_| drop(ziggurat.json(&["review", "--html", "../report.html"])));
        assert!(vault.read("../report.html").contains("<body"));
    }
    for lines in 1..=2 {
        let mut client = ziggurat.serve(&["mcp", "--log", "../served.jsonl"]);
        client.found("water");
        client.close();
        assert_eq!(vault.read("../served.jsonl").lines().count(), lines);
    }
    assert_eq!(ziggurat.error_code(&["review", "--html", "../served.jsonl"]), "output.foreign");
}

#[test]
fn a_dash_is_stdout_and_never_a_file() {
    let (vault, ziggurat) = setup();
    vault.record("note", "A note.\n");
    let report = ziggurat.run(&["review", "--html", "-"]).ok().stdout;
    assert!(report.starts_with("<!DOCTYPE html>") && report.contains("A note."));
    assert!(ziggurat.run(&["page", "--uncited", "--out", "-"]).ok().stdout.ends_with("A note.\n"));
    assert_eq!(ziggurat.run(&["mcp", "--log", "-"]).code, Some(2));
    assert!(!vault.exists("-"));
}

#[test]
fn the_help_lists_each_command_once_and_the_daily_ones_first() {
    let (_vault, ziggurat) = crate::setup();
    let (help, manual) =
        (ziggurat.run(&["--help"]).ok().stdout, ziggurat.run(&["man"]).ok().stdout);
    let rows = help.split("Options:").next().unwrap().lines().filter(|it| it.starts_with("  "));
    let mut listed =
        Vec::from_iter(rows.map(|it| it.split_whitespace().next().unwrap().to_uppercase()));
    assert_eq!(listed[..2], ["STATUS", "TRIAGE"]);
    let sections =
        manual.lines().filter_map(|it| it.strip_prefix(".SH \"ZIGGURAT ")?.strip_suffix('"'));
    let mut all = Vec::from_iter(sections.filter(|it| !it.contains(' ')));
    all.sort_unstable();
    listed.sort();
    assert_eq!(listed, all);
}
