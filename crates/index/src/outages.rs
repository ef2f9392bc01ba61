//! What a reader knows of the signed pages that are out, and of those that have come back.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use ziggurat_canon::{PagePath, Timestamp, VaultPath, project::Scope};
use ziggurat_gold::{GoldPage, Verdict};
use ziggurat_loader::{Doubt, Gate};
use ziggurat_vault::Stamp;

use crate::{LeftOut, left_out::is_outage, overview::Audience};

/// Up to this many pages are judged for every request.
const FEW_PAGES: usize = 64;
/// More are judged again only after a millisecond for each this many, so that a large outage takes
/// a bounded share of a server's time.
const PAGES_PER_MILLISECOND: usize = 4;
/// A hook makes many requests for one prompt, and need judge the pages only for the first.
const HURRIED_PAUSE_MILLISECONDS: i64 = 1_000;

/// The listed pages that did not verify when a request met them.
pub(crate) type Withheld = Arc<Mutex<BTreeSet<VaultPath>>>;

#[derive(Default)]
pub(crate) struct Outages {
    left_out: LeftOut,
    stamp: Option<Stamp>,
    judged_at: Option<Timestamp>,
    still_out: BTreeMap<PagePath, Audience>,
    pub(crate) withheld: Withheld,
    pub(crate) is_in_a_hurry: bool,
}

impl Outages {
    /// Judges the pages that the build left out, and gives those that pass now. Gives nothing if
    /// the last result still stands, which it does not for a `new_index`.
    pub(crate) fn retry(
        &mut self,
        gate: &Gate,
        new_index: bool,
        now: Timestamp,
    ) -> Result<Option<Vec<GoldPage>>, Doubt> {
        let vault = gate.loader().vault();
        let stamp = LeftOut::path().and_then(|path| vault.stamp(path.as_str()));
        if !Stamp::holds(self.stamp, stamp) {
            let is_missing = stamp == Some(Stamp::MISSING);
            let listed = if is_missing { LeftOut::default() } else { LeftOut::read(vault) };
            self.left_out = listed.with_pages_served_at(gate.loader().site());
            (self.stamp, self.judged_at) = (stamp, None);
        }
        let count = self.left_out.candidates(now).count();
        let pause = if count > FEW_PAGES { (count / PAGES_PER_MILLISECOND) as i64 } else { 0 };
        let pause = pause + if self.is_in_a_hurry { HURRIED_PAUSE_MILLISECONDS } else { 0 };
        let is_recent = |then: Timestamp| (then..then.plus_milliseconds(pause)).contains(&now);
        if !new_index && self.judged_at.is_some_and(is_recent) {
            return Ok(None);
        }
        let mut back = Vec::new();
        self.judged_at = None;
        self.still_out.clear();
        for path in self.left_out.candidates(now) {
            // This machine may remember an admit whose receipt has gone missing.
            let is_signed = || !self.left_out.was_unsigned(path) || gate.knows(path);
            let out = match gate.loader().page(path).map(|page| gate.judge(&page, now)) {
                Ok(Err(doubt)) => return Err(doubt),
                Ok(Ok(Ok(gold))) => {
                    back.push(gold);
                    continue;
                }
                Ok(Ok(verdict)) => audience_if_outage(verdict),
                Err(_) => Some((path.clone(), Audience::default())),
            };
            self.still_out.extend(out.filter(|_| is_signed()));
        }
        self.judged_at = Some(now);
        Ok(Some(back))
    }

    /// Whether no page was out at the last request, as far as this reader has seen.
    pub(crate) fn is_empty(&self) -> bool {
        self.still_out.is_empty() && self.withheld.lock().is_empty()
    }

    pub(crate) fn pages_out(
        &self,
        gate: &Gate,
        scope: Scope<'_>,
        now: Timestamp,
    ) -> Result<Vec<PagePath>, Doubt> {
        let mut out = self.still_out.clone();
        for path in self.withheld.lock().iter().flat_map(PagePath::try_from) {
            out.extend(match gate.loader().page(&path) {
                Ok(page) => audience_if_outage(gate.judge(&page, now)?),
                // A revocation removes the file, so only the next build can tell.
                Err(_) => {
                    gate.loader().vault().is_taken(&path).then(|| (path, Audience::default()))
                }
            });
        }
        out.retain(|_, audience| audience.is_in(scope));
        Ok(out.into_keys().collect())
    }
}

fn audience_if_outage(verdict: Verdict) -> Option<(PagePath, Audience)> {
    let page = verdict.err().filter(|rejection| is_outage(rejection))?.page;
    Some((page.path().clone(), Audience::of(&page)))
}
