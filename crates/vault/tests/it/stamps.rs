//! A stamp tells whether a file may have changed.
#![cfg(unix)]

use ziggurat_testkit::{Vault, settle};
use ziggurat_vault::Stamp;

use crate::root;

#[test]
fn a_stamp_changes_even_if_the_size_and_the_modification_time_are_kept() {
    let vault = Vault::new();
    let stamp = || root(&vault).reader().stamp("a.md");
    vault.write("a.md", "Water.");
    settle();
    let before = stamp();
    assert!(Stamp::holds(before, stamp()));
    vault.tamper("a.md", "Water", "Plant");
    assert!(!Stamp::holds(before, stamp()));
    settle();
    assert!(!Stamp::holds(before, stamp()));
}
