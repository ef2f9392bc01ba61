//! Shapes that several commands print. Untrusted text is always printed after a `│`, so that it
//! cannot pass for Ziggurat's own words, and its secrets are masked.

use comfy_table::{Table, presets};
use ziggurat::{
    Finding, Reason,
    review::{Concealed, DiffLine, LineChange, NumberedLine, masked, masked_lines},
    text::{self, hidden},
};

use crate::terminal::{BAD, FAINT, GOOD, PLAIN, STRONG, Stream, WARN};

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn heading(to: Stream, title: impl std::fmt::Display) {
    to.line("");
    to.styled(&[(STRONG, &title)]);
}

pub(crate) fn listing(to: Stream, whole: &str, concealed: &[Concealed]) {
    listing_after(to, whole, 0, concealed);
}

/// A text without its first lines. The others keep their numbers.
pub(crate) fn listing_after(to: Stream, whole: &str, left_out: usize, concealed: &[Concealed]) {
    for (text, number) in text::lines(&masked(whole)).zip(1..).skip(left_out) {
        numbered_line(to, number, text, false, concealed);
    }
}

/// A quote with the lines around it.
pub(crate) fn quoted(to: Stream, lines: &[NumberedLine], concealed: &[Concealed]) {
    for (line, text) in lines.iter().zip(masked_lines(lines.iter().map(|line| &*line.text))) {
        numbered_line(to, line.number, &text, line.quoted, concealed);
    }
}

/// Numbered lines with their secrets, for the one who is about to sign them.
pub(crate) fn unmasked(to: Stream, lines: &[(usize, String)]) {
    lines.iter().for_each(|(number, text)| numbered_line(to, *number, text, false, &[]));
}

fn numbered_line(to: Stream, number: usize, text: &str, quoted: bool, concealed: &[Concealed]) {
    let (mark, style) = if quoted { ('>', STRONG) } else { (' ', PLAIN) };
    to.styled(&[(FAINT, &format_args!("{mark}{number:>4} │ ")), (style, &text)]);
    for found in Concealed::on_line(concealed, number) {
        to.styled(&[(WARN, &format_args!("      ^ hidden: {}", found.kind))]);
    }
}

pub(crate) fn diff(to: Stream, lines: &[DiffLine]) {
    let texts = masked_lines(lines.iter().map(|line| &*line.text));
    for (DiffLine { change, .. }, text) in lines.iter().zip(&texts) {
        let style = match change {
            LineChange::Added => GOOD,
            LineChange::Removed => BAD,
            LineChange::Same | LineChange::Gap => FAINT,
        };
        to.styled(&[(FAINT, &"      │"), (style, &change.sign()), (style, text)]);
    }
}

pub(crate) fn warnings(to: Stream, warnings: &[impl std::fmt::Display]) {
    warnings.iter().for_each(|warning| to.labelled(WARN, "!", warning));
}

pub(crate) fn finding(to: Stream, Finding { path, code, detail, line, .. }: &Finding) {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    let detail =
        detail.strip_prefix(&format!("line {}: ", line.trim_start_matches(':'))).unwrap_or(detail);
    to.styled(&[
        (STRONG, &format_args!("{path}{line}")),
        (PLAIN, &format_args!(": {detail} ")),
        (FAINT, &format_args!("[{code}]")),
    ]);
}

pub(crate) fn reason(to: Stream, page: &str, Reason { code, message, path, .. }: &Reason) {
    let elsewhere = if path == page { String::new() } else { format!("{path}: ") };
    to.styled(&[
        (PLAIN, &format_args!("    {elsewhere}{message} ")),
        (FAINT, &format_args!("[{code}]")),
    ]);
}

pub(crate) fn table<const N: usize>(
    to: Stream,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header);
    table.add_rows(rows.map(|row| row.map(|cell| hidden::reveal_line(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    for (index, line) in table.lines().enumerate() {
        to.styled(&[(if index == 0 { FAINT } else { PLAIN }, &line.trim_end())]);
    }
}
