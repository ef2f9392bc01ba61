//! Walks a zip as if it were a folder, and the zips inside it too.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;
use zip::ZipArchive;

use crate::limits::{ARCHIVE_DEPTH_LIMIT, ARCHIVE_ENTRY_LIMIT, ARCHIVE_LIMIT, MIB};
use crate::names::{Kind, is_export_part, is_note, passed_over};
use crate::skip::SkipReason;
use crate::source::{Content, Source};

/// An inner zip that is larger than this goes to a nameless temporary file while it is read.
const IN_MEMORY: usize = 16 * MIB as usize;

/// A file in a zip, which is not itself a zip.
pub(crate) struct Entry<'a> {
    pub kind: Kind,
    pub content: Content<'a>,
    /// Whether a file of this name lies beside it.
    pub has_neighbour: &'a dyn Fn(&str) -> bool,
}

type Visit<'a> = dyn FnMut(&Source, Result<Entry, SkipReason>) -> ControlFlow<()> + 'a;

/// Each file's place in the archive, by its relative path.
type Listing = BTreeMap<PathBuf, usize>;

pub(crate) fn walk(archive: &Source, file: impl Read + Seek, visit: &mut Visit) -> ControlFlow<()> {
    Walk { visit, bytes_left: ARCHIVE_LIMIT, entries_left: ARCHIVE_ENTRY_LIMIT }
        .archive(archive, file, 1)
}

/// A zip and those inside it share one allowance, so nesting gains a zip bomb nothing.
struct Walk<'a, 'visit> {
    visit: &'a mut Visit<'visit>,
    bytes_left: u64,
    entries_left: usize,
}

impl Walk<'_, '_> {
    fn archive(
        &mut self,
        archive: &Source,
        file: impl Read + Seek,
        depth: usize,
    ) -> ControlFlow<()> {
        let opened = ZipArchive::new(BufReader::new(file)).map_err(|_| SkipReason::DamagedArchive);
        let (listing, mut zip) = match opened.and_then(|zip| Ok((self.list(&zip)?, zip))) {
            Ok(listed) => listed,
            Err(reason) => return (self.visit)(archive, Err(reason)),
        };
        let inside = |path: &Path| Source { path: archive.path.join(path), named: false };
        let exists = |path: &Path| {
            listing.range(path.to_owned()..).next().is_some_and(|(next, _)| next.starts_with(path))
        };
        let left_out = |path| outermost_passed_over(path, &exists);
        let holds_notes = listing.keys().any(|path| is_note(path) && left_out(path).is_none());
        let mut last_left_out = None;
        for (path, &index) in &listing {
            if let Some((part, reason)) = left_out(path) {
                if last_left_out.replace(part) != Some(part) {
                    (self.visit)(&inside(part), Err(reason))?;
                }
                continue;
            }
            let source = inside(path);
            let reason = match (zip.by_index(index), Kind::of(path, false)) {
                (Err(_), _) => SkipReason::UnreadableEntry,
                (Ok(entry), _) if entry.is_symlink() => SkipReason::Link,
                (_, Err(reason)) => reason,
                (_, Ok(Kind::Archive)) if holds_notes && !is_export_part(path) => {
                    SkipReason::InnerArchive
                }
                (_, Ok(Kind::Archive)) if depth == ARCHIVE_DEPTH_LIMIT => {
                    SkipReason::ArchiveTooDeep
                }
                (Ok(entry), Ok(kind)) => {
                    // The limit was checked against the stated sizes, so hold each entry to its
                    // own. The byte to spare lets the reader reach the end, and check the CRC.
                    let size = entry.size();
                    let content = Content { reader: &mut entry.take(size + 1), size };
                    let has_neighbour = &|name: &str| exists(&path.with_file_name(name));
                    match kind {
                        Kind::Archive => self.inner_archive(&source, content, depth + 1)?,
                        _ => (self.visit)(&source, Ok(Entry { kind, content, has_neighbour }))?,
                    }
                    continue;
                }
            };
            (self.visit)(&source, Err(reason))?;
        }
        ControlFlow::Continue(())
    }

    /// A zip is read from its end, so a packed one has to be copied out first.
    fn inner_archive(
        &mut self,
        source: &Source,
        content: Content,
        depth: usize,
    ) -> ControlFlow<()> {
        let mut copy = SpooledTempFile::new(IN_MEMORY);
        match io::copy(content.reader, &mut copy) {
            Ok(_) => self.archive(source, copy, depth),
            Err(error) => (self.visit)(source, Err(SkipReason::from_io(&error))),
        }
    }

    /// Judges the archive as a whole before any of it is inflated.
    fn list(&mut self, zip: &ZipArchive<impl Read + Seek>) -> Result<Listing, SkipReason> {
        let too_large = || SkipReason::ArchiveTooLarge;
        let entries_left = self.entries_left.checked_sub(zip.len()).ok_or_else(too_large)?;
        let mut bytes_left = self.bytes_left;
        let mut listing = Listing::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(|_| SkipReason::DamagedArchive)?;
            let name = entry.name().map_err(|_| SkipReason::DamagedArchive)?;
            let path = relative_path(&name).ok_or(SkipReason::ArchiveEscapes)?;
            bytes_left = bytes_left.checked_sub(entry.size()).ok_or_else(too_large)?;
            if !name.ends_with(['/', '\\']) && listing.insert(path, index).is_some() {
                return Err(SkipReason::DamagedArchive);
            }
        }
        (self.entries_left, self.bytes_left) = (entries_left, bytes_left);
        if listing.is_empty() { Err(SkipReason::Empty) } else { Ok(listing) }
    }
}

/// The file, or the outermost folder around it, that is passed over.
fn outermost_passed_over<'a>(
    path: &'a Path,
    exists: &dyn Fn(&Path) -> bool,
) -> Option<(&'a Path, SkipReason)> {
    path.ancestors().filter_map(|part| Some((part, passed_over(part, exists)?))).last()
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
