use std::{
    fmt,
    io::{self, Write},
};

use parking_lot::Mutex;
use serde_json::json;

use crate::ServerEvent;

/// A file with one JSON line for each page served. It holds no query and no text.
pub struct ServedLog {
    output: Mutex<Box<dyn Write + Send>>,
    name: String,
}

impl fmt::Debug for ServedLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServedLog").field("name", &self.name).finish_non_exhaustive()
    }
}

impl ServedLog {
    /// A log to any stream. `name` is what an error calls it.
    pub fn new(output: impl Write + Send + 'static, name: String) -> Self {
        Self { output: Mutex::new(Box::new(output)), name }
    }

    /// Appends a line if the event is [`ServerEvent::Served`].
    ///
    /// # Errors
    ///
    /// Fails if the disk is full.
    pub fn record(&self, event: ServerEvent<'_>) -> io::Result<()> {
        let ServerEvent::Served { at, tool, path, content_sha256 } = event else { return Ok(()) };
        let line = json!({"at": at, "tool": tool, "path": path, "content_sha256": content_sha256});
        let written = self.output.lock().write_all(format!("{line}\n").as_bytes());
        written.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.name)))
    }
}
