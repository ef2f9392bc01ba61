/// Turns byte offsets into line numbers. Offsets that are given in order cost one pass in all.
pub(crate) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    /// The line that holds this byte, counted from 1.
    pub(crate) fn line_at(&mut self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        let breaks = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        if offset >= self.offset {
            self.line += breaks(&self.text[self.offset..offset]);
        } else {
            self.line -= breaks(&self.text[offset..self.offset]);
        }
        self.offset = offset;
        self.line
    }
}
