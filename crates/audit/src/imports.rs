//! Pages that rest on an older import of a document.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use ziggurat_bronze::{ImportHeader, ImportMark, Record};
use ziggurat_canon::{Limit, PagePath, Sha256, VaultPath, text};
use ziggurat_loader::Survey;
use ziggurat_receipt::RefusalKind;

use crate::Topic;

/// The largest part that `import` writes, with room for its header.
const IMPORTED: Limit = Limit::new(128 << 10, "an imported file");

/// Each such page, and what can be done for it, given the files and records that wait.
pub(crate) fn outdated<'a>(
    survey: &'a Survey,
    inbox: &[VaultPath],
    notes: &[&Record],
) -> Vec<(Topic, &'a PagePath)> {
    let (catalog, vault) = (&survey.catalog, survey.snapshot.site().vault());
    let mark_of = |path: &VaultPath| -> Option<ImportMark> {
        let bytes = vault.read(path, IMPORTED).ok()?.bytes;
        ImportHeader::split(&text::markdown(&bytes).ok()?).map(|(header, text)| header.mark(text))
    };
    let waiting: HashMap<Sha256, Sha256> =
        inbox.par_iter().filter_map(mark_of).map(|it| (it.identity, it.text_sha256)).collect();
    let uncited: HashSet<_> = notes.iter().map(|record| record.path()).collect();

    let topic_of = |record: &Record| {
        let mark = record.import()?;
        if waiting.get(&mark.identity).is_some_and(|text| *text != mark.text_sha256) {
            return Some(Topic::NewerImport);
        }
        match catalog.newer_import(record) {
            Some(newer) if uncited.contains(newer.path()) => Some(Topic::NewerImport),
            Some(_) => Some(Topic::OlderImport),
            None => catalog.newest_import(&mark.identity).is_none().then_some(Topic::OlderImport),
        }
    };
    let pages = survey.pages().filter(|(page, ..)| !is_revoked(survey, page.path()));
    pages
        .filter_map(|(page, lineage, _)| {
            let records = lineage.iter().filter_map(|source| catalog.get(&source.path));
            Some((records.filter_map(topic_of).min()?, page.path()))
        })
        .collect()
}

fn is_revoked(survey: &Survey, page: &PagePath) -> bool {
    matches!(survey.verdict(page), Some(Err(out)) if out.reasons.contains(RefusalKind::Revoked))
}
