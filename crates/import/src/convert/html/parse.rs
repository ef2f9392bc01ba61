//! Parses a page, giving up early on one that nests too deep.

use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, parse_document};
use scraper::{Html, HtmlTreeSink};

use crate::limits::NESTING_LIMIT;
use crate::skip::SkipReason;

const CHUNK: usize = 8 * 1024;

/// Parsing takes time in the square of the depth, so the depth is sampled along the way.
pub(super) fn parse(mut text: &str) -> Result<Html, SkipReason> {
    let mut parser = parse_document(HtmlTreeSink::new(Html::new_document()), ParseOpts::default());
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(text.floor_char_boundary(CHUNK));
        parser.process(chunk.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        let newest = page.tree.nodes().next_back();
        if newest.is_some_and(|node| node.ancestors().skip(1).count() > NESTING_LIMIT) {
            return Err(SkipReason::TooDeep);
        }
        text = rest;
    }
    Ok(parser.finish())
}
