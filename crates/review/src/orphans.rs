//! What is left in the vault of an imported file that is gone.

use std::collections::HashMap;

use ziggurat_bronze::Record;
use ziggurat_canon::Sha256;
use ziggurat_cmdline::Step;

use crate::Queue;

impl Queue<'_> {
    /// Each page and waiting note that came from one of these imported documents: its path, what
    /// `gone` has for the document, and the step that withdraws it.
    pub fn orphans<T: Copy>(&self, gone: &HashMap<Sha256, T>) -> Vec<(String, T, Step)> {
        let (survey, mut orphans) = (self.survey, Vec::new());
        let source_of = |record: &Record| gone.get(&record.import()?.document).copied();
        for (page, lineage, _) in survey.pages() {
            let is_revoked =
                matches!(survey.verdict(page.path()), Some(Err(out)) if out.is_revoked());
            let mut records = lineage.iter().filter_map(|source| survey.catalog.get(&source.path));
            if let Some(source) = records.find_map(source_of).filter(|_| !is_revoked) {
                let (page, reason) = (page.path().clone(), "Its source is gone.".into());
                orphans.push((page.to_string(), source, Step::RevokePage { page, reason }));
            }
        }
        orphans.extend(self.notes().into_iter().filter_map(|note| {
            Some((
                note.path().to_string(),
                source_of(note)?,
                Step::Dismiss { id: note.sha256().short() },
            ))
        }));
        orphans
    }
}
