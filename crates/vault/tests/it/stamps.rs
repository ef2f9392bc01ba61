//! A watch always agrees with the folder, however its files were changed.

use std::collections::BTreeMap;

use proptest::prelude::*;
use ziggurat_canon::Limit;
use ziggurat_testkit::{Vault, settle};
use ziggurat_vault::{Depth, Stamp, Watch};

use crate::{root, seeded};

#[cfg(unix)]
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

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_watch_sees_every_file_that_is_added_removed_or_renamed_into_place(
        steps in prop::collection::vec(("[a-c]", prop::option::of(0_u8..9), any::<bool>()), 1..8),
    ) {
        let vault = Vault::new();
        let (mut watch, mut expected) = (Watch::<Vec<u8>, ()>::new("watched", None), BTreeMap::new());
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
            let reader = root(&vault).reader();
            let load = |path: &str| Ok(Ok(reader.read(&path.parse().unwrap(), Limit::PAGE)?.bytes));
            watch.refresh(&reader, Depth::Folder, load).unwrap();
            let seen: BTreeMap<_, _> = watch.files().map(|(path, it)| (path.to_owned(), it.clone().unwrap())).collect();
            prop_assert_eq!(&seen, &expected);
        }
    }
}
