//! The saved form of a [`FileCache`](crate::FileCache).
//!
//! The file is a sorted table followed by the values. The table has each value's hash, and the
//! state folder has the table's, so a forged or damaged cache can only ever be a miss. Values
//! of a large table are read when asked for, which keeps a server small.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs::File,
    io::Read,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use ziggurat_atomic::Staged;
use ziggurat_canon::Sha256;

use crate::{Site, file_cache::Key, home};

/// Part of the seal, so that one release never reuses the facts that another derived.
const FORMAT: &str = concat!("ziggurat-file-cache-2-", env!("CARGO_PKG_VERSION"));
const NAME: &str = "memo";
const SEAL: &str = "memo-seal";
/// Up to about 25,000 facts, their values take a few MiB and are read at once.
const SMALL_TABLE_BYTES: usize = 1 << 20;

/// A key, the first half of its value's hash, and the value's offset and length.
type Row = [[u8; 8]; 5];

#[derive(Debug)]
pub(crate) struct SealedTable {
    file: File,
    table: Vec<u8>,
    used: Vec<AtomicBool>,
    values: Option<Vec<u8>>,
}

impl SealedTable {
    pub(crate) fn open(site: &Site) -> Option<Self> {
        let sealed = home::open(&site.own_path("").ok()?).ok()??.read(SEAL).ok()?;
        let (table_length, seal): (usize, Sha256) = postcard::from_bytes(&sealed).ok()?;
        let file = site.cache(NAME)?.open(NAME).ok()?.into_std();
        let mut table = Vec::new();
        table.try_reserve_exact(table_length).ok()?;
        (&file).take(table_length as u64).read_to_end(&mut table).ok()?;
        let used = (0..table.len() / size_of::<Row>()).map(|_| AtomicBool::new(false)).collect();
        let opened =
            (seal_of(&table) == seal).then_some(Self { file, table, used, values: None })?;
        let values = (table_length <= SMALL_TABLE_BYTES).then(|| opened.all_values()).flatten();
        Some(Self { values, ..opened })
    }

    pub(crate) fn get(&self, key: &Key) -> Option<Cow<'_, [u8]>> {
        let (rows, halves) = (self.rows(), key.as_chunks().0);
        let number = |key: &[[u8; 8]]| [key[0], key[1]].map(u64::from_be_bytes);
        let index = rows.binary_search_by_key(&number(halves), |row| number(row)).ok()?;
        let (start, length) = place(&rows[index]);
        let value = match &self.values {
            Some(values) => Cow::Borrowed(values.get(start..start + length)?),
            None => Cow::Owned(self.read_values(start, length)?),
        };
        let intact = Sha256::of(&value).first_half() == rows[index][2..4].as_flattened();
        self.used[index].store(intact, Relaxed);
        intact.then_some(value)
    }

    pub(crate) fn save(
        site: &Site,
        old: Option<&Self>,
        new: &HashMap<Key, Box<[u8]>>,
    ) -> Option<()> {
        let old_values = old.and_then(Self::all_values).unwrap_or_default();
        // An old value keeps its old hash, so damage that came after it was checked stays a miss.
        let kept = old.iter().flat_map(|old| old.rows().iter().zip(&old.used)).filter_map(
            |(row, used)| {
                let (key, hash) = (row[..2].as_flattened(), row[2..4].as_flattened());
                let (key, (start, length)): (Key, _) = (key.try_into().ok()?, place(row));
                let value = old_values.get(start..start + length)?;
                (used.load(Relaxed) && !new.contains_key(&key)).then_some((
                    key,
                    hash.try_into().ok()?,
                    value,
                ))
            },
        );
        let added = new.iter().map(|(key, value)| (*key, Sha256::of(value).first_half(), &**value));
        let mut entries: Vec<(Key, Key, &[u8])> = kept.chain(added).collect();
        entries.sort_by_key(|(key, ..)| u128::from_be_bytes(*key));

        let (mut bytes, mut offset) = (Vec::new(), 0_u32);
        for (key, hash, value) in &entries {
            let length = u32::try_from(value.len()).ok()?;
            for field in [&key[..], hash, &offset.to_be_bytes(), &length.to_be_bytes()] {
                bytes.extend_from_slice(field);
            }
            offset = offset.checked_add(length)?;
        }
        let seal = postcard::to_stdvec(&(bytes.len(), seal_of(&bytes))).ok()?;
        entries.iter().for_each(|(.., value)| bytes.extend_from_slice(value));

        let (cache, state) = (site.cache(NAME)?, home::create(&site.own_path("").ok()?).ok()?);
        for (folder, name, bytes) in [(cache, NAME, bytes), (state, SEAL, seal)] {
            Staged::write(&folder, &bytes).ok()?.replace(name).ok()?;
        }
        Some(())
    }

    fn rows(&self) -> &[Row] {
        self.table.as_chunks().0.as_chunks().0
    }

    fn all_values(&self) -> Option<Vec<u8>> {
        let (start, length) = place(self.rows().last()?);
        self.read_values(0, start + length)
    }

    fn read_values(&self, start: usize, length: usize) -> Option<Vec<u8>> {
        let (offset, mut values) = ((self.table.len() + start) as u64, vec![0; length]);
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_exact_at(&self.file, &mut values, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(&self.file, &mut values, offset);
        read.is_ok().then_some(values)
    }
}

fn place(row: &Row) -> (usize, usize) {
    let both = u64::from_be_bytes(row[4]);
    ((both >> 32) as usize, both as u32 as usize)
}

fn seal_of(table: &[u8]) -> Sha256 {
    Sha256::of_parts([FORMAT.as_bytes(), table])
}
