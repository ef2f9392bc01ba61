//! No handle leads out of the vault, and no output goes into its own folders.
#![cfg(unix)]

use std::{fs, os::unix::fs::symlink};

use camino::Utf8PathBuf;
use proptest::prelude::*;
use ziggurat_canon::Limit;
use ziggurat_testkit::Vault;
use ziggurat_vault::{Cause, OutputError};

use crate::{root, seeded};

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_link_at_any_depth_is_never_followed_to_read_list_or_write(
        folders in prop::collection::vec("[a-c]{1,3}", 0..4),
        depth in any::<prop::sample::Index>(),
        is_absolute: bool,
    ) {
        let vault = Vault::new();
        let parts: Vec<&str> = ["inbox"].into_iter().chain(folders.iter().map(String::as_str)).chain(["note.md"]).collect();
        let (path, linked) = (parts.join("/"), depth.index(parts.len()));
        vault.write(&path, "Outside.");
        let (link, target) = (vault.root.join(parts[..=linked].join("/")), vault.outside("target"));
        let reader = || root(&vault).reader();
        prop_assert!(reader().read(&path.parse().unwrap(), Limit::PAGE).is_ok());

        fs::rename(&link, &target).unwrap();
        symlink(if is_absolute { target } else { ("../".repeat(linked + 1) + "target").into() }, &link).unwrap();
        prop_assert_eq!(vault.read(&path), "Outside.", "the system follows it");
        let before = vault.files("..");

        prop_assert_eq!(reader().read(&path.parse().unwrap(), Limit::PAGE).unwrap_err().cause, Cause::Link);
        let tree = reader().markdown_below("inbox");
        prop_assert!(tree.files.is_empty() && tree.refused.len() == 1, "{:?}", tree);
        let (inbox, file) = (root(&vault).inbox_writer(), path.parse().unwrap());
        prop_assert!(inbox.create(&file, b"Planted.").is_err() && inbox.clear(&file, b"Outside.").is_err());
        prop_assert_eq!(vault.files(".."), before);
    }

    #[test]
    fn no_spelling_of_a_vaults_own_folder_is_an_output_folder(
        folder in "(?i:knowledge|authorizations|config|bronze|inbox|\\.ziggurat)[. ]?",
        detour in prop::sample::select(&["vault", "link", "vault/missing/..", "link/../vault"][..]),
        below in "(/[a-z]{1,4}){0,2}",
    ) {
        let vault = Vault::new();
        symlink(&vault.root, vault.outside("link")).unwrap();
        let output = |name: &str| {
            let path = Utf8PathBuf::try_from(vault.outside(&format!("{detour}/{name}{below}"))).unwrap();
            root(&vault).output_folder(&path)
        };
        prop_assert!(matches!(output(&folder), Err(OutputError::Reserved(_))));
        prop_assert!(output("drafts").is_ok());
    }

    #[test]
    fn a_file_is_read_up_to_its_limit_and_no_further(length in 0_usize..8, limit in 0_u64..8) {
        let vault = Vault::new();
        vault.write("a.md", "x".repeat(length));
        let read = root(&vault).reader().read(&"a.md".parse().unwrap(), Limit::new(limit, "a test"));
        prop_assert_eq!(read.map(|it| it.bytes.len()).ok(), (length as u64 <= limit).then_some(length));
    }
}
