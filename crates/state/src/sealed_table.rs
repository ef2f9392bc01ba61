//! A table in the cache folder that cannot be forged, and costs little to open.
//!
//! The file starts with a directory that has the hash of each bucket of entries. The state folder
//! has the directory's hash, which is the **seal**. So a forged or damaged cache is always
//! noticed, and a lookup reads and hashes only one small bucket.

use std::{
    borrow::Cow,
    fs::File,
    io::Read,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use rayon::prelude::*;
use ziggurat_atomic::Staged;
use ziggurat_canon::Sha256;

use crate::{Site, home};

/// Part of the seal, so that one release never reuses what another derived.
const FORMAT: &str = concat!("ziggurat-table-2-", env!("CARGO_PKG_VERSION"));
const ENTRIES_PER_BUCKET: usize = 8;

/// The first half of a hash.
pub(crate) type Key = [u8; 16];

/// The first half of a bucket's hash, then the offset at which the bucket ends.
type Row = [u8; 20];

/// A part of the table does not match the seal, so nothing is known of the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damaged;

#[derive(Debug)]
pub(crate) struct SealedTable {
    file: File,
    directory: Vec<u8>,
    /// For each bucket, a bit for each entry that was asked for.
    used: Vec<AtomicU64>,
    /// All the buckets, once they have been read at once.
    buckets: Option<Vec<u8>>,
}

impl SealedTable {
    pub(crate) fn open(site: &Site, name: &str) -> Option<Self> {
        let sealed = home::open(&site.own_path("").ok()?).ok()??.read(seal_name(name)).ok()?;
        let (length, seal): (usize, Sha256) = postcard::from_bytes(&sealed).ok()?;
        let file = site.open_cache_file(name, name)?;
        let mut directory = Vec::new();
        directory.try_reserve_exact(length).ok()?;
        (&file).take(length as u64).read_to_end(&mut directory).ok()?;
        let used = (0..directory.len() / size_of::<Row>()).map(|_| AtomicU64::new(0)).collect();
        (seal_of(&directory) == seal).then_some(Self { file, directory, used, buckets: None })
    }

    /// Reads the whole file now, for a task that will look up most of it.
    pub(crate) fn read_at_once(mut self) -> Self {
        self.buckets = self.rows().last().and_then(|last| self.read(0, end_of(last)));
        self
    }

    /// Gives `parse` the value of a key, if the table has one.
    pub(crate) fn get<T>(
        &self,
        key: &Key,
        parse: impl FnOnce(&[u8]) -> T,
    ) -> Result<Option<T>, Damaged> {
        let number = bucket_of(key, self.rows().len());
        let bucket = self.bucket(number).ok_or(Damaged)?;
        let found = entries(&bucket).zip(0..).find(|((known, _), _)| *known == key);
        Ok(found.map(|((_, value), place)| {
            self.used[number].fetch_or(bit(place), Relaxed);
            parse(value)
        }))
    }

    /// Whether every entry has been asked for.
    pub(crate) fn is_all_used(&self) -> bool {
        (0..self.used.len()).into_par_iter().all(|number| {
            let count = self.unchecked_bucket(number).map(|bucket| entries(&bucket).count());
            count == Some(self.used[number].load(Relaxed).count_ones() as usize)
        })
    }

    /// The entries that were asked for.
    pub(crate) fn used_entries(&self) -> Vec<(Key, Box<[u8]>)> {
        let of_bucket = |number: usize| {
            let (bucket, used) =
                (self.bucket(number).unwrap_or_default(), self.used[number].load(Relaxed));
            let kept = entries(&bucket).zip(0..).filter(|(_, place)| used & bit(*place) != 0);
            kept.map(|((key, value), _)| (*key, value.into())).collect::<Vec<_>>()
        };
        (0..self.used.len()).into_par_iter().flat_map_iter(of_bucket).collect()
    }

    /// Replaces the table called `name`. Gives nothing if that failed.
    pub(crate) fn save(site: &Site, name: &str, mut all: Vec<(&Key, &[u8])>) -> Option<()> {
        let count = all.len() / ENTRIES_PER_BUCKET + 1;
        all.par_sort_unstable_by_key(|(key, _)| u128::from_be_bytes(**key));
        let start = count * size_of::<Row>();
        let (mut bytes, mut waiting) = (vec![0; start], all.into_iter().peekable());
        for number in 0..count {
            let first = bytes.len();
            while let Some((key, value)) =
                waiting.next_if(|(key, _)| bucket_of(key, count) == number)
            {
                let length = u32::try_from(value.len()).ok()?.to_be_bytes();
                [&key[..], &length, value].iter().for_each(|part| bytes.extend_from_slice(part));
            }
            let (hash, end) =
                (Sha256::of(&bytes[first..]), u32::try_from(bytes.len() - start).ok()?);
            let row = &mut bytes[number * size_of::<Row>()..][..size_of::<Row>()];
            row.copy_from_slice(&[&hash.first_half()[..], &end.to_be_bytes()].concat());
        }
        let seal = postcard::to_stdvec(&(start, seal_of(&bytes[..start]))).ok()?;
        let state = home::create(&site.own_path("").ok()?).ok()?;
        Staged::write(&site.cache(name)?, &bytes).ok()?.replace(name).ok()?;
        Staged::write(&state, &seal).ok()?.replace(&seal_name(name)).ok()
    }

    /// Makes the table called `name` unusable, whatever is done to the cache folder afterwards.
    pub(crate) fn unseal(site: &Site, name: &str) {
        let state = site.own_path("").ok().and_then(|path| home::open(&path).ok()?);
        let _ = state.map(|folder| folder.remove_file(seal_name(name)));
    }

    fn rows(&self) -> &[Row] {
        self.directory.as_chunks().0
    }

    fn bucket(&self, number: usize) -> Option<Cow<'_, [u8]>> {
        let hash = self.rows().get(number)?.first_chunk()?;
        self.unchecked_bucket(number).filter(|bucket| Sha256::of(bucket).first_half() == *hash)
    }

    fn unchecked_bucket(&self, number: usize) -> Option<Cow<'_, [u8]>> {
        let start = number.checked_sub(1).map_or(0, |before| end_of(&self.rows()[before]));
        let end = end_of(self.rows().get(number)?);
        match &self.buckets {
            Some(all) => all.get(start..end).map(Cow::Borrowed),
            None => self.read(start, end).map(Cow::Owned),
        }
    }

    fn read(&self, start: usize, end: usize) -> Option<Vec<u8>> {
        let (offset, mut bytes) = ((self.directory.len() + start) as u64, vec![0; end - start]);
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_exact_at(&self.file, &mut bytes, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(&self.file, &mut bytes, offset);
        read.is_ok().then_some(bytes)
    }
}

/// The key of an entry that is filed under the type `T`.
pub(crate) fn key_of<T>(name: impl AsRef<[u8]>) -> Key {
    Sha256::of_parts([std::any::type_name::<T>().as_bytes(), name.as_ref()]).first_half()
}

/// Spreads the keys evenly, and keeps them in order.
fn bucket_of(key: &Key, count: usize) -> usize {
    (((u128::from_be_bytes(*key) >> 64) * count as u128) >> 64) as usize
}

/// An entry past the 64th of its bucket has no bit. It counts as unused, which only costs time.
fn bit(place: u32) -> u64 {
    1_u64.checked_shl(place).unwrap_or(0)
}

/// Each entry is its key, the length of its value, and the value.
fn entries(mut bucket: &[u8]) -> impl Iterator<Item = (&Key, &[u8])> {
    std::iter::from_fn(move || {
        let (key, rest) = bucket.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (value, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        bucket = rest;
        Some((key, value))
    })
}

fn end_of(row: &Row) -> usize {
    row.last_chunk().map_or(0, |end| u32::from_be_bytes(*end) as usize)
}

fn seal_name(name: &str) -> String {
    format!("{name}-seal")
}

fn seal_of(directory: &[u8]) -> Sha256 {
    Sha256::of_parts([FORMAT.as_bytes(), directory])
}
