//! Follows Markdown line by line to tell code blocks from prose.

/// The mark and length of the open code fence.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fence(Option<(char, usize)>);

impl Fence {
    pub(crate) fn is_open(self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn pass(&mut self, line: &str) {
        let line = line.trim();
        let Some(mark @ ('`' | '~')) = line.chars().next() else { return };
        let info = line.trim_start_matches(mark);
        let length = line.len() - info.len();
        match self.0 {
            None if length >= 3 && !info.contains(mark) => self.0 = Some((mark, length)),
            Some((open, least)) if open == mark && length >= least && info.is_empty() => {
                self.0 = None
            }
            _ => {}
        }
    }
}

/// A run of at least `least` backticks that nothing in `code` can close.
pub(crate) fn backticks_around(code: &str, least: usize) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest_run + 1))
}
