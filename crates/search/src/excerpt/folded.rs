//! A copy of a body that can be searched byte by byte.

use crate::text::fold::push_folded;

/// Folded text on one line, which knows where each part came from.
pub(super) struct Folded<'a> {
    original: &'a str,
    text: String,
    /// Offsets in `text` and in `original` that agree, wherever folding changed a length.
    anchors: Vec<(usize, usize)>,
}

impl<'a> Folded<'a> {
    pub(super) fn new(original: &'a str) -> Self {
        let (mut text, mut anchors) = (String::with_capacity(original.len()), Vec::new());
        let mut rest = original;
        while !rest.is_empty() {
            let (ascii, other) = rest.split_at(ascii_length(rest));
            text.push_str(ascii);
            let mut chars = other.chars();
            let length = text.len();
            chars.next().into_iter().for_each(|c| push_folded(c, &mut text));
            rest = chars.as_str();
            if text.len() - length != other.len() - rest.len() {
                anchors.push((text.len(), original.len() - rest.len()));
            }
        }
        text.make_ascii_lowercase();
        Self { original, text: text.replace('\n', " "), anchors }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The character boundary of the original that `offset` stands for. It never runs backwards.
    pub(super) fn original_offset(&self, offset: usize) -> usize {
        let (passed, ahead) =
            self.anchors.split_at(self.anchors.partition_point(|a| a.0 <= offset));
        let (folded, original) = passed.last().copied().unwrap_or_default();
        let limit = ahead.first().map_or(usize::MAX, |anchor| anchor.1);
        self.original.floor_char_boundary((original + offset - folded).min(limit))
    }
}

fn ascii_length(text: &str) -> usize {
    let whole_chunks =
        text.as_bytes().chunks_exact(32).take_while(|chunk| chunk.is_ascii()).count() * 32;
    whole_chunks + text.bytes().skip(whole_chunks).take_while(u8::is_ascii).count()
}
