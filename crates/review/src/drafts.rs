//! Drafting pages for a person to read, edit and sign. No draft is ever written into a vault.

use std::collections::HashSet;

use camino::Utf8PathBuf;
use ziggurat_canon::{Cues, Limit, Sensitivity, Timestamp, hidden};
use ziggurat_checkout::{project_of, projects_of};
use ziggurat_loader::Survey;
use ziggurat_state::Site;
use ziggurat_vault::{OutputFolder, OutputKind};

use crate::{Advisor, Approval, Drafter, Error, PageDraft, PageFile, Queue, QueueItem, widening};

/// What pages are drafted from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum DraftSource {
    /// The proposal whose ID starts like this.
    Proposal(String),
    /// These records, each by its path or the start of its hash.
    Records(Vec<String>),
    /// Every note that waits.
    WaitingNotes,
}

/// How pages are drafted. By default there is one, with the most private settings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DraftOptions {
    /// Draft one page for each record, instead of one for all.
    pub page_per_record: bool,
    /// A reviewer's word that the pages are reviewed, free of personal data and fit for cloud
    /// models, with how widely they may be shared.
    pub approval: Option<(String, Sensitivity)>,
    /// Mark the proposal, if it is a contradiction, as resolved.
    pub resolve: bool,
    /// Mark these other contradictions on the page as resolved.
    pub also_resolve: Vec<String>,
    /// Resolve the contradiction by keeping the page's own text.
    pub keep_page: bool,
    /// Remove invisible characters.
    pub strip_hidden: bool,
    /// The projects that the pages are for. With none, an existing page keeps its own, and
    /// a new one has those of its notes.
    pub projects: Vec<String>,
    /// Give the pages to an agent at the start of each conversation.
    pub always: bool,
    /// Each of these that is not empty takes the place of what the notes or the page have.
    pub cues: Cues,
}

/// The pages that were drafted.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Drafts {
    /// The drafts, each with its warnings.
    pub pages: Vec<PageDraft>,
    /// Why each of the others could not be made.
    pub failures: Vec<Error>,
}

impl Drafts {
    /// Drafts pages. A record that makes no valid page fails alone.
    ///
    /// # Errors
    ///
    /// Fails with `review.not-found` or `review.ambiguous` if a name fits no single item, or if
    /// a proposal cannot be drafted.
    pub fn of(
        survey: &Survey,
        source: &DraftSource,
        options: &DraftOptions,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let vault = survey.snapshot.site().vault();
        let approval = options.approval.clone().map(|(reviewer_id, sensitivity)| Approval {
            reviewer_id,
            sensitivity,
            at: now,
        });
        let drafter = Drafter::new(survey, vault.config()?.default_page_type(), approval);
        let advisor = Advisor::new(survey)?;
        let unknown_projects =
            advisor.unknown_projects(&options.projects, &projects_of(".".into()), &[]);
        let job = Job { survey, advisor, drafter, options, unknown_projects };
        let queue = job.advisor.queue();
        let records: Vec<_> = match source {
            DraftSource::Proposal(id) => {
                return Ok(Drafts {
                    pages: vec![job.of_proposal(queue, id)?],
                    failures: Vec::new(),
                });
            }
            DraftSource::WaitingNotes => {
                queue.notes().into_iter().filter(|it| !job.drafter.is_overtaken(it)).collect()
            }
            DraftSource::Records(names) => {
                let find = |name: &String| queue.record(&vault.relative_path(name));
                names.iter().map(find).collect::<Result<_, _>>()?
            }
        };

        let (mut drafts, mut drafted) = (Drafts::default(), HashSet::new());
        let mut only_one = |draft: PageDraft| match drafted.insert(draft.target_path.clone()) {
            true => Ok(draft),
            false => Err(Error::SamePage(draft.target_path.to_string())),
        };
        for group in job.drafter.group(&records, options.page_per_record) {
            let draft = job.drafter.of_notes(&group).and_then(|draft| job.finish(draft));
            match (draft.and_then(&mut only_one), &group[..]) {
                (Ok(draft), _) => drafts.pages.push(draft),
                (Err(error), [only]) => drafts.failures.push(error.about(only.path())),
                (Err(error), _) => drafts.failures.push(error),
            }
        }
        Ok(drafts)
    }

    /// The drafts that have invisible characters, which cannot be signed without a second thought.
    pub fn with_invisible_characters(&self) -> impl Iterator<Item = &PageDraft> {
        self.pages.iter().filter(|draft| hidden::find(&draft.text).next().is_some())
    }
}

/// Writes drafts into a folder, and returns their files.
///
/// # Errors
///
/// Writes nothing if anything but a draft has one of the names or, unless `replace_edited`, if a
/// person edited a draft that is there.
pub fn write_drafts(
    site: &Site,
    drafts: &[PageDraft],
    folder: &OutputFolder,
    replace_edited: bool,
) -> Result<Vec<Utf8PathBuf>, Error> {
    for draft in drafts {
        folder.place_for(OutputKind::Draft, draft.target_path.name())?;
    }
    let is_edited = |draft: &&PageDraft| match folder.read(draft.target_path.name(), Limit::PAGE) {
        Ok(file) => !draft.is_unedited_in(&file),
        Err(error) => !error.is_missing(),
    };
    if let Some(edited) = drafts.iter().filter(|_| !replace_edited).find(is_edited) {
        return Err(Error::EditedDraft(folder.path().join(edited.target_path.name())));
    }
    site.remember_draft_folder(folder.path());
    let write = |draft: &PageDraft| {
        folder.write(OutputKind::Draft, draft.target_path.name(), draft.text.as_bytes())
    };
    Ok(drafts.iter().map(write).collect::<Result<_, _>>()?)
}

struct Job<'a> {
    survey: &'a Survey,
    advisor: Advisor<'a>,
    drafter: Drafter<'a>,
    options: &'a DraftOptions,
    /// A warning for each project in the options that matches no known one.
    unknown_projects: Vec<String>,
}

impl Job<'_> {
    fn of_proposal(&self, queue: &Queue<'_>, id: &str) -> Result<PageDraft, Error> {
        let DraftOptions { resolve, keep_page, also_resolve, .. } = self.options;
        let proposal = queue.proposal(id)?;
        let draft = match keep_page {
            true => self.drafter.keeping_page(proposal)?,
            false => self.drafter.from_proposal(proposal, *resolve)?,
        };
        let (mut warnings, mut file) = (draft.warnings.clone(), PageFile::try_from(draft)?);
        for other in also_resolve {
            file = file.resolving(queue.proposal(other)?)?;
        }
        let open = (self.survey.snapshot.contradictions(file.path()).iter())
            .filter(|it| !file.parsed().page().resolves(it.path.stem()));
        warnings.extend(open.map(|it| {
            format!("The page stays offline until it resolves the contradiction {}.", it.id)
        }));
        if queue.is_turned_down(QueueItem::Proposal(proposal)) {
            warnings.push("Decided before: this proposal was rejected.".into());
        }
        let mut draft = PageDraft::from(file);
        draft.warnings = warnings;
        self.finish(draft)
    }

    fn finish(&self, draft: PageDraft) -> Result<PageDraft, Error> {
        let DraftOptions { projects, always, cues, strip_hidden, approval, .. } = self.options;
        let (earlier, file) = (draft.warnings.clone(), PageFile::try_from(draft)?);
        let file = if *strip_hidden { file.without_invisible()? } else { file };
        let file = file.with(file.body(), |fields| {
            fields.always |= always;
            let own = std::mem::replace(&mut fields.cues, cues.clone());
            fields.cues.fill_from(&own);
            // Code is of one project, but a page that exists keeps what its reviewer chose.
            if fields.projects.is_empty()
                && !cues.code.is_empty()
                && self.survey.verdict(file.path()).is_none()
            {
                fields.projects.extend(project_of(".".into()));
            }
            if !projects.is_empty() {
                fields.projects.clone_from(projects);
            }
        })?;

        let keys = self.survey.snapshot.ledger().policy().keys();
        let stranger = (approval.as_ref().map(|(reviewer, _)| reviewer))
            .filter(|id| !keys.is_empty() && keys.iter().all(|key| key.reviewer_id != **id))
            .map(|id| format!("It says that {id} reviewed it, who is not in the trust policy."));
        let found = self.advisor.page_warnings(file.parsed()).into_iter().map(|it| it.message);
        let wider = widening(file.fields(), &[], self.survey);
        let of_projects = wider.into_iter().chain(self.unknown_projects.clone());
        let mut draft = PageDraft::from(file);
        draft.warnings = found.chain(earlier).chain(stranger).chain(of_projects).collect();
        Ok(draft)
    }
}
