//! Bytes to text: UTF-8, or what a byte-order mark says. Invalid bytes are never replaced.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, UTF_8};

use crate::skip::SkipReason;

const BUFFER: usize = 64 * 1024;

/// Stands where the input was invalid. No UTF-8 text holds it.
const INVALID: u8 = 0xff;

/// Reads as UTF-8, with [`INVALID`] for each invalid sequence, so that [`checked`] refuses the
/// one item of an export that holds it and the stream goes on.
pub(crate) struct Utf8Stream<R> {
    input: BufReader<R>,
    decoder: Option<Decoder>,
}

impl<R: Read> Utf8Stream<R> {
    /// Buffered, because the decoder needs room for a whole character.
    pub(crate) fn buffered(input: R) -> BufReader<Self> {
        let stream = Self { input: BufReader::new(input), decoder: Some(UTF_8.new_decoder()) };
        BufReader::with_capacity(BUFFER, stream)
    }
}

impl<R: Read> Read for Utf8Stream<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let room = output.len().saturating_sub(1);
        while let Some(decoder) = &mut self.decoder {
            let bytes = self.input.fill_buf()?;
            let last = bytes.is_empty();
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(bytes, &mut output[..room], last);
            self.input.consume(read);
            match result {
                DecoderResult::Malformed(..) => {
                    output[written] = INVALID;
                    return Ok(written + 1);
                }
                DecoderResult::InputEmpty if last => self.decoder = None,
                DecoderResult::OutputFull if written == 0 => {
                    return Err(io::ErrorKind::InvalidInput.into());
                }
                _ => {}
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}

/// A whole file as text with LF.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, SkipReason> {
    let mut utf8 = Vec::with_capacity(bytes.len());
    io::copy(&mut Utf8Stream::buffered(bytes), &mut utf8)
        .map_err(|error| SkipReason::from_io(&error))?;
    checked(utf8, 1).map(with_lf)
}

/// Refuses invalid bytes, and NUL, which means a binary file or UTF-16 that lacks its mark.
pub(crate) fn checked(utf8: Vec<u8>, first_line: usize) -> Result<String, SkipReason> {
    let bytes = match String::from_utf8(utf8) {
        Ok(text) if !text.contains('\0') => return Ok(text),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let valid = bytes.iter().take_while(|&&byte| byte != INVALID && byte != 0);
    Err(SkipReason::NotText { line: first_line + valid.filter(|&&byte| byte == b'\n').count() })
}

/// Any run of CRs before an LF goes, and a CR on its own becomes LF.
pub(crate) fn with_lf(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    let lines = text.split_inclusive('\n').flat_map(|line| match line.strip_suffix('\n') {
        Some(line) => [line.trim_end_matches('\r'), "\n"],
        None => [line, ""],
    });
    lines.collect::<String>().replace('\r', "\n")
}
