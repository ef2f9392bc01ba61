//! Parses a page in the encoding that it declares, and gives up early if it nests too deep.

use encoding_rs::{Encoding, UTF_8};
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, TokenizerResult, parse_document};
use scraper::{Html, HtmlTreeSink};

use crate::limits::NESTING_LIMIT;
use crate::skip::SkipReason;
use crate::text;

const CHUNK: usize = 8 * 1024;

/// As in a browser, a byte-order mark outranks the page's declaration.
pub(super) fn parse(bytes: &[u8]) -> Result<Html, SkipReason> {
    // The declaration is ASCII, so a first reading as UTF-8 finds it whatever the encoding is.
    let (page, declared) = parse_text(&UTF_8.decode(bytes).0)?;
    let encoding = declared.map_or(UTF_8, Encoding::output_encoding);
    let text = text::decode_as(encoding, bytes)?;
    if encoding == UTF_8 && !bytes.contains(&b'\r') { Ok(page) } else { Ok(parse_text(&text)?.0) }
}

/// Parsing takes time in the square of the depth, so the depth is sampled along the way.
fn parse_text(mut text: &str) -> Result<(Html, Option<&'static Encoding>), SkipReason> {
    let parser = parse_document(HtmlTreeSink::new(Html::new_document()), ParseOpts::default());
    let mut declared = None;
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(text.floor_char_boundary(CHUNK));
        parser.input_buffer.push_back(chunk.into());
        loop {
            match parser.tokenizer.feed(&parser.input_buffer) {
                TokenizerResult::Done => break,
                TokenizerResult::EncodingIndicator(label) => {
                    declared = declared.or(Encoding::for_label(label.as_bytes()));
                }
                TokenizerResult::Script(_) => {}
            }
        }
        let page = parser.tokenizer.sink.sink.0.borrow();
        let newest = page.tree.nodes().next_back();
        if newest.is_some_and(|node| node.ancestors().skip(1).count() > NESTING_LIMIT) {
            return Err(SkipReason::TooDeep);
        }
        text = rest;
    }
    Ok((parser.finish(), declared))
}
