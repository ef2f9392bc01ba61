//! One file to be read, on disk or in a zip.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::convert::{Converter, Format};
use crate::document::{Item, Record, Sink, first_title, one_line};
use crate::limits::TEXT_LIMIT;
use crate::skip::{Skip, SkipReason};
use crate::{note, note_name, table, text};

pub(crate) struct Source {
    /// Absolute once the file is found. An entry's path goes on from that of its zip.
    pub path: PathBuf,
    /// Asked for by name, not met inside a folder or zip.
    pub named: bool,
}

/// A file's bytes, and how many it claims to have.
pub(crate) struct Content<'a> {
    pub reader: &'a mut dyn Read,
    pub size: u64,
}

impl Source {
    pub(crate) fn skip(&self, reason: SkipReason, sink: &mut Sink) -> ControlFlow<()> {
        sink(Item::Skip(Skip { path: shown(&self.path), reason }))
    }

    pub(crate) fn read_note(&self, content: Content, sink: &mut Sink) -> ControlFlow<()> {
        match content.whole(TEXT_LIMIT).and_then(|bytes| text::decode(&bytes)) {
            Ok(text) => {
                self.send(note::title(&self.path, &text).unwrap_or_default().to_owned(), text, sink)
            }
            Err(reason) => self.skip(reason, sink),
        }
    }

    pub(crate) fn read_table(&self, content: Content, sink: &mut Sink) -> ControlFlow<()> {
        match content.whole(TEXT_LIMIT).and_then(|bytes| table::from_csv(&text::decode(&bytes)?)) {
            Ok(text) => self.send(String::new(), text, sink),
            Err(reason) => self.skip(reason, sink),
        }
    }

    pub(crate) fn read_converted(
        &self,
        format: Format,
        converter: &Converter,
        content: Content,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        match content.whole(format.limit()).and_then(|bytes| converter.convert(format, bytes)) {
            Ok(converted) => {
                self.send(converted.title, converted.text, sink)?;
                match converted.unread_pages {
                    0 => ControlFlow::Continue(()),
                    count => self.skip(SkipReason::UnreadPages { count }, sink),
                }
            }
            Err(reason) => self.skip(reason, sink),
        }
    }

    fn send(&self, title: String, text: String, sink: &mut Sink) -> ControlFlow<()> {
        if text.trim().is_empty() {
            return self.skip(SkipReason::Empty, sink);
        }
        let name = one_line(&note_name::of(&self.path));
        let title = first_title([title.as_str(), &name]);
        Record { origin: shown(&self.path), name, title, text }.send(sink)
    }
}

impl Content<'_> {
    pub(crate) fn whole(self, limit: u64) -> Result<Vec<u8>, SkipReason> {
        let mut bytes = Vec::new();
        if self.size <= limit {
            let read = self.reader.take(limit + 1).read_to_end(&mut bytes);
            read.map_err(|error| SkipReason::from_io(&error))?;
        }
        if self.size.max(bytes.len() as u64) > limit {
            return Err(SkipReason::TooLarge { limit });
        }
        Ok(bytes)
    }
}

fn shown(path: &Path) -> String {
    match path.to_str() {
        // Windows puts `\\?\` before a resolved path; before a drive letter it only confuses.
        Some(path) => path
            .strip_prefix(r"\\?\")
            .filter(|rest| rest.contains(":\\"))
            .unwrap_or(path)
            .to_owned(),
        // Escapes keep apart two names that differ only in bytes that are not text.
        None => format!("{path:?}"),
    }
}
