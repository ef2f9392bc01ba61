//! The file cache can save time. It cannot change an answer.
#![cfg(unix)]

use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Limit, Sha256};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{Vault, seeded, settle};
use ziggurat_vault::Root;

use super::Kind;
use crate::Loader;

pub(super) fn site(vault: &Vault) -> Site {
    let outside = |name| camino::Utf8PathBuf::try_from(vault.outside(name)).unwrap();
    let root = Root::open(vault.root.as_path().try_into().unwrap()).unwrap();
    Site::new(root.reader(), Home::new(&outside("state"), &outside("cache")))
}

fn loader(vault: &Vault) -> Loader {
    Loader::cached(&site(vault))
}

#[derive(Serialize, Deserialize)]
struct Text(Vec<u8>);

/// The file's bytes by way of the cache, and whether it had to be read.
fn cached(loader: &Loader) -> (Vec<u8>, bool) {
    cached_at(loader, "a.md")
}

fn cached_at(loader: &Loader, path: &str) -> (Vec<u8>, bool) {
    let mut was_read = false;
    let derive = |bytes: &[u8]| {
        was_read = true;
        Ok::<_, ()>(Text(bytes.into()))
    };
    let text = loader.load(Kind::Page, &path.parse().unwrap(), Limit::PAGE, derive);
    (text.unwrap().unwrap().0, was_read)
}

fn with_saved_cache() -> Vault {
    let vault = Vault::new();
    vault.write("a.md", "Water.");
    settle();
    let first = loader(&vault);
    cached(&first);
    first.save_cache();
    vault
}

#[test]
fn a_saved_fact_is_reused_until_its_file_changes() {
    let vault = with_saved_cache();
    assert_eq!(cached(&loader(&vault)), (b"Water.".into(), false));
    vault.tamper("a.md", "Water", "Plant");
    settle();
    assert_eq!(cached(&loader(&vault)), (b"Plant.".into(), true));
}

/// Asks for every file as a build does, and saves the cache. Returns how many had to be read.
fn build(vault: &Vault, texts: &[String]) -> usize {
    let loader = Loader::cached_in_memory(&site(vault));
    let was_read = |(number, text): &(usize, &String)| {
        let (found, was_read) = cached_at(&loader, &format!("{number}.md"));
        assert_eq!(found, text.as_bytes());
        was_read
    };
    let read = texts.iter().enumerate().filter(was_read).count();
    loader.save_cache();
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
fn facts_that_nothing_asks_for_are_dropped_and_an_unchanged_cache_is_not_written() {
    let (vault, mut texts) = (Vault::new(), vec![String::new(); 160]);
    let table = |name| site(&vault).seal(name).and(site(&vault).open_cache_file(name, name));
    let written = |name| table(name).map(|it| it.metadata().unwrap().modified().unwrap());
    edit(&vault, &mut texts, 0..160);
    build(&vault, &texts);
    let large = written("files");
    // One fact in sixteen may change before the tables are merged.
    edit(&vault, &mut texts, 0..10);
    build(&vault, &texts);
    let recent = written("recent-files");
    settle();
    build(&vault, &texts);
    assert!(recent.is_some() && (written("files"), written("recent-files")) == (large, recent));
    edit(&vault, &mut texts, 10..11);
    build(&vault, &texts);
    assert!(written("files") != large && written("recent-files").is_none());

    edit(&vault, &mut texts, 159..160);
    build(&vault, &texts);
    assert_eq!([build(&vault, &texts[..159]), build(&vault, &texts)], [0, 1]);
    assert_eq!([build(&vault, &texts[..100]), build(&vault, &texts)], [0, 60]);
}

#[test]
fn a_check_runs_again_unless_it_passed_for_the_same_kind_and_inputs() {
    let vault = Vault::new();
    let (cached, plain) = (loader(&vault), Loader::plain(&site(&vault)));
    let check = |loader: &Loader, kind, inputs, result| {
        loader.check_once(kind, Sha256::of(inputs), || result)
    };
    for loader in [&cached, &plain] {
        assert_eq!(check(loader, Kind::TrueQuotes, "a", Err(1)), Err(1));
        assert_eq!(check(loader, Kind::TrueQuotes, "a", Ok(())), Ok(()));
        assert_eq!(check(loader, Kind::TrueQuotes, "b", Err(2)), Err(2));
        assert_eq!(check(loader, Kind::ValidSignature, "a", Err(3)), Err(3));
    }
    assert_eq!(check(&cached, Kind::TrueQuotes, "a", Err(4)), Ok(()));
    assert_eq!(check(&plain, Kind::TrueQuotes, "a", Err(4)), Err(4));
}

#[test]
fn a_record_that_was_read_for_its_quotes_is_not_read_again() {
    let vault = Vault::new();
    let (path, loader) = (vault.record("rota", "Sunrise.\n"), loader(&vault));
    settle();
    assert_eq!(loader.read_record(&path.parse().unwrap()).unwrap().1, "Sunrise.\n");
    let stamp = || loader.vault().stamp(&path);
    assert!(loader.known::<ziggurat_bronze::RecordFacts>(Kind::Record, &path, stamp).is_some());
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
        prop_assert_eq!(cached(&loader(&vault)).0, b"Water.");
    }
}

#[test]
fn a_file_of_which_nothing_could_be_learned_is_not_called_malformed() {
    let vault = Vault::new();
    let (loader, policy) = (loader(&vault), site(&vault).vault().policy(&[]).unwrap());
    for name in ["gone.json".to_owned(), "too-long".repeat(40)] {
        assert!(crate::receipts::file::read(&loader, &name, &policy).is_err());
        assert!(crate::proposals::summarize(&loader, &name, None).is_err());
    }
    assert!(matches!(crate::receipts::file::read(&loader, "config", &policy), Ok(Err(_))));
    assert!(matches!(crate::proposals::summarize(&loader, "config", None), Ok(Err(_))));
}
