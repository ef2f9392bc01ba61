//! How often pages were given to agents, on this machine and on those whose refs it fetches.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::Serialize;
use ziggurat_canon::{PagePath, Timestamp};
use ziggurat_state::{Counts, Link, Period, Site};

use crate::{machines, moved::counted};

/// The counts of some days, added up. Other machines' counts are their own claims.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pages: BTreeMap<PagePath, Tally>,
    /// How many machines were counted, this one included.
    pub machines: usize,
}

#[derive(Clone, Debug, Default)]
struct Tally {
    given: u64,
    people: BTreeSet<Option<String>>,
    last_given: Option<String>,
}

/// The use of one page. It displays as "given 3 times, to 2 people, last on 2026-01-02".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PageUse {
    /// The page.
    pub path: PagePath,
    /// How often an agent was given its text, or a part of it.
    pub given: u64,
    /// How many people's agents were.
    pub people: usize,
    /// The last date on which one was, in UTC.
    pub last_given: Option<String>,
}

impl Usage {
    /// Counts are kept for this long.
    pub const LONGEST: Period = Period::days(Counts::DAYS.unsigned_abs());

    /// The days from `period` ago until today.
    pub fn of(site: &Site, period: Period, now: Timestamp) -> Self {
        let own = (Link::load(site).ok().flatten().map(|it| it.name), Counts::load(site, now));
        let others = machines(site)
            .into_iter()
            .filter(|it| it.name.is_some())
            .map(|it| (it.name, it.counts));
        // A clock may be a day ahead of this one.
        let (dates, mut usage) =
            (period.before(now).date()..=now.plus_days(1).date(), Self::default());
        for (name, counts) in others.chain([own]) {
            usage.machines += 1;
            let is_date = |it: &String| format!("{it}T00:00:00Z").parse::<Timestamp>().is_ok();
            for (date, pages) in
                counts.0.into_iter().filter(|(it, _)| dates.contains(it) && is_date(it))
            {
                for (page, given) in pages.into_iter().filter(|(_, given)| *given > 0) {
                    let tally = usage.pages.entry(page).or_default();
                    tally.given += u64::from(given);
                    tally.people.insert(name.clone());
                    tally.last_given = tally.last_given.take().max(Some(date.clone()));
                }
            }
        }
        usage
    }

    /// The use of one page, which may be none.
    pub fn of_page(&self, path: &PagePath) -> PageUse {
        let Tally { given, people, last_given } = self.pages.get(path).cloned().unwrap_or_default();
        PageUse { path: path.clone(), given, people: people.len(), last_given }
    }
}

impl fmt::Display for PageUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(last) = &self.last_given else { return f.write_str("never given") };
        let people = if self.people == 1 { "person" } else { "people" };
        let times = counted(usize::try_from(self.given).unwrap_or(usize::MAX), "time");
        write!(f, "given {times}, to {} {people}, last on {last}", self.people)
    }
}
