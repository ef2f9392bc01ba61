//! A watch always agrees with the folder, however its files were changed.
#![cfg(unix)]
#![allow(clippy::disallowed_methods, reason = "the test changes the vault behind its handle")]

use proptest::prelude::*;
use ziggurat_canon::Limit;
use ziggurat_testkit::{Vault, seeded, settle};
use ziggurat_vault::{Cause, Root};

use super::*;

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_watch_sees_every_file_that_is_added_removed_or_renamed_into_place(
        steps in prop::collection::vec(("[a-c]", prop::option::of(0_u8..9), any::<bool>()), 1..8),
    ) {
        let vault = Vault::new();
        let (mut watch, mut expected) = (FolderWatch::<Vec<u8>, ()>::new("watched", VaultReader::stamp), BTreeMap::new());
        for (name, content, waits) in steps {
            let path = format!("watched/{name}.json");
            match content {
                Some(byte) => {
                    vault.write("watched/.new", [byte]);
                    std::fs::rename(vault.root.join("watched/.new"), vault.root.join(&path)).unwrap();
                    expected.insert(path, vec![byte]);
                }
                None => _ = expected.remove(&path).map(|_| vault.remove(&path)),
            }
            waits.then(settle);
            let reader = Root::open(vault.root.as_path().try_into().unwrap()).unwrap().reader();
            let load = |path: &str, _| Ok(Ok(reader.read(&path.parse().unwrap(), Limit::PAGE)?.bytes));
            watch.refresh(&reader, Depth::Folder, load).unwrap();
            let seen: BTreeMap<_, _> = watch.files().map(|(path, it)| (path.to_owned(), it.clone().unwrap())).collect();
            prop_assert_eq!(&seen, &expected);
        }
    }
}

#[test]
fn it_says_whether_anything_changed_and_keeps_what_it_knew_if_a_file_cannot_be_read() {
    let vault = Vault::new();
    let mut watch = FolderWatch::<(), ()>::new("watched", VaultReader::stamp);
    let mut refresh = |failure: Option<Cause>| {
        settle();
        let reader = Root::open(vault.root.as_path().try_into().unwrap()).unwrap().reader();
        let load =
            |path: &str, _| failure.clone().map_or(Ok(Ok(())), |it| Err(FileError::new(path, it)));
        (watch.refresh(&reader, Depth::Files, load).ok(), watch.files().count())
    };
    ["a.json", "b.txt", ".c.json"].iter().for_each(|it| vault.write(&format!("watched/{it}"), ""));
    assert_eq!([None, None].map(&mut refresh), [(Some(true), 1), (Some(false), 1)]);
    vault.write("watched/a.json", "changed");
    assert_eq!(
        [Some(Cause::Link), Some(Cause::Missing)].map(refresh),
        [(None, 1), (Some(true), 0)]
    );
}
