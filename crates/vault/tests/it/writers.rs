//! Writers add files, and never change or lose one.

use std::collections::BTreeMap;

use proptest::prelude::*;
use ziggurat_testkit::Vault;
use ziggurat_vault::{Cause, FileError};

use crate::{root, seeded};

#[test]
fn staged_indexes_take_their_places_together_or_not_at_all() {
    let vault = Vault::new();
    let writer = root(&vault).index_writer();
    let replace = |bytes: &[u8], second: &str| {
        writer.replace_staged(|stage| {
            Ok::<_, FileError>(vec![stage.write("gold", bytes)?, stage.write(second, bytes)?])
        })
    };
    replace(b"old", "review").unwrap();
    let before = vault.files(".ziggurat");
    assert_eq!(before[".ziggurat/review-index.json"], b"old");
    assert_eq!(replace(b"new", "../review").unwrap_err().cause, Cause::BadName);
    assert_eq!(vault.files(".ziggurat"), before);
}

#[test]
fn a_file_has_bytes_only_if_it_has_all_of_them_and_no_more() {
    let (vault, bytes) = (Vault::new(), vec![b'a'; 200_000]);
    let has = |bytes: &[u8]| root(&vault).reader().has_bytes(&"a".parse().unwrap(), bytes);
    assert!(!has(b""));
    vault.write("a", &bytes);
    assert!(has(&bytes) && !has(&bytes[1..]) && !has(&[&bytes[..], b"a"].concat()));
    assert!(!has(&[&bytes[1..], b"b"].concat()));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_first_record_of_a_name_stays(writes in prop::collection::vec(("[a-c]", any::<Vec<u8>>()), 1..8)) {
        let vault = Vault::new();
        let (writer, mut expected) = (root(&vault).bronze_writer().batch().unwrap(), BTreeMap::new());
        for (name, bytes) in writes {
            let path = format!("bronze/article/{name}.md");
            let record = path.parse().unwrap();
            let refusal = writer.name(&writer.write(&record, &bytes).unwrap(), &record).err().map(|error| error.cause);
            prop_assert_eq!(refusal, expected.contains_key(&path).then_some(Cause::Exists));
            expected.entry(path).or_insert(bytes);
        }
        prop_assert_eq!(vault.files("bronze"), expected);
    }

    #[test]
    fn an_inbox_file_is_removed_only_while_it_holds_what_was_captured(now in "[ab]{0,2}", captured in "[ab]{0,2}") {
        let vault = Vault::new();
        vault.write("inbox/a.md", &now);
        root(&vault).inbox_writer().clear(&"inbox/a.md".parse().unwrap(), captured.as_bytes()).unwrap();
        prop_assert_eq!(vault.exists("inbox/a.md"), now != captured);
    }

    #[test]
    fn init_makes_exactly_the_missing_files(is_kept in any::<[bool; 7]>()) {
        let vault = Vault::new();
        let root = root(&vault);
        root.init().unwrap();
        let (mut kept, mut removed) = (BTreeMap::new(), Vec::new());
        for (path, is_kept) in vault.files("").into_keys().zip(is_kept) {
            if is_kept {
                vault.write(&path, "A person's own.");
                kept.insert(path, b"A person's own.".to_vec());
            } else {
                vault.remove(&path);
                removed.push(path);
            }
        }
        prop_assert_eq!(root.init().unwrap(), removed);
        let after = vault.files("");
        prop_assert!(kept.iter().all(|(path, bytes)| after[path] == *bytes));
    }
}

#[test]
fn a_save_that_races_the_clearing_of_its_file_is_never_lost() {
    let vault = ziggurat_testkit::Vault::new();
    let (inbox, path) = (crate::root(&vault).inbox_writer(), "inbox/note.md".parse().unwrap());
    let start = std::sync::Barrier::new(2);
    for delay in 0..2000 {
        vault.write("inbox/note.md", "Captured.");
        vault.write("../saving", "Saved since.");
        std::thread::scope(|scope| {
            scope.spawn(|| {
                start.wait();
                (0..delay * 4).for_each(|step| _ = std::hint::black_box(step));
                std::fs::rename(vault.outside("saving"), vault.root.join("inbox/note.md")).unwrap();
            });
            start.wait();
            inbox.clear(&path, b"Captured.").unwrap();
        });
        let files = Vec::from_iter(vault.files("inbox"));
        assert_eq!(files, [("inbox/note.md".into(), b"Saved since.".to_vec())]);
    }
}
