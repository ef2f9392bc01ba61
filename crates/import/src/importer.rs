//! The entry point, which gives each file to the reader for its kind.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::convert::{Child, Converter};
use crate::document::{Item, Sink};
use crate::names::Kind;
use crate::skip::SkipReason;
use crate::source::{Content, Source};
use crate::{archive, disk, export};

/// Reads files, folders and zips as [`Item`]s.
#[derive(Debug, Clone)]
pub struct Importer {
    converter: Converter,
    excluded: Vec<PathBuf>,
}

impl Importer {
    /// Converts HTML and PDF in this process. A panic costs one file, but nothing stops a
    /// converter that hangs or exhausts memory.
    pub fn in_process() -> Self {
        Self { converter: Converter::InProcess, excluded: Vec::new() }
    }

    /// Converts each HTML or PDF file in a child, so that a panic, stack overflow, hang or memory
    /// bomb costs one file.
    ///
    /// The child is run as `program args… <format>` with the bytes on its standard input, must
    /// call [`serve_conversion`](crate::serve_conversion), and is killed after `timeout`.
    pub fn isolated(program: PathBuf, args: Vec<String>, timeout: Duration) -> Self {
        Self {
            converter: Converter::Isolated(Child { program, args, timeout }),
            excluded: Vec::new(),
        }
    }

    /// Never walks into `folder`. A path below it is still read when it is asked for by name.
    #[must_use]
    pub fn excluding(mut self, folder: PathBuf) -> Self {
        self.excluded.push(folder);
        self
    }

    /// Gives `sink` all that the file, folder or zip at `path` holds, until it answers `Break`.
    ///
    /// Files come in the order of their names, and an export's items in their own order.
    pub fn read(
        &self,
        path: &Path,
        sink: &mut dyn FnMut(Item) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        disk::walk(path, &self.excluded, &mut |source, found| {
            let opened = found.and_then(|()| Ok((kind_of(source)?, disk::open(&source.path)?)));
            match opened {
                Ok((Kind::Archive, (file, _))) => {
                    archive::walk(source, file, &mut |entry, found| match found
                        .and_then(|content| Ok((kind_of(entry)?, content)))
                    {
                        Ok((kind, content)) => self.read_file(entry, kind, content, sink),
                        Err(reason) => entry.skip(reason, sink),
                    })
                }
                Ok((kind, (mut file, size))) => {
                    self.read_file(source, kind, Content { reader: &mut file, size }, sink)
                }
                Err(reason) => source.skip(reason, sink),
            }
        })
    }

    fn read_file(
        &self,
        source: &Source,
        kind: Kind,
        content: Content,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        match kind {
            Kind::Note => source.read_note(content, sink),
            Kind::Converted(format) => {
                source.read_converted(format, &self.converter, content, sink)
            }
            Kind::Export => export::read(source, content.reader, sink),
            Kind::Archive => source.skip(SkipReason::InnerArchive, sink),
        }
    }
}

fn kind_of(source: &Source) -> Result<Kind, SkipReason> {
    match Kind::of(&source.path, source.named) {
        // A zip among notes is as a rule a backup of them, or an export that is unpacked beside it.
        Some(Kind::Archive) if !source.named => Err(SkipReason::InnerArchive),
        Some(kind) => Ok(kind),
        None => Err(SkipReason::Unsupported { named: source.named }),
    }
}
