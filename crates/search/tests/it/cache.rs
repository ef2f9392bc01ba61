use ziggurat_search::{Error, Index, Query};

use crate::support::{Cache, Pages, hits, ids, places};

fn pages(count: usize) -> Pages {
    Pages::new(&Vec::from_iter(
        (0..count).map(|n| format!("Every page is number{n}, a secret sentence.")),
    ))
}

const DAMAGE: [fn(&mut Vec<u8>); 6] = [
    |bytes| bytes.clear(),
    |bytes| bytes.truncate(30),
    |bytes| bytes.fill(0xFF),
    |bytes| bytes[24..].fill(0),
    |bytes| bytes[24..].reverse(),
    |bytes| *bytes = b"another program's file".repeat(500),
];

#[test]
fn a_cache_that_is_up_to_date_is_only_read() {
    let (pages, cache) = (pages(300), Cache::new());
    let first = pages.sync(&cache, &pages.ids());
    assert_eq!(pages.fetches(), 300);
    let before = (cache.files(), cache.bytes());
    let second = pages.sync(&cache, &pages.ids());
    assert_eq!((pages.fetches(), (cache.files(), cache.bytes())), (0, before));
    assert_eq!(hits(&first, "page number7"), hits(&second, "page number7"));
    assert!(!String::from_utf8_lossy(&cache.bytes()).contains("secret sentence"));
}

#[test]
fn a_change_fetches_one_document_and_spares_older_snapshots() {
    let (pages, cache) = (pages(21), Cache::new());
    let old = pages.sync(&cache, &ids(0..20));
    pages.fetches();
    let new = pages.sync(&cache, &ids(1..21));
    assert_eq!(pages.fetches(), 1);
    assert_eq!(places(&hits(&new, "number0 number20")), [20]);
    Index::discard(&cache.dir).unwrap();
    assert!(cache.files().is_empty());
    assert_eq!(places(&hits(&old, "number0 number20")), [0]);
}

#[test]
fn files_do_not_pile_up_and_dropped_documents_are_shed() {
    let (pages, cache) = (pages(200), Cache::new());
    for count in 160..=200 {
        pages.sync(&cache, &ids(0..count));
        assert!(cache.files().len() <= 8);
    }
    let full = cache.bytes().len();
    assert_eq!(places(&hits(&pages.sync(&cache, &ids([3, 170])), "page")), [3, 170]);
    assert_eq!(pages.fetches(), 200);
    assert!(cache.bytes().len() < full / 2);
}

#[test]
fn a_document_that_cannot_be_fetched_is_missing_until_it_can() {
    let cache = Cache::new();
    assert_eq!(pages(2).sync(&cache, &ids([2, 0, 1, 2])).missing(), ids([2]));
    let index = pages(3).sync(&cache, &ids([2, 0, 1, 2]));
    assert!(index.missing().is_empty());
    assert_eq!(places(&hits(&index, "page")), [0, 1, 2]);
}

#[test]
fn damage_fails_the_open_snapshot_and_the_next_sync_repairs_it() {
    let pages = pages(20);
    for damage in DAMAGE {
        let cache = Cache::new();
        let open = pages.sync(&cache, &pages.ids());
        let expected = hits(&open, "page");
        cache.damage(damage);
        assert!(matches!(open.search(&Query::new("page"), 10), Err(Error::Damaged)));
        assert_eq!(hits(&pages.sync(&cache, &pages.ids()), "page"), expected);
        assert_eq!(cache.files().len(), 1);
    }
}

#[test]
fn any_changed_byte_causes_a_rebuild() {
    let (pages, cache) = (pages(2), Cache::new());
    pages.sync(&cache, &pages.ids());
    for at in (0..cache.bytes().len() - 50).step_by(15) {
        pages.fetches();
        cache.damage(|bytes| bytes[at] ^= 1);
        pages.sync(&cache, &pages.ids());
        assert_eq!(pages.fetches(), 2, "byte {at}");
    }
}

#[test]
fn a_file_forged_with_its_checksum_yields_only_wanted_ids() {
    let (pages, cache) = (pages(2), Cache::new());
    pages.sync(&cache, &pages.ids());
    let genuine = cache.bytes();
    let payload = 24..genuine.len() - 4;
    assert!(payload.len() <= 2048, "one block has one checksum");
    for at in payload.clone().step_by(5) {
        cache.damage(|bytes| {
            bytes.clone_from(&genuine);
            bytes[at] ^= 0x55;
            let checksum = crc32fast::hash(&bytes[payload.clone()]);
            bytes[payload.end..].copy_from_slice(&checksum.to_le_bytes());
        });
        match pages.sync(&cache, &pages.ids()).search(&Query::new("\"every page\" number1"), 10) {
            Ok(hits) => assert!(hits.iter().all(|hit| pages.ids().contains(&hit.id))),
            Err(error) => assert!(matches!(error, Error::Damaged)),
        }
    }
}

#[test]
fn what_a_killed_writer_left_is_cleared_and_other_files_stay() {
    let (pages, cache) = (pages(3), Cache::new());
    pages.sync(&cache, &ids(0..2));
    cache.dir.write("twin.words", cache.bytes()).unwrap();
    cache.dir.write("half.words-draft", "half").unwrap();
    cache.dir.create_dir("folder.words").unwrap();
    cache.dir.write("notes.txt", "kept").unwrap();
    assert_eq!(places(&hits(&pages.sync(&cache, &pages.ids()), "page")), [0, 1, 2]);
    assert_eq!(cache.files().len(), 3);
    assert!(cache.dir.exists("notes.txt"));
}

#[test]
fn writers_that_disagree_each_get_what_they_wanted() {
    let (pages, cache) = (&pages(40), &Cache::new());
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                for round in 0..8 {
                    let wanted = writer * 5 + round..writer * 5 + round + 12;
                    let index = pages.sync(cache, &ids(wanted.clone()));
                    assert_eq!(places(&hits(&index, "page")), Vec::from_iter(wanted));
                }
            });
        }
    });
}

#[test]
fn a_bookmarked_index_reopens_with_the_same_answers_until_its_files_change() {
    let (pages, cache) = (pages(21), Cache::new());
    pages.sync(&cache, &ids(0..20));
    let synced = pages.sync(&cache, &ids((1..23).filter(|&place| place != 7)));
    synced.bookmark(&cache.dir, [1; 32]).unwrap();
    let reopened = Index::reopen(&cache.dir, [1; 32]).unwrap();
    for query in ["number8 number7 number20", "\"every page\""] {
        assert_eq!(hits(&reopened, query), hits(&synced, query));
    }
    assert_eq!(places(&hits(&reopened, "number8 number7 number0")), [8]);
    assert_eq!(reopened.missing(), ids([21, 22]));
    assert!(Index::reopen(&cache.dir, [2; 32]).is_none());
    pages.sync(&cache, &ids([3]));
    assert!(Index::reopen(&cache.dir, [1; 32]).is_none());
}
