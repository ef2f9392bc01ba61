//! Every limit on what is read and returned. Sizes are in bytes.

pub(crate) const MIB: u64 = 1024 * 1024;

/// The text of one [`Document`](crate::SourceDocument). With a header it still fits a request to `refine`.
pub const PART_LIMIT: usize = 30 * 1024;

/// A title, in characters.
pub const TITLE_LIMIT: usize = 200;

/// A Markdown, text or HTML file.
pub const TEXT_LIMIT: u64 = 32 * MIB;

/// A PDF file.
pub(crate) const PDF_LIMIT: u64 = 128 * MIB;

/// One conversation or memory in an export. The export itself may be any size.
pub const ITEM_LIMIT: u64 = 64 * MIB;

/// An MCP memory file, which is held whole because a relation may stand anywhere in it.
pub(crate) const GRAPH_LIMIT: u64 = 64 * MIB;

/// All the files in a zip, unpacked.
pub(crate) const ARCHIVE_LIMIT: u64 = 8 * 1024 * MIB;

/// The number of files in a zip.
pub(crate) const ARCHIVE_ENTRY_LIMIT: usize = 200_000;

/// The memory that converting one file may take in a child process.
pub const CONVERSION_MEMORY_LIMIT: u64 = 1024 * MIB;

/// How deep the elements of an HTML page may nest.
pub const NESTING_LIMIT: usize = 1000;

/// How many times in all an HTML page's style rules may have to be tried on its elements.
pub(crate) const STYLE_MATCH_LIMIT: usize = 10_000_000;

/// How many zips deep a file may lie. The other limits count all the levels together.
pub(crate) const ARCHIVE_DEPTH_LIMIT: usize = 3;

/// How many folders deep a file may lie in a zip.
pub(crate) const ARCHIVE_FOLDER_LIMIT: usize = 256;

/// A note-taking tool's file of settings.
pub(crate) const SETTINGS_LIMIT: u64 = 4 * MIB;
