//! Chat and memory exports. File names mislead, so each item is known by its keys.

mod artifacts;
mod canvas;
mod chatgpt;
mod claude;
mod conversation;
mod frames;
mod graph;
mod item;
mod manifest;
mod markers;
mod mem0;
mod works;

use std::io::Read;
use std::ops::ControlFlow;

use self::frames::{Frame, Frames};
use self::graph::Graph;
use self::item::{Json, Vendor};
pub(crate) use self::manifest::Manifest;
use crate::document::Sink;
use crate::skip::SkipReason;
use crate::source::Source;

/// A file that opens with this many unknown items is some other JSON, and is read no further.
const UNKNOWN_ITEM_LIMIT: usize = 1000;

/// How many memories mem0's `get_all` returns unless it is asked for more.
const MEM0_DEFAULT_COUNT: usize = 20;

/// Sends every item of an export. If the file only lists an export's zips, returns that list.
pub(crate) fn read(
    source: &Source,
    input: &mut dyn Read,
    sink: &mut Sink,
) -> ControlFlow<(), Option<Manifest>> {
    let (held, graph) = (Vec::new(), Graph::default());
    let mut export = Export { source, sink, vendor: None, held, graph, mem0_count: 0 };
    let mut frames = Frames::new(input).peekable();
    if let Some(Ok(Frame::Item(first))) = frames.peek()
        && let Some(manifest) = Manifest::parse(first)
    {
        return ControlFlow::Continue(Some(manifest));
    }
    for frame in frames {
        export.take(frame)?;
        if export.held.len() >= UNKNOWN_ITEM_LIMIT || export.graph.is_full() {
            break;
        }
    }
    export.finish().map_continue(|()| None)
}

struct Export<'a, 'sink> {
    source: &'a Source,
    sink: &'a mut Sink<'sink>,
    /// Whose item was seen last.
    vendor: Option<Vendor>,
    /// Skips from before the first known item, when the file may yet prove to be no export.
    held: Vec<SkipReason>,
    graph: Graph,
    mem0_count: usize,
}

impl Export<'_, '_> {
    fn take(&mut self, frame: Result<Frame, SkipReason>) -> ControlFlow<()> {
        match frame {
            Ok(Frame::Item(json)) => self.take_item(&json),
            Ok(Frame::Wrapper(json)) if mem0::has_more_pages(&json) => {
                self.skip(SkipReason::MorePages)
            }
            Ok(Frame::Wrapper(_)) => ControlFlow::Continue(()),
            Err(reason) => self.skip(reason),
        }
    }

    fn take_item(&mut self, json: &Json) -> ControlFlow<()> {
        let vendor = match Vendor::of(json, self.vendor) {
            Ok(vendor) => vendor,
            Err(reason) => return self.skip(reason),
        };
        self.vendor = Some(vendor);
        self.mem0_count += usize::from(vendor == Vendor::Mem0);
        self.held.drain(..).try_for_each(|reason| self.source.skip(reason, self.sink))?;
        let record = match vendor {
            Vendor::ChatGpt => chatgpt::record(json).map(Some),
            Vendor::Claude => claude::record(json).map(Some),
            Vendor::Mem0 => mem0::record(json).map(Some),
            Vendor::McpMemory => self.graph.add(json).map(|()| None),
        };
        match record {
            Ok(record) => record.into_iter().try_for_each(|record| record.send(self.sink)),
            Err(reason) => self.skip(reason),
        }
    }

    fn skip(&mut self, reason: SkipReason) -> ControlFlow<()> {
        if self.vendor.is_some() {
            return self.source.skip(reason, self.sink);
        }
        self.held.push(reason);
        ControlFlow::Continue(())
    }

    fn finish(self) -> ControlFlow<()> {
        if self.vendor.is_none() {
            return self.source.skip(why_no_export(self.source, self.held), self.sink);
        }
        if self.mem0_count == MEM0_DEFAULT_COUNT {
            self.source.skip(SkipReason::MaybeMoreMemories, self.sink)?;
        }
        self.graph.records().try_for_each(|record| match record {
            Ok(record) => record.send(self.sink),
            Err(reason) => self.source.skip(reason, self.sink),
        })
    }
}

/// One reason for a whole file in which no item was known.
fn why_no_export(source: &Source, held: Vec<SkipReason>) -> SkipReason {
    let stem = source.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    // A folder may hold any JSON, valid or not. Damage matters where an export was to be expected.
    let expected = source.named || stem.starts_with("conversations") || stem.starts_with("memor");
    match held.into_iter().next() {
        None => SkipReason::EmptyExport,
        Some(reason @ SkipReason::Unreadable { .. }) => reason,
        Some(reason) if expected && !matches!(reason, SkipReason::UnexpectedItem { .. }) => reason,
        Some(_) => SkipReason::NotAnExport { named: source.named },
    }
}
