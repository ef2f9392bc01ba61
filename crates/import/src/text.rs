//! Bytes to text: UTF-8, or what a byte-order mark says. Invalid bytes are never replaced.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use ziggurat_canon::text;

use crate::skip::SkipReason;

const BUFFER: usize = 64 * 1024;

/// Stands where the input was invalid. No UTF-8 text holds it.
const INVALID: u8 = 0xff;

/// Yields UTF-8, with [`INVALID`] for each invalid sequence, so that [`checked`] refuses the one
/// item of an export that holds it and the stream goes on.
pub(crate) struct Utf8Stream<R> {
    input: BufReader<R>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    output: Vec<u8>,
    unread: Range<usize>,
}

impl<R: Read> Utf8Stream<R> {
    pub(crate) fn new(input: R) -> Self {
        let input = BufReader::with_capacity(BUFFER, input);
        Self {
            input,
            decoder: Some(UTF_8.new_decoder()),
            output: vec![0; BUFFER + 1],
            unread: 0..0,
        }
    }

    /// The next bytes, which stay until they are consumed. Empty at the end.
    pub(crate) fn peek(&mut self) -> io::Result<&[u8]> {
        while self.unread.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.input.fill_buf()?;
            let last = bytes.is_empty();
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(bytes, &mut self.output[..BUFFER], last);
            self.input.consume(read);
            self.unread = 0..written;
            match result {
                DecoderResult::Malformed(..) => {
                    self.output[written] = INVALID;
                    self.unread.end += 1;
                }
                DecoderResult::InputEmpty if last => self.decoder = None,
                _ => {}
            }
        }
        Ok(&self.output[self.unread.clone()])
    }

    pub(crate) fn consume(&mut self, count: usize) {
        self.unread.start += count;
    }
}

/// A whole file as text with LF.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, SkipReason> {
    decode_as(UTF_8, bytes)
}

/// The same for a file that declares its encoding. A byte-order mark still outranks that.
pub(crate) fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Result<String, SkipReason> {
    let utf8 = match text::decode_as(encoding, bytes) {
        Ok(text) => text.into_owned().into_bytes(),
        Err(valid) => [valid.as_bytes(), &[INVALID]].concat(),
    };
    checked(utf8, 1).map(tidy_line_ends).map_err(|reason| match reason {
        SkipReason::NotText { line } if encoding != UTF_8 => {
            SkipReason::NotDeclaredCharset { line, charset: encoding.name().to_owned() }
        }
        other => other,
    })
}

/// Refuses invalid bytes, and NUL, which means a binary file or UTF-16 that lacks its mark.
pub(crate) fn checked(utf8: Vec<u8>, first_line: usize) -> Result<String, SkipReason> {
    let bytes = match String::from_utf8(utf8) {
        Ok(text) if !text.contains('\0') => return Ok(text),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let valid = bytes.iter().take_while(|&&byte| byte != INVALID && byte != 0);
    let line = first_line + valid.clone().filter(|&&byte| byte == b'\n').count();
    let is_nul = bytes.get(valid.count()) == Some(&0);
    Err(if is_nul { SkipReason::Nul { line } } else { SkipReason::NotText { line } })
}

/// Any run of CRs before an LF goes, and a CR on its own becomes LF.
pub(crate) fn tidy_line_ends(it: String) -> String {
    if it.contains('\r') { text::with_lf_only(&text::capture_form(&it)).into_owned() } else { it }
}
