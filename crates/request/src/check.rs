use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{PagePath, Sha256, Timestamp};
use ziggurat_cmdline::Diagnostic;
use ziggurat_receipt::{
    Refusal, RefusalKind, v2,
    v3::{self, Entry, Receipt},
};
use ziggurat_review::Advisor;
use ziggurat_vault::host;

use crate::{
    Candidate, Examiner, IncomingPage, PolicyChange, RequestError, Requester,
    check_order::{order_problems, other_effects},
    draft_files,
};

/// What an unsigned receipt would do to this clone of the vault.
#[derive(Debug)]
#[non_exhaustive]
pub struct CheckedReceipt {
    /// Who is to sign it.
    pub reviewer_id: String,
    /// With which key.
    pub key_id: String,
    /// Its date.
    pub decided_at: Timestamp,
    /// What is wrong with the receipt as a whole.
    pub problems: Vec<Refusal>,
    /// Each decision.
    pub decisions: Vec<CheckedDecision>,
    /// What else it would do, a sentence each: what only a version 3 receipt can.
    pub other_effects: Vec<String>,
}

/// One decision, against this clone.
#[derive(Debug)]
#[allow(missing_docs, reason = "the fields name themselves")]
pub enum CheckedDecision {
    /// It would admit exactly this page.
    Admit(Box<Candidate>),
    /// It would admit something other than what this clone has, or something that must stay out.
    Mismatch { page: PagePath, code: &'static str, detail: String },
    /// It would revoke a page.
    Revoke { page: PagePath, reason: String },
    /// It would revoke a source, and these pages with it.
    RevokeSource { body_sha256: Sha256, reason: String, falling: Vec<PagePath> },
}

impl CheckedReceipt {
    /// Whether the receipt says just what this clone shows.
    pub fn passes(&self) -> bool {
        self.problems.is_empty()
            && !self.decisions.iter().any(|it| matches!(it, CheckedDecision::Mismatch { .. }))
    }
}

impl Requester {
    /// Compares the unsigned receipt in `file`, which someone else prepared, with the vault's pages,
    /// or with `drafts` (files or folders) where those have a page of that name.
    ///
    /// # Errors
    ///
    /// Fails if the receipt or a draft does not parse, or on a vault-wide error.
    pub fn check(
        &self,
        file: &Utf8Path,
        drafts: &[Utf8PathBuf],
        allow_hidden: bool,
    ) -> Result<CheckedReceipt, RequestError> {
        let receipt = Receipt::parse_v2_or_v3(&host::read(file, v3::LIMIT)?);
        let receipt =
            &receipt.map_err(|refusal| RequestError::NotAReceipt(file.into(), refusal))?;
        let drafts = draft_files::list(drafts)?.into_iter().map(|it| draft_files::read(&it.path));
        let drafts = drafts.collect::<Result<Vec<_>, _>>()?;
        let (survey, now) = (&self.survey()?, self.clock.now());
        let advisor = Advisor::new(survey)?;
        let change = PolicyChange::of(&receipt.decisions);
        // An upgrade may give the vault the ID that its receipt names.
        let policy = survey.snapshot.ledger().policy();
        let key = match &change {
            Some(change) if policy.vault_id().is_none() => receipt.key_in(change.new_policy()),
            _ => receipt.key_in(policy),
        };
        let is_retired = key.as_ref().is_ok_and(|key| key.is_retired(now));
        let mut problems = Vec::from_iter(key.clone().err());
        problems.extend(is_retired.then(|| RefusalKind::KeyRetired.into()));
        problems.extend(order_problems(receipt, &survey.snapshot, now));
        let (other_effects, uncheckable) = other_effects(receipt, &survey.snapshot, now);
        problems.extend(uncheckable);

        let mut examiner = Examiner::new(&advisor, key.ok(), now);
        let decisions = receipt.decisions.iter().filter_map(|entry| match entry.clone() {
            Entry::Revoke { target_path: page, reason } => {
                Some(CheckedDecision::Revoke { page, reason })
            }
            Entry::RevokeSource { body_sha256, reason } => {
                let falling = survey.resting_on(&body_sha256).cloned().collect();
                Some(CheckedDecision::RevokeSource { body_sha256, reason, falling })
            }
            Entry::Admit { target_path: page, content_sha256, .. } => {
                let waiting = examiner.waiting.copies_of(&page, content_sha256).first();
                let draft = drafts.iter().find(|draft| *draft.text().page().path() == page);
                let text = draft.or(waiting).map(IncomingPage::text).cloned();
                let text = text.map_or_else(|| examiner.read(&page), Ok);
                let mut ours = text.and_then(|it| examiner.examine(it, allow_hidden));
                ours.iter_mut().for_each(|it| examiner.add_warnings(it));
                Some(compare(entry, page, ours))
            }
            _ => None,
        });
        let decisions: Vec<_> = decisions.collect();
        let is_new_text =
            |it: &_| matches!(it, CheckedDecision::Admit(page) if !page.is_unchanged());
        if !policy.has_history() && decisions.iter().any(is_new_text) {
            problems
                .push(Refusal::new(RefusalKind::Version, RequestError::NeedsHistory.to_string()));
        }
        let Receipt { reviewer_id, key_id, decided_at, .. } = receipt.clone();
        Ok(CheckedReceipt { reviewer_id, key_id, decided_at, problems, decisions, other_effects })
    }
}

fn compare(
    admit: &Entry,
    page: PagePath,
    ours: Result<Candidate, RequestError>,
) -> CheckedDecision {
    let ours = match ours {
        Ok(ours) => ours,
        Err(error) => {
            return CheckedDecision::Mismatch {
                page,
                code: error.code(),
                detail: error.to_string(),
            };
        }
    };
    if admit.to_v2().map(|it| it.act()) == Some(v2::Entry::admit(&ours.subject()).act()) {
        return CheckedDecision::Admit(ours.into());
    }
    let ours = ours.text().page();
    let is_same_text = matches!(admit, Entry::Admit { title, content_sha256, .. }
        if ours.digest() == *content_sha256 && ours.fields().title == *title);
    let (kind, what) = match is_same_text {
        true => (RefusalKind::SourcesMismatch, "evidence"),
        false => (RefusalKind::ContentMismatch, "text"),
    };
    let detail = format!("the receipt admits other {what} than this clone has");
    CheckedDecision::Mismatch { page, code: kind.as_str(), detail }
}
