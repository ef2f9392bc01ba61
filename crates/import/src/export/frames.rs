//! Finds where each item of an export ends, and leaves the parsing of it to serde.
//!
//! A JSON parser stops for good at the first error. Counting brackets instead lets a damaged or
//! oversized item cost only itself, with one item in memory at a time.

use std::io::Read;
use std::mem;

use super::item::Json;
use crate::limits::ITEM_LIMIT;
use crate::skip::SkipReason;
use crate::text::{self, Utf8Stream};

/// The keys under which exports keep their list of items.
const LIST_KEYS: [&str; 5] =
    ["\"conversations\"", "\"results\"", "\"data\"", "\"records\"", "\"memories\""];

pub(super) enum Frame {
    /// A member of the list, or an object that stands alone.
    Item(Json),
    /// The object around a list, with the list emptied.
    Wrapper(Json),
}

pub(super) struct Frames<R> {
    /// `None` once the input has ended.
    input: Option<Utf8Stream<R>>,
    scanner: Scanner,
}

impl<R: Read> Frames<R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            input: Some(Utf8Stream::new(input)),
            scanner: Scanner { line: 1, ..Scanner::default() },
        }
    }
}

impl<R: Read> Iterator for Frames<R> {
    type Item = Result<Frame, SkipReason>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let input = self.input.as_mut()?;
            let last = match input.peek() {
                Ok([]) => self.scanner.end(),
                Err(error) => Some(Err(SkipReason::from_io(&error))),
                Ok(bytes) => {
                    let mut unread = bytes.iter();
                    let frame = unread.find_map(|&byte| self.scanner.feed(byte));
                    let read = bytes.len() - unread.len();
                    input.consume(read);
                    match frame {
                        Some(frame) => return Some(frame),
                        None => continue,
                    }
                }
            };
            self.input = None;
            return last;
        }
    }
}

#[derive(Default)]
struct Scanner {
    line: usize,
    /// Whether the last byte was a line feed.
    at_margin: bool,
    /// Whether anything but blanks has come. A failed export leaves an empty file.
    begun: bool,
    /// The value being read.
    value: Option<Value>,
    in_list: bool,
    /// The object around the list, set aside until the list ends.
    wrapper: Option<Value>,
}

#[derive(Default)]
struct Value {
    line: usize,
    bytes: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
    wraps_list: bool,
}

impl Scanner {
    fn feed(&mut self, byte: u8) -> Option<Result<Frame, SkipReason>> {
        let at_margin = mem::replace(&mut self.at_margin, byte == b'\n');
        self.line += usize::from(byte == b'\n');
        self.begun |= !byte.is_ascii_whitespace();
        let Some(value) = &mut self.value else {
            self.between_values(byte);
            return None;
        };
        // In JSON Lines, an object left open on its own line must not swallow those below.
        let next_line_begins = at_margin && byte == b'{' && self.line == value.line + 1;
        let scalar_ends = value.depth == 0 && !value.in_string && b",[]{\n".contains(&byte);
        if scalar_ends || (next_line_begins && !self.in_list) {
            let ended = self.value.take();
            self.between_values(byte);
            return ended.map(Value::into_frame);
        }
        if byte == b'[' && !self.in_list && value.awaits_list() {
            value.bytes.extend(b"[]");
            value.wraps_list = true;
            self.wrapper = self.value.take();
            self.in_list = true;
            return None;
        }
        let closed = value.push(byte);
        self.value.take_if(|_| closed).map(Value::into_frame)
    }

    fn between_values(&mut self, byte: u8) {
        match byte {
            // The last three spell the byte-order mark of a file that was joined on.
            b' ' | b'\t' | b'\r' | b'\n' | b',' | 0xef | 0xbb | 0xbf => {}
            b'[' if !self.in_list => self.in_list = true,
            b']' if self.in_list => {
                self.in_list = false;
                self.value = self.wrapper.take();
            }
            _ => {
                self.value.insert(Value { line: self.line, ..Value::default() }).push(byte);
            }
        }
    }

    fn end(&mut self) -> Option<Result<Frame, SkipReason>> {
        match self.value.take() {
            Some(value) if value.depth == 0 && !self.in_list => Some(value.into_frame()),
            None if !self.begun => Some(Err(SkipReason::EmptyFile)),
            None if !self.in_list => None,
            _ => Some(Err(SkipReason::Truncated { line: self.line - usize::from(self.at_margin) })),
        }
    }
}

impl Value {
    /// Returns whether `byte` closed the value.
    fn push(&mut self, byte: u8) -> bool {
        if self.bytes.len() as u64 <= ITEM_LIMIT {
            self.bytes.push(byte);
        }
        match byte {
            _ if self.escaped => self.escaped = false,
            b'"' => self.in_string = !self.in_string,
            b'\\' => self.escaped = self.in_string,
            _ if self.in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if self.depth > 0 => {
                self.depth -= 1;
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }

    fn awaits_list(&self) -> bool {
        let is_list_key = |key: &[u8]| {
            LIST_KEYS.iter().any(|list| key.trim_ascii_end().ends_with(list.as_bytes()))
        };
        self.depth == 1
            && !self.in_string
            && self.bytes.len() as u64 <= ITEM_LIMIT
            && self.bytes.trim_ascii_end().strip_suffix(b":").is_some_and(is_list_key)
    }

    fn into_frame(self) -> Result<Frame, SkipReason> {
        if self.bytes.len() as u64 > ITEM_LIMIT {
            return Err(SkipReason::ItemTooLarge { line: self.line });
        }
        let json = Json { line: self.line, text: text::checked(self.bytes, self.line)? };
        Ok(if self.wraps_list { Frame::Wrapper(json) } else { Frame::Item(json) })
    }
}
