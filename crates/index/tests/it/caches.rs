//! The cache folder is not trusted: whatever is in it, what is served was signed.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ziggurat_index::{GoldReader, Listing, Profile};

use crate::support::*;

/// The cache file whose name ends so.
fn cached(garden: &Garden, machine: &str, ending: &str) -> PathBuf {
    let files = files_below(&garden.outside(machine).join("cache"));
    files.into_iter().find(|file| file.to_string_lossy().ends_with(ending)).unwrap()
}

fn rewrite(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

fn crc32(block: &[u8]) -> [u8; 4] {
    let shift = |crc: u32, _| (crc >> 1) ^ (0xEDB8_8320 * (crc & 1));
    (!block.iter().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), shift))).to_le_bytes()
}

/// Changes the payload of a search cache, and makes its checksums fit.
fn forge(bytes: &mut Vec<u8>, change: impl FnOnce(&mut [u8])) {
    bytes.truncate(24 + u64::from_le_bytes(bytes[16..24].try_into().unwrap()) as usize);
    change(&mut bytes[24..]);
    bytes.extend(bytes[24..].chunks(2048).flat_map(crc32).collect::<Vec<_>>());
}

#[test]
fn a_damaged_cache_costs_no_answer_even_under_a_running_reader() {
    let garden = Garden::new();
    let [page, _] = ["beans", "leeks"].map(|name| garden.signed(name));
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(24).step_by(7).for_each(|byte| *byte ^= 0x55),
    ];
    for damage in damages {
        let running = garden.serve(Age::Settled);
        for ending in [".words", "files", "words.bookmark", "table.index", "contents.index"] {
            rewrite(&cached(&garden, "here", ending), damage);
        }
        for reader in [running, GoldReader::new(garden.site())] {
            assert_eq!(served(&reader), ["beans", "leeks"]);
            assert_eq!(reader.list(&Listing::new(9), now()).unwrap().pages.len(), 2);
            assert_eq!(titles(reader.search("beans", 10, now())), [page.fields["title"].clone()]);
        }
    }
}

#[test]
fn a_cache_folder_that_cannot_be_made_costs_no_answer() {
    let garden = Garden::new();
    garden.signed("beans");
    fs::create_dir(garden.outside("here")).unwrap();
    fs::write(garden.outside("here/cache"), "not a folder").unwrap();
    assert_eq!(served(&garden.serve(Age::Fresh)), ["beans"]);
}

#[test]
fn a_search_cache_forged_with_its_checksums_can_only_change_which_signed_page_is_found() {
    let garden = Garden::new();
    let pages = ["beans", "leeks"].map(|name| garden.signed(name));
    garden.build();
    let ids = garden.index(Profile::Gold).chunks.iter().map(|it| it.id).collect::<Vec<_>>();
    let swap = |payload: &mut [u8]| {
        let at = [0, 1].map(|n| payload.windows(32).position(|it| it == ids[n].as_ref()).unwrap());
        (0..32).for_each(|byte| payload.swap(at[0] + byte, at[1] + byte));
    };
    rewrite(&cached(&garden, "here", ".words"), |bytes| forge(bytes, swap));

    let hits = GoldReader::new(garden.site()).search("beans", 10, now()).unwrap().hits;
    assert_eq!((&*hits[0].heading, &*hits[0].excerpt), ("leeks", pages[1].body.trim()));
}

#[test]
fn a_search_cache_that_opens_and_then_fails_is_made_anew() {
    let garden = Garden::new();
    garden.signed("beans");
    garden.build();
    let whole = fs::read(cached(&garden, "here", ".words")).unwrap();
    for start in (0..whole.len() - 64).step_by(16) {
        let garble = |payload: &mut [u8]| payload[start..start + 16].fill(0);
        rewrite(&cached(&garden, "here", ".words"), |bytes| {
            bytes.clone_from(&whole);
            forge(bytes, garble);
        });
        let answer = GoldReader::new(garden.site()).search("\"water the beans\"", 10, now());
        assert_eq!(code(answer), "served", "at {start}");
    }
}
