//! A file whose every read is checked against the checksums that it had when opened.
//!
//! The layout is a format tag, the payload's length, the payload, and a CRC-32 for each block.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::ops::Range;

use tantivy::HasLen;
use tantivy::directory::{FileHandle, OwnedBytes};

/// Names the kind of payload and its version.
pub(crate) type Format = [u8; 16];

const HEADER_BYTES: usize = 24;
const BLOCK_BYTES: usize = 2 << 10;
const SCAN_BYTES: usize = 32 * BLOCK_BYTES;

pub(super) fn write(file: &mut impl Write, format: &Format, payload: &[u8]) -> io::Result<()> {
    let blocks = payload.chunks(BLOCK_BYTES);
    let checksums: Vec<u8> =
        blocks.flat_map(|block| crc32fast::hash(block).to_le_bytes()).collect();
    let length = (payload.len() as u64).to_le_bytes();
    [format, &length[..], payload, &checksums].iter().try_for_each(|part| file.write_all(part))
}

#[derive(Debug)]
pub(super) struct Sealed {
    file: File,
    length: usize,
    checksums: Vec<u32>,
}

impl Sealed {
    /// Reads the whole file once, to check it.
    pub(super) fn open(file: File, format: &Format) -> io::Result<Self> {
        let header = read_at(&file, 0..HEADER_BYTES)?;
        let length = header.strip_prefix(format).and_then(|rest| rest.try_into().ok());
        let length = length.map(u64::from_le_bytes).ok_or(ErrorKind::InvalidData)?;
        let trailer_bytes = length.div_ceil(BLOCK_BYTES as u64) * 4;
        let size = file.metadata()?.len();
        if size.checked_sub(length) != Some(HEADER_BYTES as u64 + trailer_bytes) {
            return Err(ErrorKind::InvalidData.into());
        }
        let size = usize::try_from(size).map_err(|_| ErrorKind::InvalidData)?;
        let length = length as usize;
        let trailer = read_at(&file, HEADER_BYTES + length..size)?;
        let checksums = trailer.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let sealed = Self { file, length, checksums };
        for start in (0..length).step_by(SCAN_BYTES) {
            sealed.read_bytes(start..length.min(start + SCAN_BYTES))?;
        }
        Ok(sealed)
    }
}

impl HasLen for Sealed {
    fn len(&self) -> usize {
        self.length
    }
}

impl FileHandle for Sealed {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        if range.start > range.end || range.end > self.length {
            return Err(ErrorKind::InvalidInput.into());
        }
        let first_block = range.start / BLOCK_BYTES;
        let start = first_block * BLOCK_BYTES;
        let end = range.end.next_multiple_of(BLOCK_BYTES).min(self.length);
        let bytes = read_at(&self.file, HEADER_BYTES + start..HEADER_BYTES + end)?;
        let mut blocks = bytes.chunks(BLOCK_BYTES).zip(&self.checksums[first_block..]);
        if !blocks.all(|(block, &checksum)| crc32fast::hash(block) == checksum) {
            return Err(ErrorKind::InvalidData.into());
        }
        Ok(OwnedBytes::new(bytes).slice(range.start - start..range.end - start))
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
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}
