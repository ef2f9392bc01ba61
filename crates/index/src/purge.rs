//! What a build does about records that were erased.

use std::collections::HashSet;

use ziggurat_canon::{BronzePath, PagePath};
use ziggurat_gold::PageText;
use ziggurat_loader::Survey;
use ziggurat_state::{Erased, StateError};

/// The records that were revoked and are gone from the vault, with the pages that went with them.
pub fn erased_in(survey: &Survey) -> Erased {
    let (snapshot, mut erased) = (&survey.snapshot, Erased::default());
    erased.sources.extend(snapshot.ledger().revoked_sources());
    if erased.sources.is_empty() {
        return erased;
    }
    let present: HashSet<_> = survey.catalog.records().iter().map(|it| it.sha256()).collect();
    erased.sources.retain(|hash| !present.contains(hash));
    let is_still_erased = |page: &PagePath| {
        !snapshot.site().vault().is_taken(page) && snapshot.ledger().is_page_revoked(page)
    };
    for Erased { pages, receipts, .. } in Erased::all(snapshot.history()) {
        erased.pages.extend(pages.into_iter().filter(is_still_erased));
        erased.receipts.extend(receipts);
    }
    erased
}

/// Purges the state and cache folders of what was erased, unless that was done before. Says whether
/// the caches must now be built again.
///
/// # Errors
///
/// Fails if a file cannot be removed.
pub fn purge(survey: &Survey, erased: &Erased) -> Result<bool, StateError> {
    let (site, vault) = (survey.snapshot.site(), survey.snapshot.site().vault());
    let is_missing =
        |source: &String| source.parse().is_ok_and(|it: BronzePath| !vault.is_taken(&it));
    let is_gone = |page: &PagePath, last_text: &str| {
        let last = PageText::parse(page.clone(), last_text.as_bytes());
        !vault.is_taken(page)
            || last.is_ok_and(|it| it.page().fields().sources.iter().any(is_missing))
    };
    // Another build must not write a cache from the old files meanwhile.
    let _lock = (!erased.sources.is_empty()).then(|| site.lock("build"));
    site.purge(erased, &is_gone)
}
