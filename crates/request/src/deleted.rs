//! Pages that were deleted and not revoked. Anyone who can write to the vault can bring them back.

use std::collections::BTreeSet;

use ziggurat_canon::{PagePath, Timestamp};
use ziggurat_loader::Survey;
use ziggurat_vault::layout;

use crate::dates::v1_date;

/// The paths that have no file, although a signature for them still counts.
pub fn deleted_pages(survey: &Survey, now: Timestamp) -> BTreeSet<PagePath> {
    let (site, ledger) = (survey.snapshot.site(), survey.snapshot.ledger());
    let is_gone = |path: &PagePath| survey.verdict(path).is_none() && !site.vault().is_taken(path);
    let is_signed = |path: &&PagePath| !ledger.versions(path, now).is_empty();
    let mut deleted: BTreeSet<_> =
        ledger.pages().filter(|path| is_gone(path)).filter(is_signed).cloned().collect();

    let receipts = site.vault().list(layout::AUTHORIZATIONS).unwrap_or_default();
    let of_v1 = receipts.iter().filter_map(|receipt| {
        let name = receipt.name().strip_suffix(".authorization.json")?;
        format!("{}/{name}", layout::KNOWLEDGE).parse::<PagePath>().ok()
    });
    deleted.extend(of_v1.filter(|path| {
        is_gone(path)
            && !ledger.is_page_revoked(path)
            && v1_date(site, ledger.policy(), path).is_some()
    }));
    deleted
}
