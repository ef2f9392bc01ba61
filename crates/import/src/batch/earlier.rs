//! The files that were imported before, on any machine, whether captured or still in the inbox.

use std::collections::{BTreeMap, HashMap, HashSet};

use ziggurat_bronze::{ImportHeader, Record};
use ziggurat_canon::{Limit, Sha256, VaultPath, text};
use ziggurat_vault::layout;

use super::key;
use crate::inbox::{Inbox, latest_imports};

/// The largest part that is written, with room for its header.
const IMPORTED: Limit = Limit::new(128 << 10, "an imported file");

pub(super) struct Earlier {
    by_key: BTreeMap<String, Known>,
    /// The keys of the files that have had each text.
    by_text: HashMap<Sha256, Vec<String>>,
    origins: HashSet<String>,
}

pub(super) struct Known {
    /// The header of its latest import.
    pub header: ImportHeader,
    pub projects: Vec<String>,
    /// The hash of each part of each version.
    pub texts: HashSet<Sha256>,
    pub in_inbox: Vec<VaultPath>,
    pub was_imported_here: bool,
}

impl Earlier {
    pub(super) fn read(inbox: &Inbox) -> Self {
        let vault = inbox.site.vault();
        let mut known: HashMap<Sha256, Known> = HashMap::new();
        for (document, record) in latest_imports(&inbox.catalog) {
            let body = ziggurat_bronze::read(vault, record.path()).map(|(_, body)| body);
            let was_here = inbox.imported_here.contains(&document);
            known
                .extend(body.ok().and_then(|it| Known::of(&it, was_here)).map(|it| (document, it)));
        }
        for mark in inbox.catalog.records().iter().filter_map(Record::import) {
            known.entry(mark.document).and_modify(|it| _ = it.texts.insert(mark.text_sha256));
        }
        for path in vault.markdown_below(layout::IMPORT_INBOX).files {
            let Ok(file) = vault.read(&path, IMPORTED) else { continue };
            let body = text::markdown(&file.bytes).ok();
            let Some(waiting) = body.and_then(|body| Known::of(&body, true)) else { continue };
            let texts = waiting.texts.clone();
            let entry = known.entry(Sha256::of(&waiting.header.imported_from)).or_insert(waiting);
            entry.texts.extend(texts);
            entry.in_inbox.push(path);
        }

        let mut known: Vec<_> = known.into_values().collect();
        known.sort_by(|a, b| a.header.imported_from.cmp(&b.header.imported_from));
        let origins = known.iter().map(|it| it.header.imported_from.clone()).collect();
        let by_key: BTreeMap<_, _> =
            known.into_iter().map(|it| (key::of(&it.header.imported_from), it)).collect();
        let mut by_text: HashMap<_, Vec<_>> = HashMap::new();
        for (key, known) in &by_key {
            known.texts.iter().for_each(|text| by_text.entry(*text).or_default().push(key.clone()));
        }
        Self { by_key, by_text, origins }
    }

    pub(super) fn has_origin(&self, origin: &str) -> bool {
        self.origins.contains(origin)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Known> {
        self.by_key.get(key)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&String, &Known)> {
        self.by_key.iter()
    }

    /// The file with this key, or those in this folder, each with the rest of its key.
    pub(super) fn under<'a>(&'a self, top: &'a str) -> impl Iterator<Item = (&'a str, &'a Known)> {
        let later = self.by_key.range(top.to_owned()..);
        let alike = later.take_while(move |(key, _)| key.starts_with(top));
        alike.filter_map(move |(key, known)| Some((key::below(key, top)?, known)))
    }

    pub(super) fn with_text(&self, text: &Sha256) -> &[String] {
        self.by_text.get(text).map_or(&[], Vec::as_slice)
    }
}

impl Known {
    fn of(body: &str, was_imported_here: bool) -> Option<Self> {
        let (header, text) = ImportHeader::split(body)?;
        key::is_path(&header.imported_from).then(|| Self {
            header,
            projects: ImportHeader::projects_in(body),
            texts: [Sha256::of(text)].into(),
            in_inbox: Vec::new(),
            was_imported_here,
        })
    }
}
