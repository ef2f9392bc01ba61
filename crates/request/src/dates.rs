//! The date of a receipt. Without history, dates order decisions.

use ziggurat_canon::{Limit, PagePath, Timestamp};
use ziggurat_loader::{KnownDecisions, Loader};
use ziggurat_receipt::{
    Policy,
    v1::{self, NoMemo},
    v3::Entry,
};
use ziggurat_state::Site;

use crate::RequestError;

/// The earliest date from `now` on at which each entry outranks the known decisions on its page. A
/// colleague's clock may be a little ahead.
pub(crate) fn date_of(
    entries: &[Entry],
    site: &Site,
    known: &KnownDecisions,
    now: Timestamp,
) -> Result<Timestamp, RequestError> {
    let (mut date, mut admitted) = (now, None);
    for entry in entries.iter().filter(|_| !known.policy().has_history()) {
        let earliest = match entry {
            Entry::Admit { target_path: page, .. } => {
                let earliest = known.latest(page).map(|last| last.plus_milliseconds(1));
                admitted = admitted.max(Some((earliest, page)));
                earliest
            }
            Entry::Revoke { target_path: page, .. } => {
                known.latest(page).max(v1_date(site, known.policy(), page))
            }
            _ => None,
        };
        date = earliest.map_or(date, |it| it.max(date));
    }
    match admitted.filter(|_| date.is_future(now)) {
        Some((_, page)) => Err(RequestError::FutureDecision(page.clone())),
        None => Ok(date),
    }
}

pub(crate) fn v1_date(site: &Site, policy: &Policy, path: &PagePath) -> Option<Timestamp> {
    let receipt =
        v1::Receipt::parse(&site.vault().read(&path.receipt_v1(), Limit::RECEIPT_V1).ok()?.bytes)
            .ok()?;
    let verified = Loader::plain(site)
        .page(path)
        .ok()
        .and_then(|page| receipt.verify(&page.subject(&[]), policy, &NoMemo).ok());
    verified.map(|verified| verified.decided_at()).or_else(|| receipt.signed_time(policy))
}
