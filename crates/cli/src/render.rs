//! Shapes that several commands print. Untrusted text always stands behind a gutter, so that it
//! cannot pass for Ziggurat's own words.

use comfy_table::{Table, presets};
use ziggurat_canon::{Finding, hidden, text};
use ziggurat_gold::Reason;
use ziggurat_review::{Change, Concealed, DiffLine};

use crate::terminal::{BAD, FAINT, GOOD, PLAIN, STRONG, Stream, WARN};

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn heading(to: Stream, title: impl std::fmt::Display) {
    to.line("");
    to.styled(&[(STRONG, &title)]);
}

pub(crate) fn listing(to: Stream, whole: &str, concealed: &[Concealed]) {
    numbered(
        to,
        text::lines(whole).zip(1..).map(|(text, number)| (number, text, false)),
        concealed,
    );
}

/// Lines, each with its number and whether it is quoted.
pub(crate) fn numbered<'a>(
    to: Stream,
    lines: impl Iterator<Item = (usize, &'a str, bool)>,
    concealed: &[Concealed],
) {
    for (number, text, quoted) in lines {
        let (mark, style) = if quoted { ('>', STRONG) } else { (' ', PLAIN) };
        to.styled(&[(FAINT, &format_args!("{mark}{number:>4} │ ")), (style, &text)]);
        for found in Concealed::on_line(concealed, number) {
            to.styled(&[(WARN, &format_args!("      ^ hidden: {}", found.kind))]);
        }
    }
}

pub(crate) fn diff(to: Stream, lines: &[DiffLine]) {
    for DiffLine { change, text } in lines {
        let style = match change {
            Change::Added => GOOD,
            Change::Removed => BAD,
            Change::Same | Change::Gap => FAINT,
        };
        to.styled(&[(FAINT, &"      │"), (style, &change.sign()), (style, text)]);
    }
}

pub(crate) fn warnings(to: Stream, warnings: &[String]) {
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
