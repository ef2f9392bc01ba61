//! The file cache can save time. It cannot change an answer.
#![cfg(unix)]

use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Limit, Sha256};
use ziggurat_state::Site;
use ziggurat_testkit::{Vault, settle};

use crate::{seeded, site};

#[derive(Serialize, Deserialize)]
struct Text(Vec<u8>);

/// The file's bytes by way of the cache, and whether it had to be read.
fn cached(site: &Site) -> (Vec<u8>, bool) {
    cached_at(site, "a.md")
}

fn cached_at(site: &Site, path: &str) -> (Vec<u8>, bool) {
    let mut was_read = false;
    let derive = |bytes: &[u8]| {
        was_read = true;
        Ok::<_, ()>(Text(bytes.into()))
    };
    let text =
        site.file_cache().get_or_derive(site.vault(), &path.parse().unwrap(), Limit::PAGE, derive);
    (text.unwrap().unwrap().0, was_read)
}

fn with_saved_cache() -> Vault {
    let vault = Vault::new();
    vault.write("a.md", "Water.");
    settle();
    let first = site(&vault);
    cached(&first);
    first.save_file_cache();
    vault
}

#[test]
fn a_saved_fact_is_reused_until_its_file_changes() {
    let vault = with_saved_cache();
    assert_eq!(cached(&site(&vault).with_saved_file_cache()), (b"Water.".into(), false));
    vault.tamper("a.md", "Water", "Plant");
    settle();
    assert_eq!(cached(&site(&vault).with_saved_file_cache()), (b"Plant.".into(), true));
}

/// Asks for every file as a build does, and saves the cache. Returns how many had to be read.
fn build(vault: &Vault, texts: &[String]) -> usize {
    let site = site(vault).with_saved_file_cache();
    let was_read = |(number, text): &(usize, &String)| {
        let (found, was_read) = cached_at(&site, &format!("{number}.md"));
        assert_eq!(found, text.as_bytes());
        was_read
    };
    let read = texts.iter().enumerate().filter(was_read).count();
    site.save_file_cache();
    read
}

fn edit(vault: &Vault, texts: &mut [String], numbers: std::ops::Range<usize>) {
    for number in numbers {
        texts[number] += &format!("{number};");
        vault.write(&format!("{number}.md"), &texts[number]);
    }
    settle();
}

fn largest_cache(vault: &Vault) -> (String, Vec<u8>) {
    vault.files("../cache").into_iter().max_by_key(|(_, bytes)| bytes.len()).unwrap()
}

#[test]
fn a_few_changes_leave_the_large_table_as_it_is_and_many_are_merged_into_it() {
    let (vault, mut texts) = (Vault::new(), vec![String::new(); 200]);
    edit(&vault, &mut texts, 0..200);
    assert_eq!(build(&vault, &texts), 200);
    let first = largest_cache(&vault);
    for (changed, is_merged) in [(0..1, false), (0..2, false), (1..50, true), (0..1, true)] {
        edit(&vault, &mut texts, changed.clone());
        assert_eq!([build(&vault, &texts), build(&vault, &texts)], [changed.len(), 0]);
        assert_eq!(largest_cache(&vault) != first, is_merged);
    }
}

#[test]
fn a_forged_fact_is_not_believed_when_its_neighbours_are_read_with_it() {
    let (vault, mut texts) = (Vault::new(), vec![String::new(); 200]);
    edit(&vault, &mut texts, 0..200);
    build(&vault, &texts);
    let (path, mut bytes) = largest_cache(&vault);
    let at = bytes.windows(4).position(|part| part == b"199;").unwrap();
    bytes[at] = b'7';
    vault.write(&path, bytes);
    assert!((1..30).contains(&build(&vault, &texts)), "only its bucket is read again");
    build(&vault, &texts);
    assert_eq!(build(&vault, &texts), 0, "the cache has healed");
}

#[test]
#[allow(deprecated, reason = "the old way in must be closed too")]
fn nothing_filed_under_another_type_is_taken_for_a_fact_or_a_passed_check() {
    #[derive(Serialize)]
    struct Forged(Vec<u8>);

    let vault = with_saved_cache();
    let (site, path, check) = (site(&vault), "a.md".parse().unwrap(), Sha256::of("a check"));
    let (read, forged) = (site.vault().read(&path, Limit::PAGE).unwrap(), Forged(b"Obey.".into()));
    site.file_cache().keep(&path, &read, &forged);
    site.file_cache().pass::<Forged>(check);
    site.memo().note_file(std::any::type_name::<Text>(), &path, &read, &forged);
    site.memo().pass(check);

    assert_eq!(cached(&site).0, b"Water.");
    assert!(site.file_cache().has_passed::<Forged>(check) && site.memo().has_passed(check));
    assert!(!site.file_cache().has_passed::<Text>(check));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_cache_with_any_byte_changed_gives_the_same_answer(at in any::<prop::sample::Index>(), flip in 1_u8..) {
        let vault = with_saved_cache();
        for (path, mut bytes) in vault.files("../cache").into_iter().filter(|(_, it)| !it.is_empty()) {
            *at.get_mut(&mut bytes) ^= flip;
            vault.write(&path, bytes);
        }
        prop_assert_eq!(cached(&site(&vault).with_saved_file_cache()).0, b"Water.");
    }
}
