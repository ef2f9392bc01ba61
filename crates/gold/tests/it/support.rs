//! The tests of `loader` use this file too.
#![allow(dead_code, unused_imports, reason = "each crate uses a part")]

use std::path::PathBuf;

use camino::Utf8PathBuf;
use ziggurat_canon::Timestamp;
use ziggurat_gold::{PageText, Verdict};
use ziggurat_loader::{Depth, Gatekeeper, Loader, Survey, VaultSnapshot};
use ziggurat_state::{Home, Site};
pub(crate) use ziggurat_testkit::seeded;
use ziggurat_testkit::{Page, Vault, seconds_ago};
use ziggurat_vault::Root;

pub(crate) const REVIEWED: &str = "2026-01-01T00:00:00Z";
pub(crate) const NOW: &str = "2026-01-20T12:00:00Z";
/// The body of the record that [`page`] cites.
pub(crate) const EVIDENCE: &str = "The rota says sunrise.\n";
pub(crate) const ADMITTED: [&str; 0] = [];

pub(crate) fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

/// Midnight of this day of January 2026.
pub(crate) fn day(number: u8) -> String {
    format!("2026-01-{number:02}T00:00:00Z")
}

/// The vault as a new process sees it.
pub(crate) fn site(vault: &Vault) -> Site {
    let utf8 = |path: PathBuf| Utf8PathBuf::try_from(path).unwrap();
    let home = Home::new(&utf8(vault.outside("state")), &utf8(vault.outside("cache")));
    Site::new(Root::open(&utf8(vault.root.clone())).unwrap().reader(), home)
}

/// Writes a page that only lacks a signature, and its source.
pub(crate) fn page(vault: &Vault, name: &str) -> Page {
    let page = Page::new(name, "Water at sunrise.\n", &[&vault.record("rota", EVIDENCE)]);
    let page = page.with("reviewed_at", REVIEWED).with("last_verified", REVIEWED);
    vault.put(&page);
    page
}

pub(crate) fn signed_page(vault: &Vault, name: &str) -> Page {
    let page = page(vault, name);
    vault.put_signed(&page);
    page
}

pub(crate) fn source_of(page: &Page) -> &str {
    page.fields["sources"][0].as_str().unwrap()
}

pub(crate) fn parsed(page: &Page) -> PageText {
    PageText::parse(page.path.parse().unwrap(), page.text().as_bytes()).unwrap()
}

/// The verdict on the file that stands at the page's path.
pub(crate) fn weigh(evidence: &VaultSnapshot, page: &Page, now: &str) -> Verdict {
    evidence.admit(&evidence.loader().page(&page.path.parse().unwrap()).unwrap(), time(now))
}

pub(crate) fn verdict(vault: &Vault, page: &Page, now: &str) -> Verdict {
    weigh(&VaultSnapshot::take(&site(vault)).unwrap(), page, now)
}

pub(crate) fn codes_of(verdict: Verdict) -> Vec<&'static str> {
    let Err(rejection) = verdict else { return Vec::new() };
    assert!(!rejection.reasons.is_empty(), "a page is out for no reason");
    rejection.reasons.codes()
}

pub(crate) fn codes(vault: &Vault, page: &Page) -> Vec<&'static str> {
    codes_of(verdict(vault, page, NOW))
}

pub(crate) fn survey(vault: &Vault) -> Survey {
    Survey::take(VaultSnapshot::take(&site(vault)).unwrap(), time(NOW))
}

pub(crate) fn findings(survey: &Survey) -> Vec<(&str, &str)> {
    survey.findings.iter().map(|finding| (&*finding.path, finding.code)).collect()
}

/// Remembers what a build does.
pub(crate) fn build(vault: &Vault) {
    let (mut keeper, loader) = (Gatekeeper::default(), Loader::plain(&site(vault)));
    let survey =
        Survey::take(keeper.snapshot(&loader, Depth::Files).unwrap(), time(&seconds_ago(0)));
    keeper.remember_build(&survey, ziggurat_canon::Sha256::of("")).unwrap();
}
