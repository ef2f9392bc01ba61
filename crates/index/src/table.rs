//! An index in a form that a new process can use without parsing it.
//!
//! The table is a cache of the index file, and is trusted no more than that file. It holds buckets
//! of chunks by the start of their IDs, then the [`Header`], then the header's offset.

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};
use ziggurat_canon::Sha256;
use ziggurat_search::cache::{Format, Shelf, StoredPayload};
use ziggurat_state::Site;
use ziggurat_vault::Stamp;

use crate::{Chunk, Error, IndexFile, Profile, Tier, file};

const FORMAT: &Format = b"ziggurat-table-1";
const TABLE: &str = "table";
/// The stamp that the index file had when it was last found to be the table's.
const SEEN: &str = "seen";
const CHUNKS_PER_BUCKET: usize = 4;

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) header: Header,
    profile: Profile,
    payload: StoredPayload,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    file_sha256: Sha256,
    pub(crate) policy: Sha256,
    pub(crate) corpus: Sha256,
    pub(crate) chunks: usize,
    /// Where each bucket starts, and where the last one ends.
    bounds: Vec<usize>,
}

/// A chunk as a bucket holds it.
#[derive(Serialize, Deserialize)]
struct Row<'a> {
    id: &'a [u8],
    tier: &'a str,
    path: &'a str,
    content: &'a [u8],
    body: Option<&'a [u8]>,
    lineage: Option<&'a [u8]>,
}

/// The start of a chunk's ID. A citation ID keeps these bytes as they are.
pub(crate) type Key = [u8; 6];

pub(crate) fn key_of(id: &[u8]) -> Key {
    id.first_chunk().copied().unwrap_or_default()
}

/// The folder for what is derived from a profile's index.
pub(crate) fn cache_folder(site: &Site, profile: Profile) -> Option<Dir> {
    site.cache(&format!("index-{profile}"))
}

pub(crate) fn shelf(folder: &Dir) -> Shelf<'_> {
    Shelf::new(folder, "index", FORMAT)
}

impl Table {
    /// The table of the index file, which had `stamp` a moment ago. The file is read only if it
    /// has changed since a process last looked, and parsed only if the cache lacks its table.
    pub(crate) fn load(site: &Site, profile: Profile, stamp: Option<Stamp>) -> Result<Self, Error> {
        let folder = cache_folder(site, profile);
        let shelf = folder.as_ref().map(shelf);
        let seen = shelf.and_then(|shelf| shelf.load::<(Stamp, Sha256)>(SEEN));
        if let Some((then, file_sha256)) = seen
            && Stamp::holds(Some(then), stamp)
            && let Some(table) = Self::cached(shelf, profile, file_sha256)
        {
            return Ok(table);
        }
        let bytes = file::read_bytes(site.vault(), profile)?;
        let file_sha256 = Sha256::of(&bytes);
        let table = match Self::cached(shelf, profile, file_sha256) {
            Some(table) => table,
            None => Self::make(shelf, &IndexFile::parse(&bytes, profile)?, file_sha256)?,
        };
        if let Some((shelf, stamp)) = shelf.zip(stamp) {
            let _ = shelf.save(SEEN, &(stamp, file_sha256));
        }
        Ok(table)
    }

    /// Caches the table of an index that is about to be written as `bytes`.
    pub(crate) fn prepare(site: &Site, index: &IndexFile, bytes: &[u8]) {
        let (folder, file_sha256) = (cache_folder(site, index.profile), Sha256::of(bytes));
        let shelf = folder.as_ref().map(shelf);
        if shelf.is_some() && Self::cached(shelf, index.profile, file_sha256).is_none() {
            let _ = Self::make(shelf, index, file_sha256);
        }
    }

    /// Makes the next [`load`](Self::load) parse the index file.
    pub(crate) fn discard(site: &Site, profile: Profile) {
        let _ = cache_folder(site, profile).map(Dir::remove_open_dir_all);
    }

    pub(crate) fn with_key(&self, key: Key) -> Result<Vec<Chunk>, Error> {
        let bucket = bucket_of(key, self.header.bounds.len() - 1);
        self.read(bucket, bucket + 1, |row| row.id.starts_with(&key))
    }

    /// Every chunk, in no useful order.
    pub(crate) fn all(&self) -> Result<Vec<Chunk>, Error> {
        self.read(0, self.header.bounds.len() - 1, |_| true)
    }

    fn read(
        &self,
        first: usize,
        end: usize,
        wanted: impl Fn(&Row) -> bool,
    ) -> Result<Vec<Chunk>, Error> {
        let read = || {
            let bytes = self.payload.read(self.header.bounds[first]..self.header.bounds[end])?;
            let (mut rest, mut chunks) = (&*bytes, Vec::new());
            while !rest.is_empty() {
                let row: Row;
                (row, rest) = postcard::take_from_bytes(rest).ok()?;
                if wanted(&row) {
                    chunks.push(row.to_chunk().filter(|it| self.profile.allows(it.tier))?);
                }
            }
            Some(chunks)
        };
        Ok(read().ok_or(ziggurat_search::Error::Damaged)?)
    }

    fn cached(shelf: Option<Shelf>, profile: Profile, file_sha256: Sha256) -> Option<Self> {
        Self::open(shelf?.open(TABLE)?, profile).filter(|it| it.header.file_sha256 == file_sha256)
    }

    fn open(payload: StoredPayload, profile: Profile) -> Option<Self> {
        let end = payload.size().checked_sub(8)?;
        let offset = u64::from_le_bytes(*payload.read(end..end + 8)?.first_chunk()?);
        let header: Header = payload.parse(offset.try_into().ok()?..end)?;
        (header.bounds.len() > 1).then_some(Self { header, profile, payload })
    }

    /// Makes the table, and caches it if that is possible.
    fn make(shelf: Option<Shelf>, index: &IndexFile, file_sha256: Sha256) -> Result<Self, Error> {
        let bytes = encode(index, file_sha256).map_err(|error| Error::Search(error.to_string()))?;
        let saved = shelf.filter(|shelf| shelf.write(TABLE, &bytes).is_ok());
        let table = Self::cached(saved, index.profile, file_sha256);
        let in_memory = || Self::open(bytes.into(), index.profile);
        Ok(table.or_else(in_memory).ok_or(ziggurat_search::Error::Damaged)?)
    }
}

fn encode(index: &IndexFile, file_sha256: Sha256) -> postcard::Result<Vec<u8>> {
    let mut buckets = vec![Vec::new(); index.chunks.len() / CHUNKS_PER_BUCKET + 1];
    for chunk in &index.chunks {
        let bucket = bucket_of(key_of(chunk.id.as_ref()), buckets.len());
        buckets[bucket].push(chunk);
    }
    let (mut bytes, mut bounds) = (Vec::new(), vec![0]);
    for bucket in buckets {
        for chunk in bucket {
            postcard::to_io(&Row::of(chunk), &mut bytes)?;
        }
        bounds.push(bytes.len());
    }
    let (policy, corpus) = (index.trust_policy_fingerprint, index.corpus_fingerprint);
    let offset = bytes.len() as u64;
    let header = Header { file_sha256, policy, corpus, chunks: index.chunks.len(), bounds };
    postcard::to_io(&header, &mut bytes)?;
    bytes.extend(offset.to_le_bytes());
    Ok(bytes)
}

fn bucket_of([a, b, c, d, ..]: Key, buckets: usize) -> usize {
    u32::from_le_bytes([a, b, c, d]) as usize % buckets
}

impl<'a> Row<'a> {
    fn of(chunk: &'a Chunk) -> Self {
        Self {
            id: chunk.id.as_ref(),
            tier: chunk.tier.as_str(),
            path: chunk.path.as_str(),
            content: chunk.content_sha256.as_ref(),
            body: chunk.body_sha256.as_ref().map(AsRef::as_ref),
            lineage: chunk.lineage_sha256.as_ref().map(AsRef::as_ref),
        }
    }

    fn to_chunk(&self) -> Option<Chunk> {
        let hash = |bytes: &[u8]| <[u8; 32]>::try_from(bytes).ok().map(Sha256::from);
        Some(Chunk {
            id: hash(self.id)?,
            tier: self.tier.parse::<Tier>().ok()?,
            path: self.path.parse().ok()?,
            content_sha256: hash(self.content)?,
            body_sha256: self.body.and_then(hash),
            lineage_sha256: self.lineage.and_then(hash),
        })
    }
}
