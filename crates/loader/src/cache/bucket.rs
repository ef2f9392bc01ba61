//! A few entries of a sealed table, which are read and hashed together.
//!
//! The number of entries comes first, then each key with the end of its value, then the values.
//! With the keys side by side, a lookup touches little memory.

/// The first half of a hash.
pub(crate) type Key = [u8; 16];

/// A key, and the offset among the values at which its own value ends.
type Row = [u8; 20];

/// Appends a bucket with these entries. Gives nothing if they are too large.
pub(crate) fn write(entries: &[(&Key, &[u8])], bytes: &mut Vec<u8>) -> Option<()> {
    bytes.extend(u32::try_from(entries.len()).ok()?.to_be_bytes());
    let mut end = 0;
    for (key, value) in entries {
        end += value.len();
        bytes.extend_from_slice(*key);
        bytes.extend(u32::try_from(end).ok()?.to_be_bytes());
    }
    entries.iter().for_each(|(_, value)| bytes.extend_from_slice(value));
    Some(())
}

/// The entries of a bucket, in order.
pub(crate) fn entries(bucket: &[u8]) -> impl Iterator<Item = (&Key, &[u8])> {
    let parts = bucket.split_first_chunk().and_then(|(count, rest)| {
        rest.split_at_checked((u32::from_be_bytes(*count) as usize).checked_mul(size_of::<Row>())?)
    });
    let (rows, values) = parts.unwrap_or_default();
    rows.as_chunks().0.iter().scan(0, |start, row: &Row| {
        let end = u32::from_be_bytes(*row.last_chunk()?) as usize;
        Some((row.first_chunk()?, values.get(std::mem::replace(start, end)..end)?))
    })
}
