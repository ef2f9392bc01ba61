//! What a build learned of all pages, kept so that a request need not look at each of them.
//!
//! It is a cache, and grants nothing. It decides which pages are verified for a listing, and the
//! counts in a notice.

use std::{collections::BTreeMap, time::SystemTime};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use ziggurat_canon::{Sha256, Timestamp, project::Scope};
use ziggurat_gold::{Code, GoldPage, Page, Rejection, Rule};
use ziggurat_loader::Survey;
use ziggurat_state::Site;
use ziggurat_vault::{VaultReader, layout};

use crate::{
    Chunk, Profile,
    table::{self, Key},
};

const SOON_DAYS: i64 = 14;

/// What a person should be told about the pages that are served. It holds counts, and no text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Freshness {
    /// Signed pages that are no longer served only because they are too old or due for review.
    pub expired: usize,
    /// Pages that will expire within 14 days.
    pub expiring_soon: usize,
    /// Whether a receipt was added, removed or replaced since the last build.
    pub behind_receipts: bool,
    /// Whether the same happened to a file among the pages. An editor's scratch file counts too,
    /// and so does a page that has come back since the build left it out.
    pub pages_changed: bool,
}

/// When the folders of pages and receipts last changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderTimes {
    pages: Option<SystemTime>,
    receipts: [Option<SystemTime>; 2],
}

/// The small part, which every request may read.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ExpirySummary {
    times: FolderTimes,
    /// Whether a build would have listed other pages than the index does.
    was_behind: bool,
    groups: Vec<ExpiryGroup>,
}

#[derive(Debug, Serialize, Deserialize)]
struct ExpiryGroup {
    audience: Audience,
    expires_at: Timestamp,
    pages: usize,
}

/// The part that a listing reads: the index's pages by path.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub(crate) audiences: Vec<Audience>,
    /// Each page's key, and the place of its audience.
    pub(crate) pages: Vec<(Key, usize)>,
}

/// Who a page is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Audience {
    pub(crate) always: bool,
    projects: Vec<String>,
}

/// A part of the overview, as it is saved beside the index's table.
pub(crate) trait Part: Serialize + DeserializeOwned {
    const NAME: &str;

    fn load(site: &Site, corpus: Sha256) -> Option<Self> {
        let folder = table::cache_folder(site, Profile::Gold)?;
        let (saved_for, part) = table::shelf(&folder).load::<(Sha256, Self)>(Self::NAME)?;
        (saved_for == corpus).then_some(part)
    }

    /// A failure only means that the next process takes a survey.
    fn save(&self, site: &Site, corpus: Sha256) {
        if let Some(folder) = table::cache_folder(site, Profile::Gold) {
            let _ = table::shelf(&folder).save(Self::NAME, &(corpus, self));
        }
    }
}

impl Part for ExpirySummary {
    const NAME: &str = "outlook";
}

impl Part for Contents {
    const NAME: &str = "contents";
}

impl FolderTimes {
    pub(crate) fn of(vault: &VaultReader) -> Self {
        let receipts = [layout::AUTHORIZATIONS, layout::DECISIONS].map(|it| vault.modified(it));
        Self { pages: vault.modified(layout::KNOWLEDGE), receipts }
    }
}

impl ExpirySummary {
    /// `times` were taken before the survey, which was taken at `now`.
    pub(crate) fn of(
        survey: &Survey,
        times: FolderTimes,
        was_behind: bool,
        now: Timestamp,
    ) -> Self {
        let served = survey.gold.iter().map(|gold| (gold.page(), gold.expires_at()));
        let expired = survey.rejected.iter().filter(|it| has_only_expired(it));
        // The exact time is of no use, and one that never changes spares the next build a write.
        let long_ago = now.plus_days(i64::MIN);
        let mut counts = BTreeMap::<_, usize>::new();
        for (page, expires_at) in served.chain(expired.map(|it| (&it.page, long_ago))) {
            *counts.entry((Audience::of(page), expires_at)).or_default() += 1;
        }
        let group = |((audience, expires_at), pages)| ExpiryGroup { audience, expires_at, pages };
        Self { times, was_behind, groups: counts.into_iter().map(group).collect() }
    }

    /// Whether anything may have changed since it was made.
    pub(crate) fn is_behind(&self, times: &FolderTimes) -> bool {
        self.was_behind || self.times != *times
    }

    /// Whether the counts still hold. A receipt that came later may have renewed a page.
    pub(crate) fn is_current(&self, times: &FolderTimes, now: Timestamp) -> bool {
        let soon = now.plus_days(SOON_DAYS);
        self.times.receipts == times.receipts || self.groups.iter().all(|it| it.expires_at > soon)
    }

    pub(crate) fn freshness(
        &self,
        times: &FolderTimes,
        scope: Scope<'_>,
        now: Timestamp,
    ) -> Freshness {
        let expired_by = |time| {
            let groups = self.groups.iter().filter(|group| group.audience.is_in(scope));
            let pages = groups.filter(|group| group.expires_at <= time).map(|group| group.pages);
            pages.fold(0, usize::saturating_add)
        };
        Freshness {
            expired: expired_by(now),
            expiring_soon: expired_by(now.plus_days(SOON_DAYS)) - expired_by(now),
            behind_receipts: self.was_behind || self.times.receipts != times.receipts,
            pages_changed: self.times.pages != times.pages,
        }
    }
}

/// Whether the survey admits other pages than those `listed`, by path. Pages that have expired
/// since do not count, as they have a notice of their own.
pub(crate) fn is_behind(survey: &Survey, listed: &[Chunk]) -> bool {
    let admitted = crate::chunks_of(survey, Profile::Gold);
    let has_expired = |chunk: &&Chunk| {
        let verdict = chunk.path.as_str().parse().ok().and_then(|path| survey.verdict(&path));
        verdict.is_some_and(|verdict| verdict.is_err_and(has_only_expired))
    };
    !listed.iter().filter(|chunk| !has_expired(chunk)).eq(&admitted)
}

pub(crate) fn has_only_expired(rejection: &Rejection) -> bool {
    let is_expiry =
        |code| matches!(code, Code::Rule(Rule::LastVerifiedStale | Rule::ReviewAfterDue));
    rejection.authorization.is_some() && rejection.reasons.iter().all(|it| is_expiry(it.code))
}

impl Contents {
    /// `listed` are the index's chunks, by path.
    pub(crate) fn of(survey: &Survey, listed: &[Chunk]) -> Self {
        let (mut places, mut audiences) = (BTreeMap::new(), Vec::new());
        let mut admitted = survey.gold.iter().map(GoldPage::page).peekable();
        let entry = |chunk: &Chunk| {
            let path = chunk.path.as_str();
            while admitted.next_if(|page| page.path().as_str() < path).is_some() {}
            let page = admitted.next_if(|page| page.path().as_str() == path);
            // A page that is out now may come back, so it stays in the list.
            let audience = page.map(Audience::of).unwrap_or_default();
            let place = places.entry(audience).or_insert_with_key(|audience| {
                audiences.push(audience.clone());
                audiences.len() - 1
            });
            (table::key_of(chunk.id.as_ref()), *place)
        };
        Self { pages: listed.iter().map(entry).collect(), audiences }
    }
}

impl Audience {
    pub(crate) fn of(page: &Page) -> Self {
        Self { always: page.fields().always, projects: page.fields().projects.clone() }
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.projects.is_empty()
    }

    pub(crate) fn is_in(&self, scope: Scope<'_>) -> bool {
        scope.includes(&self.projects)
    }
}
