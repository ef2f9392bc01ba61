use ziggurat_canon::{Diagnostic, PagePath, Sha256, Timestamp};
use ziggurat_gold::{PageText, Survey};
use ziggurat_receipt::{
    Refusal, RefusalKind,
    v2::{Entry, Receipt},
};

use crate::{Candidate, Examiner, RequestError, revocation::v1_date};

/// What an unsigned receipt would do to this clone of the vault.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// What is wrong with the receipt as a whole.
    pub problems: Vec<Refusal>,
    /// Each decision.
    pub decisions: Vec<CheckedDecision>,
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

impl Checked {
    /// Whether the receipt says just what this clone shows.
    pub fn passes(&self) -> bool {
        self.problems.is_empty()
            && !self.decisions.iter().any(|it| matches!(it, CheckedDecision::Mismatch { .. }))
    }
}

/// Compares a receipt that someone else prepared with this clone of the vault.
#[derive(Clone, Copy, Debug)]
pub struct ReceiptCheck<'a> {
    /// The vault.
    pub survey: &'a Survey,
    /// Pages to compare with instead of the vault's pages of the same name.
    pub drafts: &'a [PageText],
    /// Whether a page may have invisible characters.
    pub allow_hidden: bool,
}

impl ReceiptCheck<'_> {
    /// What the receipt would do once it is signed.
    pub fn run(self, receipt: &Receipt, now: Timestamp) -> Checked {
        let Self { survey, drafts, allow_hidden } = self;
        let (site, ledger) = (survey.evidence.site(), survey.evidence.ledger());
        let key = receipt.key_in(ledger.policy());
        let admits = receipt.decisions.iter().any(|entry| matches!(entry, Entry::Admit { .. }));
        let known = receipt.paths().filter_map(|path| ledger.latest(path)).max();
        // A revocation may be dated in the future only to match a decision that already is.
        let postdated =
            receipt.decided_at.is_future(now) && (admits || Some(receipt.decided_at) > known);
        let problems = [
            key.clone().err(),
            key.as_ref()
                .is_ok_and(|key| key.is_retired(now))
                .then(|| RefusalKind::KeyRetired.into()),
            postdated.then(|| RefusalKind::DecidedAtFuture.into()),
        ];
        let too_late = receipt.decisions.iter().filter_map(|entry| {
            let (page, in_v1) = match entry {
                Entry::Admit { target_path, .. } => (target_path, None),
                Entry::Revoke { target_path, .. } => {
                    (target_path, v1_date(site, ledger.policy(), target_path))
                }
                Entry::RevokeSource { .. } => return None,
            };
            let cause = format!("{page} has a later decision, so this one would do nothing");
            (ledger.overrules(&entry.act(), receipt.decided_at) || in_v1 > Some(receipt.decided_at))
                .then(|| Refusal::new(RefusalKind::Superseded, cause))
        });
        let problems = problems.into_iter().flatten().chain(too_late).collect();

        let mut examiner = Examiner::new(&survey.evidence, key.ok(), now);
        let mut examine = |path: &PagePath| -> Result<Candidate, RequestError> {
            let draft = drafts.iter().find(|draft| draft.page().path() == path).cloned();
            examiner.examine(draft.map_or_else(|| examiner.read(path), Ok)?, allow_hidden)
        };
        let decisions = receipt.decisions.iter().map(|entry| match entry.clone() {
            Entry::Revoke { target_path: page, reason } => CheckedDecision::Revoke { page, reason },
            Entry::RevokeSource { body_sha256, reason } => CheckedDecision::RevokeSource {
                falling: survey.resting_on(&body_sha256).cloned().collect(),
                body_sha256,
                reason,
            },
            Entry::Admit { target_path: page, title, content_sha256, .. } => match examine(&page) {
                Ok(ours) if Entry::admit(&ours.subject()).act() == entry.act() => {
                    CheckedDecision::Admit(ours.into())
                }
                Ok(ours) => {
                    let ours = ours.text().page();
                    let (kind, what) =
                        if ours.digest() == content_sha256 && ours.fields().title == title {
                            (RefusalKind::SourcesMismatch, "evidence")
                        } else {
                            (RefusalKind::ContentMismatch, "text")
                        };
                    let detail = format!("the receipt admits other {what} than this clone has");
                    CheckedDecision::Mismatch { page, code: kind.as_str(), detail }
                }
                Err(error) => CheckedDecision::Mismatch {
                    page,
                    code: error.code(),
                    detail: error.to_string(),
                },
            },
        });
        Checked { decisions: decisions.collect(), problems }
    }
}
