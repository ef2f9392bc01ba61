//! A sealed table gives what was saved or says that it is damaged, and reads no more than it must.
#![cfg(unix)]

use proptest::prelude::*;
use ziggurat_testkit::{Vault, seeded};

use super::*;
use crate::cache::{Kind, tests::site};

fn key(number: usize) -> Key {
    Kind::Page.key(number.to_string())
}

fn saved(vault: &Vault, count: usize) -> SealedTable {
    let all = Vec::from_iter((0..count).map(|it| (key(it), postcard::to_stdvec(&it).unwrap())));
    let entries = all.iter().map(|(key, value)| (key, &value[..])).collect();
    SealedTable::save(&site(vault), "table", entries).unwrap();
    SealedTable::open(&site(vault), "table").unwrap()
}

fn kept_blocks(table: &SealedTable) -> usize {
    table.blocks.iter().filter(|it| it.bytes.get().is_some_and(Option::is_some)).count()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn it_gives_what_was_saved_and_remembers_what_was_asked_for(count in 0..3_000_usize, step in 1..9_usize) {
        let table = saved(&Vault::new(), count);
        let asked = Vec::from_iter((0..count).step_by(step));
        for number in &asked {
            prop_assert_eq!(table.get(&key(*number)), Ok(Some(*number)));
        }
        prop_assert_eq!(table.get::<usize>(&key(count)), Ok(None));
        prop_assert_eq!(table.usage(), (count, asked.len()));
        let mut used = Vec::from_iter(table.used_entries().map(|(_, it)| postcard::from_bytes::<usize>(it).unwrap()));
        used.sort_unstable();
        prop_assert_eq!(used, asked);
        prop_assert_eq!(table.rows().len(), count / 8 + 1);
    }

    #[test]
    fn a_changed_byte_is_always_noticed(at in any::<prop::sample::Index>(), flip in 1_u8..) {
        let vault = Vault::new();
        saved(&vault, 40);
        let files = vault.files("../cache").into_iter();
        let (path, mut bytes) = files.max_by_key(|(_, bytes)| bytes.len()).unwrap();
        *at.get_mut(&mut bytes) ^= flip;
        vault.write(&path, bytes);
        let Some(table) = SealedTable::open(&site(&vault), "table") else { return Ok(()) };
        let found = Vec::from_iter((0..40).map(|it| table.get(&key(it))));
        prop_assert!(found.contains(&Err(Damaged)));
        prop_assert!(found.into_iter().zip(0_usize..).all(|(got, it)| got == Ok(Some(it)) || got == Err(Damaged)));
    }
}

#[test]
fn a_block_is_kept_once_it_was_asked_for_often_and_only_while_there_is_room() {
    let vault = Vault::new();
    let table = saved(&vault, 3_000);
    (0..READS_PER_BLOCK).for_each(|_| _ = table.get::<usize>(&key(0)));
    assert_eq!(kept_blocks(&table), 0);
    assert_eq!((table.get(&key(0)), kept_blocks(&table)), (Ok(Some(0)), 1));

    let full = SealedTable { max_kept_bytes: table.kept_bytes.load(Relaxed), ..table };
    let ask_all = |table: &SealedTable| (0..3_000).for_each(|it| _ = table.get::<usize>(&key(it)));
    ask_all(&full);
    assert!(matches!(full.bucket(bucket_of(&key(0), full.rows().len())), Some(Cow::Borrowed(_))));
    assert_eq!(kept_blocks(&full), 1);
    let unlimited = full.without_memory_limit();
    ask_all(&unlimited);
    assert_eq!((kept_blocks(&unlimited), unlimited.blocks.len()), (3, 3));
}

#[test]
fn a_whole_table_from_elsewhere_is_not_believed() {
    let (vault, forger) = (Vault::new(), Vault::new());
    let table =
        |vault: &Vault| vault.files("../cache").into_iter().max_by_key(|it| it.1.len()).unwrap();
    saved(&vault, 40);
    saved(&forger, 41);
    vault.write(&table(&vault).0, table(&forger).1);
    assert!(SealedTable::open(&site(&vault), "table").is_none());
}
