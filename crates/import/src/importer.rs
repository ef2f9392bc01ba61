//! The entry point, which gives each file to the reader for its kind.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::archive::Entry;
use crate::convert::{Child, Converter};
use crate::document::{Item, Sink};
use crate::export::Manifest;
use crate::names::{Kind, has_extension, is_export_part};
use crate::skip::SkipReason;
use crate::source::{Content, Source};
use crate::{archive, disk, export};

/// Reads files, folders and zips as [`Item`]s.
#[derive(Debug, Clone)]
pub struct Importer {
    converter: Converter,
    excluded: Vec<PathBuf>,
    /// Claude Code's own folders, whatever their names. Only the memory is taken from them.
    pub(crate) claude_homes: Vec<PathBuf>,
}

impl Importer {
    /// Converts HTML and PDF in this process. A panic costs one file, but nothing stops a
    /// converter that hangs or exhausts memory.
    pub fn in_process() -> Self {
        Self { converter: Converter::InProcess, excluded: Vec::new(), claude_homes: Vec::new() }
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
            claude_homes: Vec::new(),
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
        disk::walk(path, &self.excluded, &self.claude_homes, &mut |source, found| {
            let kind = found.and_then(|()| match Kind::of(&source.path, source.named)? {
                Kind::Archive if !source.named && !disk::is_wanted_zip(&source.path, path) => {
                    Err(SkipReason::InnerArchive)
                }
                kind => Ok(kind),
            });
            match kind.and_then(|kind| Ok((kind, disk::open(&source.path)?))) {
                Ok((Kind::Archive, (file, _))) => {
                    archive::walk(source, file, &mut |inner, found| match found {
                        Ok(entry) => self.read_entry(inner, entry, sink),
                        Err(reason) => inner.skip(reason, sink),
                    })
                }
                Ok((kind, (mut file, size))) => {
                    let content = Content { reader: &mut file, size };
                    let has_neighbour = &|name: &str| source.path.with_file_name(name).exists();
                    self.read_entry(source, Entry { kind, content, has_neighbour }, sink)
                }
                Err(reason) => source.skip(reason, sink),
            }
        })
    }

    fn read_entry(&self, source: &Source, entry: Entry, sink: &mut Sink) -> ControlFlow<()> {
        let Entry { kind, content, has_neighbour } = entry;
        match kind {
            Kind::Note => source.read_note(content, sink),
            Kind::Table => source.read_table(content, sink),
            Kind::Converted(format) => {
                source.read_converted(format, &self.converter, content, sink)
            }
            Kind::Export => match export::read(source, content.reader, sink)? {
                Some(manifest) => self.read_parts(source, &manifest, has_neighbour, sink),
                None => ControlFlow::Continue(()),
            },
            Kind::Archive => source.skip(SkipReason::InnerArchive, sink),
        }
    }

    /// Reports each zip that a manifest lists and that is not beside it. Naming a manifest also
    /// reads its zips, which a walk finds by itself.
    fn read_parts(
        &self,
        source: &Source,
        manifest: &Manifest,
        has_neighbour: &dyn Fn(&str) -> bool,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        let mut parts = Vec::new();
        for name in manifest.conversation_zips() {
            let part = Source::at(source.path.with_file_name(name), false);
            if has_neighbour(name) {
                parts.push(part.path);
            } else if !has_neighbour(name.trim_end_matches(".zip")) {
                part.skip(SkipReason::MissingPart, sink)?;
            }
        }
        if source.named {
            // An older manifest has links and no names.
            if manifest.conversation_zips().next().is_none() {
                parts = disk::neighbours(&source.path);
                parts.retain(|it| has_extension(it, &["zip"]) && is_export_part(it));
            }
            if parts.is_empty() {
                return source.skip(SkipReason::MissingPart, sink);
            }
            parts.iter().try_for_each(|part| self.read(part, sink))?;
        }
        source.skip(SkipReason::Manifest, sink)
    }
}
