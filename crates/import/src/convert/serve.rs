//! The child's side of a conversion.

use std::io::{self, BufWriter, Read, Write};
use std::thread;
use std::time::Duration;

use super::{Format, Outcome, finish, start};
use crate::limits::CONVERSION_MEMORY_LIMIT;
use crate::skip::SkipReason;
use crate::source::Content;

const WATCH_INTERVAL: Duration = Duration::from_millis(2);

/// Converts one file for an [isolated](crate::Importer::isolated) importer.
///
/// `format` is the last argument that the child was given. The process should exit once this
/// returns, since a converter that passed [`CONVERSION_MEMORY_LIMIT`] is still running.
///
/// # Errors
/// If `format` is neither `html` nor `pdf`, or the answer cannot be written. A file that cannot
/// be converted is no error: the answer gives the reason.
pub fn serve_conversion(format: &str, mut input: impl Read, output: impl Write) -> io::Result<()> {
    let known = [Format::Html, Format::Pdf].into_iter().find(|known| known.name() == format);
    let format = known.ok_or_else(|| {
        io::Error::new(io::ErrorKind::InvalidInput, "the format must be html or pdf")
    })?;
    let bytes = Content { reader: &mut input, size: 0 }.whole(format.limit());
    let outcome = bytes.and_then(|bytes| convert_watching_memory(format, bytes));
    let mut output = BufWriter::new(output);
    serde_json::to_writer(&mut output, &outcome)?;
    output.flush()
}

/// Watches instead of setting a resource limit, which macOS does not enforce and Windows lacks.
fn convert_watching_memory(format: Format, bytes: Vec<u8>) -> Outcome {
    let in_use = || memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64);
    let ceiling = in_use() + CONVERSION_MEMORY_LIMIT;
    let conversion = start(format, bytes)?;
    while !conversion.is_finished() {
        if in_use() > ceiling {
            return Err(SkipReason::ConverterOutOfMemory);
        }
        thread::sleep(WATCH_INTERVAL);
    }
    finish(conversion)
}
