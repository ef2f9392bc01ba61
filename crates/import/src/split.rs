//! Cuts a long text into parts.
//!
//! A cut depends only on the text before the limit, so appending never moves an earlier one.

use crate::fence::Fence;

/// Where a part may begin, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    Line,
    Paragraph,
    Subheading,
    /// A heading of level 1 or 2, which is also how a conversation's turns begin.
    Heading,
}

/// `limit` must leave room for any one character.
pub(crate) fn split(text: &str, limit: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = text;
    let mut fence = Fence::default();
    while rest.len() > limit {
        let window = &rest[..rest.floor_char_boundary(limit)];
        let (part, tail) = rest.split_at(best_cut(window, fence));
        part.lines().for_each(|line| fence.pass(line));
        parts.push(part);
        rest = tail;
    }
    parts.push(rest);
    parts
}

fn best_cut(window: &str, mut fence: Fence) -> usize {
    // An early seam would leave a scrap, such as a title with nothing under it.
    let earliest = (window.len() / 4).max(1);
    let mut best = None;
    let mut offset = 0;
    let mut after_blank = false;
    for line in window.split_inclusive('\n') {
        let seam = match heading_level(line) {
            _ if fence.is_open() => Seam::Line,
            Some(1 | 2) => Seam::Heading,
            Some(_) => Seam::Subheading,
            None if after_blank => Seam::Paragraph,
            None => Seam::Line,
        };
        if offset >= earliest {
            best = best.max(Some((seam, offset)));
        }
        fence.pass(line);
        after_blank = line.trim().is_empty();
        offset += line.len();
    }
    let after_word = || window.rfind(' ').map(|space| space + 1).filter(|&cut| cut >= earliest);
    best.map(|(_, offset)| offset).or_else(after_word).unwrap_or(window.len())
}

fn heading_level(line: &str) -> Option<usize> {
    let level = line.bytes().take_while(|&byte| byte == b'#').count();
    ((1..=6).contains(&level) && line[level..].starts_with(' ')).then_some(level)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::split;

    const TEXT: &str = "(\n|\n\n|\n## |\n```\n| |word|窯|🌿){0,120}";

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn parts_fit_and_join_to_the_whole(text in TEXT, limit in 4..80usize) {
            let parts = split(&text, limit);
            prop_assert!(parts.iter().all(|part| part.len() <= limit));
            prop_assert_eq!(parts.concat(), text);
        }

        #[test]
        fn appending_leaves_earlier_parts_alone(text in TEXT, more in TEXT, limit in 4..80usize) {
            let longer = format!("{text}{more}");
            let before = split(&text, limit);
            prop_assert!(split(&longer, limit).starts_with(&before[..before.len() - 1]));
        }
    }

    #[test]
    fn headings_come_before_paragraphs_lines_and_words() {
        let first = |text| split(text, 24)[0];
        assert_eq!(first("opening\n## A\n\n### B\n\nand the rest"), "opening\n");
        assert_eq!(first("opening\n\none\ntwo\nand the rest"), "opening\n\n");
        assert_eq!(first("opening\none two three and the rest"), "opening\n");
        assert_eq!(first("opening one two threeandtherest"), "opening one two ");
    }

    #[test]
    fn a_comment_in_a_code_block_is_no_heading() {
        assert_eq!(split("opening\n\n```\n# note\nmore code\n```\n", 26)[0], "opening\n\n");
    }
}
