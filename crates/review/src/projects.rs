//! A note belongs to the project where it was written, until a reviewer widens it.

use ziggurat_bronze::Record;
use ziggurat_canon::project::{Scope, stands_for};
use ziggurat_gold::PageFields;
use ziggurat_loader::Survey;

use crate::{Advisor, Known, Note};

/// The projects that any of these records, given by path, was written in or imported for.
pub fn projects_of_sources(sources: &[String], survey: &Survey) -> Vec<String> {
    let records = sources.iter().filter_map(|path| survey.catalog.cited(path));
    let may_have_one = |record: &&Record| record.is_agent_note() || record.import().is_some();
    let vault = survey.snapshot.site().vault();
    let notes = records.filter(may_have_one).filter_map(|record| Note::read(record, vault).ok());
    let mut projects: Vec<_> = notes.flat_map(|note| note.projects).collect();
    projects.sort();
    projects.dedup();
    projects
}

/// A sentence that says so, if a page would take a new source beyond the projects that it is from.
/// `earlier` are the sources that the page already had.
pub fn widening(page: &PageFields, earlier: &[String], survey: &Survey) -> Option<String> {
    let new: Vec<_> = page.sources.iter().filter(|it| !earlier.contains(it)).cloned().collect();
    let own = projects_of_sources(&new, survey);
    let is_own = |name: &String| Scope::Folder(&own).includes(std::slice::from_ref(name));
    let audience = match &page.projects[..] {
        _ if own.is_empty() => return None,
        [] => "all projects".into(),
        names if names.iter().all(is_own) => return None,
        names => names.join(", "),
    };
    Some(format!("Its note is from {}, but the page is for {audience}.", own.join(", ")))
}

impl Advisor<'_> {
    /// A sentence for each name that matches no known project.
    ///
    /// Known are the projects in `here`, and those of every page and waiting note, apart from the
    /// records in `own`.
    pub fn unknown_projects(
        &self,
        names: &[String],
        here: &[String],
        own: &[&Record],
    ) -> Vec<String> {
        let vouches = |text: &Known<'_>| match text {
            Known::Page(_) => true,
            Known::Waiting(record) => own.iter().all(|it| it.sha256() != record.sha256()),
            Known::TurnedDown(_) => false,
        };
        let is_known = |name: &String| {
            let matches = |known: &String| stands_for(name, known) || stands_for(known, name);
            let mut others = self.neighbourhood().projects().iter();
            here.iter().any(matches)
                || others.any(|(project, texts)| matches(project) && texts.iter().any(vouches))
        };
        let unknown = names.iter().filter(|name| !is_known(name));
        unknown
            .map(|name| format!("“{name}” matches no known project: it is new, or misspelt."))
            .collect()
    }
}
