//! The contents of a cache file, read and checked in small blocks.
//!
//! A file holds a format tag, the payload's length, the payload, and a CRC-32 for each block.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::ops::Range;

use serde::de::DeserializeOwned;

/// Names the kind of payload and its version.
pub type Format = [u8; 16];

const HEADER_BYTES: usize = 24;
const BLOCK_BYTES: usize = 2 << 10;
const SCAN_BYTES: usize = 32 * BLOCK_BYTES;

/// The bytes of a file that holds `payload`.
pub(super) fn file_bytes(format: &Format, payload: &[u8]) -> Vec<u8> {
    let blocks = payload.chunks(BLOCK_BYTES);
    let checksums: Vec<u8> =
        blocks.flat_map(|block| crc32fast::hash(block).to_le_bytes()).collect();
    [format, &(payload.len() as u64).to_le_bytes()[..], payload, &checksums].concat()
}

/// The contents of a cache file, or the same in memory. Only the parts that are asked for are read.
#[derive(Debug)]
pub struct StoredPayload(Source);

#[derive(Debug)]
enum Source {
    Memory(Vec<u8>),
    File { file: File, length: usize, checksums: Vec<u8> },
}

impl From<Vec<u8>> for StoredPayload {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Source::Memory(bytes))
    }
}

impl StoredPayload {
    pub(super) fn open(file: File, format: &Format) -> Option<Self> {
        let header = read_at(&file, 0..HEADER_BYTES).ok()?;
        let length = u64::from_le_bytes(header.strip_prefix(format)?.try_into().ok()?);
        let trailer_bytes = length.div_ceil(BLOCK_BYTES as u64) * 4;
        let size = file.metadata().ok()?.len();
        (size.checked_sub(length)? == HEADER_BYTES as u64 + trailer_bytes).then_some(())?;
        let (size, length) = (usize::try_from(size).ok()?, length as usize);
        let checksums = read_at(&file, HEADER_BYTES + length..size).ok()?;
        Some(Self(Source::File { file, length, checksums }))
    }

    /// Its length in bytes.
    pub fn size(&self) -> usize {
        match &self.0 {
            Source::Memory(bytes) => bytes.len(),
            Source::File { length, .. } => *length,
        }
    }

    /// These bytes, unless they are damaged or lie past the end.
    pub fn read(&self, range: Range<usize>) -> Option<Cow<'_, [u8]>> {
        let (file, length, checksums) = match &self.0 {
            Source::Memory(bytes) => return bytes.get(range).map(Cow::Borrowed),
            Source::File { file, length, checksums } => (file, *length, checksums.as_chunks().0),
        };
        (range.start <= range.end && range.end <= length).then_some(())?;
        let first_block = range.start / BLOCK_BYTES;
        let start = first_block * BLOCK_BYTES;
        let end = range.end.next_multiple_of(BLOCK_BYTES).min(length);
        let mut bytes = read_at(file, HEADER_BYTES + start..HEADER_BYTES + end).ok()?;
        let mut blocks = bytes.chunks(BLOCK_BYTES).zip(&checksums[first_block..]);
        blocks.all(|(block, sum)| crc32fast::hash(block).to_le_bytes() == *sum).then_some(())?;
        bytes.truncate(range.end - start);
        bytes.drain(..range.start - start);
        Some(Cow::Owned(bytes))
    }

    /// The value that these bytes hold in the `postcard` encoding.
    pub fn parse<T: DeserializeOwned>(&self, range: Range<usize>) -> Option<T> {
        postcard::from_bytes(&self.read(range)?).ok()
    }

    /// Reads everything, and says whether all checksums are right.
    pub(crate) fn is_intact(&self) -> bool {
        let mut starts = (0..self.size()).step_by(SCAN_BYTES);
        starts.all(|start| self.read(start..self.size().min(start + SCAN_BYTES)).is_some())
    }
}

fn read_at(file: &File, range: Range<usize>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; range.len()];
    fill(file, &mut bytes, range.start as u64)?;
    Ok(bytes)
}

#[cfg(unix)]
fn fill(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn fill(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    use std::os::windows::fs::FileExt;
    let mut filled = 0;
    while filled < bytes.len() {
        match file.seek_read(&mut bytes[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}
