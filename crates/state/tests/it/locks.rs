//! A lock ends when its holder drops it.

use std::{process::Command, thread};

use ziggurat_state::TriageFolder;
use ziggurat_testkit::Vault;

use crate::site;

#[test]
fn a_triage_folder_can_be_reopened_while_another_thread_starts_programs() {
    let vault = Vault::new();
    let site = site(&vault);
    let programs = thread::spawn(|| {
        (0..100).all(|_| Command::new("git").arg("--version").output().unwrap().status.success())
    });
    while !programs.is_finished() {
        let folder = TriageFolder::open(&site, "chair").unwrap();
        assert!(folder.is_some(), "a dropped lock was still held");
        assert!(TriageFolder::open(&site, "chair").unwrap().is_none());
    }
    assert!(programs.join().unwrap());
}
