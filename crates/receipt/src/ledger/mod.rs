pub(crate) mod decisions;
mod file;
mod page;
mod questions;
pub(crate) mod signers;

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use ziggurat_canon::{PagePath, Sha256, Timestamp};

use crate::{Authorization, FilePath, Policy, Refusal, Subject, v1};
pub use decisions::{CommonDecisions, FileDecisions, Origin, PageDecisions};
pub use file::{FileLedger, FileStatus};
pub use page::PageLedger;
pub use questions::{PageWithdrawal, SignedVersion};

static UNKNOWN_PAGE: LazyLock<PageDecisions> = LazyLock::new(PageDecisions::default);
static UNKNOWN_FILE: LazyLock<FileDecisions> = LazyLock::new(FileDecisions::default);

/// Every decision known under one policy, by page, file, source and rejected item.
///
/// [`History::weigh`](crate::History::weigh) makes one for any vault. For a vault without history,
/// [`new`](Self::new) and [`add`](Self::add) are enough, in any order.
#[derive(Clone, Debug)]
pub struct Ledger {
    policy: Policy,
    pub(crate) common: CommonDecisions,
    pub(crate) pages: HashMap<PagePath, PageDecisions>,
    pub(crate) files: HashMap<FilePath, FileDecisions>,
    signed_sources: HashMap<Sha256, PagePath>,
    pub(crate) rejections: HashMap<Sha256, Arc<Origin>>,
    pub(crate) receipts: Vec<Arc<Origin>>,
}

impl Ledger {
    /// A ledger that knows no decision. If the policy has history, it authorizes nothing, because
    /// only [`History`](crate::History) can tell that no withdrawal is missing.
    pub fn new(policy: Policy) -> Self {
        Self {
            common: CommonDecisions { is_complete: !policy.has_history(), ..Default::default() },
            policy,
            pages: HashMap::new(),
            files: HashMap::new(),
            signed_sources: HashMap::new(),
            rejections: HashMap::new(),
            receipts: Vec::new(),
        }
    }

    /// The policy that decisions are weighed under.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The part that judges one page.
    pub fn page<'a>(&'a self, path: &'a PagePath) -> PageLedger<'a> {
        PageLedger::from_trusted_parts(&self.policy, &self.common, path, self.decisions_on(path))
    }

    /// The part that judges one instruction file.
    pub fn file(&self, path: &FilePath) -> FileLedger<'_> {
        let decisions = self.files.get(path).unwrap_or(&UNKNOWN_FILE);
        FileLedger::from_trusted_parts(&self.policy, &self.common, decisions)
    }

    /// Weighs every decision on the page, as [`PageLedger::authorize`] does.
    ///
    /// # Errors
    /// Each reason that the page is not authorized.
    pub fn authorize(
        &self,
        page: &Subject<'_>,
        v1: Option<&v1::Outcome>,
        now: Timestamp,
    ) -> Result<Authorization, Vec<Refusal>> {
        self.page(page.path).authorize(page, v1, now)
    }

    /// The decisions that bear on every page and file.
    pub fn common_decisions(&self) -> &CommonDecisions {
        &self.common
    }

    /// Every page that a decision names, with its decisions, in no order.
    pub fn page_decisions(&self) -> impl Iterator<Item = (&PagePath, &PageDecisions)> {
        self.pages.iter()
    }

    /// The same for instruction files.
    pub fn file_decisions(&self) -> impl Iterator<Item = (&FilePath, &FileDecisions)> {
        self.files.iter()
    }

    pub(crate) fn decisions_on(&self, path: &PagePath) -> &PageDecisions {
        self.pages.get(path).unwrap_or(&UNKNOWN_PAGE)
    }

    pub(crate) fn decisions_on_mut(&mut self, path: &PagePath) -> &mut PageDecisions {
        self.pages.entry(path.clone()).or_default()
    }

    pub(crate) fn note_sources(&mut self, page: &PagePath, sources: &[Sha256]) {
        for source in sources {
            self.signed_sources.entry(*source).or_insert_with(|| page.clone());
        }
    }
}

/// Most pages have one decision, and a vault may have 100,000 pages, so start with room for one.
pub(crate) fn push_exact<T>(list: &mut Vec<T>, item: T) {
    list.reserve_exact(usize::from(list.is_empty()));
    list.push(item);
}
