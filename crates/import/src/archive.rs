//! Walks a zip as if it were a folder, without unpacking it to disk.

use std::collections::BTreeMap;
use std::io::{BufReader, Read, Seek};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::limits::{ARCHIVE_ENTRY_LIMIT, ARCHIVE_LIMIT};
use crate::names::passed_over;
use crate::skip::SkipReason;
use crate::source::{Content, Source};

type Visit<'a> = dyn FnMut(&Source, Result<Content, SkipReason>) -> ControlFlow<()> + 'a;

/// Each file's place in the archive, by its relative path.
type Listing = BTreeMap<PathBuf, usize>;

pub(crate) fn walk(archive: &Source, file: impl Read + Seek, visit: &mut Visit) -> ControlFlow<()> {
    let opened = ZipArchive::new(BufReader::new(file)).map_err(|_| SkipReason::DamagedArchive);
    let (listing, mut zip) = match opened.and_then(|zip| Ok((list(&zip)?, zip))) {
        Ok(listed) => listed,
        Err(reason) => return visit(archive, Err(reason)),
    };
    let inside = |path: &Path| Source { path: archive.path.join(path), named: false };
    let exists = |path: &Path| listing.contains_key(path);
    let mut last_passed_over = None;
    for (path, &index) in &listing {
        let outermost =
            path.ancestors().filter_map(|part| Some((part, passed_over(part, &exists)?))).last();
        if let Some((part, reason)) = outermost {
            if last_passed_over.replace(part) != Some(part) {
                visit(&inside(part), Err(reason))?;
            }
            continue;
        }
        match zip.by_index(index) {
            Ok(entry) if entry.is_symlink() => visit(&inside(path), Err(SkipReason::Link))?,
            Ok(entry) => {
                // The limit was checked against the stated sizes, so hold each entry to its own.
                // The byte to spare lets the reader reach the end, where it checks the CRC.
                let size = entry.size();
                visit(&inside(path), Ok(Content { reader: &mut entry.take(size + 1), size }))?;
            }
            Err(_) => visit(&inside(path), Err(SkipReason::UnreadableEntry))?,
        }
    }
    ControlFlow::Continue(())
}

/// Judges the archive as a whole before any of it is inflated.
fn list(zip: &ZipArchive<impl Read + Seek>) -> Result<Listing, SkipReason> {
    if zip.len() > ARCHIVE_ENTRY_LIMIT {
        return Err(SkipReason::ArchiveTooLarge);
    }
    let mut listing = Listing::new();
    let mut unpacked = 0u64;
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(|_| SkipReason::DamagedArchive)?;
        let name = entry.name().map_err(|_| SkipReason::DamagedArchive)?;
        let path = relative_path(&name).ok_or(SkipReason::ArchiveEscapes)?;
        unpacked = unpacked.saturating_add(entry.size());
        if unpacked > ARCHIVE_LIMIT {
            return Err(SkipReason::ArchiveTooLarge);
        }
        if !name.ends_with(['/', '\\']) && listing.insert(path, index).is_some() {
            return Err(SkipReason::DamagedArchive);
        }
    }
    if listing.is_empty() { Err(SkipReason::Empty) } else { Ok(listing) }
}

/// Windows PowerShell writes `\` between folders, so both separators count on every system.
fn relative_path(name: &str) -> Option<PathBuf> {
    let parts = name.split(['/', '\\']);
    let has_drive = matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]);
    let escapes =
        has_drive || name.starts_with(['/', '\\']) || parts.clone().any(|part| part == "..");
    let path: PathBuf = parts.filter(|part| !matches!(*part, "" | ".")).collect();
    (!escapes).then_some(path)
}
