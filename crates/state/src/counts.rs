//! How often this machine's agents were given each page, by day. No prompt is kept.

use std::{collections::BTreeMap, io::Write};

use cap_std::fs::OpenOptions;
use serde::{Deserialize, Serialize};
use ziggurat_canon::{PagePath, Timestamp};

use crate::{Site, home};

/// Has one file for each day, named by its date, with a line for each time that a page was given.
const FOLDER: &str = "counts";

/// For each date in UTC, how often each page was given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts(pub BTreeMap<String, BTreeMap<PagePath, u32>>);

impl Counts {
    /// How many days are kept.
    pub const DAYS: i64 = 90;

    /// Counts each of these pages once more. If that fails, a count is only too low.
    pub fn add<'a>(site: &Site, pages: impl IntoIterator<Item = &'a str>, now: Timestamp) {
        let lines: String = pages.into_iter().flat_map(|page| [page, "\n"]).collect();
        let append = || {
            let folder = home::create(&site.own_path(FOLDER).ok()?).ok()?;
            let file = folder.open_with(now.date(), OpenOptions::new().create(true).append(true));
            // One write, so that the lines of two hooks do not mix.
            file.ok()?.write_all(lines.as_bytes()).ok()
        };
        if !lines.is_empty() {
            append();
        }
    }

    /// The counts of the last 90 days. Older ones are removed.
    pub fn load(site: &Site, now: Timestamp) -> Self {
        let (mut counts, oldest) = (Self::default(), now.plus_days(-Self::DAYS).date());
        let folder = site.own_path(FOLDER).ok().and_then(|path| home::open(&path).ok()?);
        let Some(folder) = folder else { return counts };
        let names = folder.entries().into_iter().flatten().flatten().map(|it| it.file_name());
        for date in names.flat_map(|name| name.into_string()) {
            if date < oldest {
                let _ = folder.remove_file(&date);
                continue;
            }
            let lines = folder.read_to_string(&date).unwrap_or_default();
            let day = counts.0.entry(date).or_default();
            lines.lines().flat_map(str::parse).for_each(|page| *day.entry(page).or_default() += 1);
        }
        counts
    }
}
