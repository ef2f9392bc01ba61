//! How the rows that hold one term are stored.
//!
//! First come the rows with their counts, bit-packed in blocks of 128, and the remainder as
//! variable-length numbers. Then comes the position of each occurrence in its row, in two bytes.

use bitpacking::{BitPacker, BitPacker4x};

const BLOCK: usize = BitPacker4x::BLOCK_LEN;

/// One occurrence of a term.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) row: u32,
    /// Counted in words. Only a huge title or list of headings reaches the limit, and stays there.
    pub(super) position: u16,
}

/// Appends `rows`, which are in order, with how often the term occurs in each.
pub(super) fn write_rows(rows: &[u32], counts: &[u32], out: &mut Vec<u8>) {
    let ((row_blocks, last_rows), (count_blocks, last_counts)) =
        (rows.as_chunks::<BLOCK>(), counts.as_chunks::<BLOCK>());
    let mut previous = 0;
    for (rows, counts) in row_blocks.iter().zip(count_blocks) {
        let (packer, mut packed) = (BitPacker4x::new(), [0; 4 * BLOCK]);
        let (row_bits, count_bits) =
            (packer.num_bits_sorted(previous, rows), packer.num_bits(counts));
        out.extend([row_bits, count_bits]);
        let length = packer.compress_sorted(previous, rows, &mut packed, row_bits);
        out.extend_from_slice(&packed[..length]);
        let length = packer.compress(counts, &mut packed, count_bits);
        out.extend_from_slice(&packed[..length]);
        previous = rows[BLOCK - 1];
    }
    for (&row, &count) in last_rows.iter().zip(last_counts) {
        let gap = row - std::mem::replace(&mut previous, row);
        out.extend_from_slice(postcard::to_slice(&(gap, count), &mut [0; 10]).unwrap_or_default());
    }
}

/// Gives `visit` the `total` rows in `bytes` with their counts, a block at a time. `None` means
/// that the bytes are damaged. No row reaches `row_limit`, even then.
pub(super) fn read_rows(
    mut bytes: &[u8],
    total: usize,
    row_limit: u32,
    mut visit: impl FnMut(&[u32], &[u32]),
) -> Option<()> {
    let (packer, mut previous) = (BitPacker4x::new(), 0_u32);
    let (mut rows, mut counts) = ([0; BLOCK], [0; BLOCK]);
    let mut visit_checked = |rows: &[u32], counts: &[u32]| {
        let in_range = rows.iter().fold(true, |all, &row| all & (row < row_limit));
        in_range.then(|| visit(rows, counts))
    };
    for _ in 0..total / BLOCK {
        let &[row_bits @ ..=32, count_bits @ ..=32] = bytes.split_off(..2)? else { return None };
        let mut packed = |bits| bytes.split_off(..BitPacker4x::compressed_block_size(bits));
        packer.decompress_sorted(previous, packed(row_bits)?, &mut rows, row_bits);
        packer.decompress(packed(count_bits)?, &mut counts, count_bits);
        previous = rows[BLOCK - 1];
        visit_checked(&rows, &counts)?;
    }
    let rest = total % BLOCK;
    for (row, count) in rows.iter_mut().zip(&mut counts).take(rest) {
        let gap: u32;
        ((gap, *count), bytes) = postcard::take_from_bytes(bytes).ok()?;
        previous = previous.checked_add(gap)?;
        *row = previous;
    }
    visit_checked(&rows[..rest], &counts[..rest])
}
