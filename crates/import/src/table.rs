//! Markdown tables, and CSV files as such.

use crate::limits::PART_LIMIT;
use crate::skip::SkipReason;

/// The first row is the header. A long table becomes several that each repeat it, so that every
/// part of the document says what its columns are.
pub(crate) fn markdown(rows: &[Vec<impl AsRef<str>>]) -> String {
    let Some((first, rest)) = rows.split_first() else { return String::new() };
    let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
    let padding = " |".repeat(columns - first.len());
    let header = format!("{}{padding}\n|{}", row(first), " --- |".repeat(columns));
    let (mut text, mut start) = (header.clone(), 0);
    for line in rest.iter().map(|cells| row(cells)) {
        if text.len() - start > PART_LIMIT * 2 / 3 && header.len() < PART_LIMIT / 8 {
            start = text.len();
            text.extend(["\n\n", &header]);
        }
        text.extend(["\n", &line]);
    }
    text
}

fn row(cells: &[impl AsRef<str>]) -> String {
    let flat = |cell: &str| cell.split_whitespace().collect::<Vec<_>>().join(" ");
    let cells: Vec<_> = cells.iter().map(|cell| flat(cell.as_ref()).replace('|', "\\|")).collect();
    format!("| {} |", cells.join(" | "))
}

pub(crate) fn from_csv(text: &str) -> Result<String, SkipReason> {
    // A spreadsheet writes semicolons where the comma is the decimal mark.
    let header = text.lines().find(|line| line.contains([',', ';', '\t'])).unwrap_or_default();
    let count = |delimiter: &u8| header.bytes().filter(|byte| byte == delimiter).count();
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
    let mut reading = csv::ReaderBuilder::new();
    reading.has_headers(false).flexible(true).delimiter(delimiter);
    let mut rows = Vec::new();
    for record in reading.from_reader(text.as_bytes()).into_records() {
        let record = record.map_err(|error| SkipReason::from_io(&error.into()))?;
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            rows.push(record.iter().map(str::to_owned).collect());
        }
    }
    // A report may have a title above its header.
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let (titles, table) = rows.split_at(rows.iter().position(|row| filled(row) > 1).unwrap_or(0));
    let titles: String = titles.iter().map(|row| format!("{}\n\n", row.concat().trim())).collect();
    Ok(titles + &markdown(table) + "\n")
}
