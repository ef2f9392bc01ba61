//! One search: what is asked for, and how its hits are verified.

use std::{borrow::Cow, collections::HashSet, sync::Arc};

use ziggurat_canon::{VaultPath, project::Scope};
use ziggurat_gold::Page;
use ziggurat_search::Query;

use crate::{
    Chunk, Error, Freshness, Hit, Profile, Question, Ranking, SearchResults, Served, Tier,
    error::Halt,
    helper::Helper,
    live::{Live, View},
    reader::Outcome,
};

/// The longest text of a [`Search`], in bytes.
pub const MAX_SEARCH_BYTES: usize = 64 << 10;

const USUAL_HITS: usize = 10;
const USUAL_EXCERPT_CHARS: usize = 500;
const PROMPT_HITS: usize = 3;
/// Further down the ranking, a hit that seems relevant is more likely an accident.
const JUDGED_HITS: usize = 12;

/// What to search for, and which hits to keep.
#[derive(Clone, Debug)]
pub struct Search<'a> {
    text: Cow<'a, str>,
    limit: usize,
    scope: Scope<'a>,
    relevant_only: bool,
    excerpt_chars: usize,
    with_freshness: bool,
}

/// What became of one ranked text.
enum Judged {
    /// It is for another project or not in the index, so it was not verified.
    LeftOut,
    Withheld(VaultPath),
    /// It verified, and the search does not ask for it.
    Unwanted,
    Wanted(Box<Hit>),
}

impl<'a> Search<'a> {
    /// The ten best hits for a text of up to [`MAX_SEARCH_BYTES`].
    pub fn new(text: &'a str) -> Self {
        Self {
            text: text.into(),
            limit: USUAL_HITS,
            scope: Scope::All,
            relevant_only: false,
            excerpt_chars: USUAL_EXCERPT_CHARS,
            with_freshness: false,
        }
    }

    /// Up to three relevant hits for what a person said to an agent, which often is none. If the
    /// text is over the limit, its middle is left out.
    pub fn prompt(text: &'a str) -> Self {
        let mut search = Self::new(text).limit(PROMPT_HITS).relevant_only();
        if text.len() > MAX_SEARCH_BYTES {
            let half = MAX_SEARCH_BYTES / 2 - 1;
            let start = &text[..text.floor_char_boundary(half)];
            let end = &text[text.ceil_char_boundary(text.len() - half)..];
            search.text = format!("{start}\n{end}").into();
        }
        search
    }

    /// Gives at most this many hits.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Leaves out the pages that are only for projects outside this scope, or other than this one.
    pub fn project(self, scope: impl Into<Scope<'a>>) -> Self {
        Self { scope: scope.into(), ..self }
    }

    /// Keeps only the hits for which [`Hit::is_relevant`] holds.
    pub fn relevant_only(self) -> Self {
        Self { relevant_only: true, ..self }
    }

    /// Cuts excerpts of at most this many characters, instead of 500.
    pub fn excerpt_chars(self, excerpt_chars: usize) -> Self {
        Self { excerpt_chars, ..self }
    }

    /// Also fills in [`SearchResults::freshness`], which is quicker than asking for it afterwards.
    pub fn with_freshness(self) -> Self {
        Self { with_freshness: true, ..self }
    }

    pub(crate) fn freshness(
        &self,
        view: &View,
        live: &mut Live,
    ) -> Result<Option<Freshness>, Error> {
        let is_wanted = self.with_freshness && view.profile == Profile::Gold;
        is_wanted.then(|| live.freshness(view, self.scope)).transpose()
    }

    pub(crate) fn require_within_limit(&self) -> Result<(), Error> {
        if self.text.len() > MAX_SEARCH_BYTES { Err(Error::SearchTooLong) } else { Ok(()) }
    }

    /// Verifies hits from the top until there are enough. The next takes the place of one that fails.
    pub(crate) fn run(
        &self,
        view: &View,
        ranking: &Ranking,
        helper: &Helper,
    ) -> Result<Outcome<SearchResults>, Halt> {
        let question = match self.relevant_only {
            true => ranking.question_for_relevant(&self.text, view.now),
            false => ranking.question(&self.text, view.now),
        };
        let query = Arc::new(question.query.clone());
        let (mut answer, mut seen) = (SearchResults::default(), HashSet::new());
        let verified_limit =
            if self.relevant_only { self.limit.max(JUDGED_HITS) } else { self.limit };
        let (mut verified, mut depth) = (0, verified_limit);
        let room = |answer: &SearchResults, verified: usize| {
            (self.limit - answer.hits.len()).min(verified_limit - verified)
        };
        loop {
            let ranked;
            (ranked, answer.notice) = ranking.rank(&question, depth)?;
            let unseen: Vec<_> = ranked.iter().filter(|found| seen.insert(found.id)).collect();
            let mut unseen = unseen.as_slice();
            // No more are looked at than there is room for, so none is verified in vain.
            while let Some(next @ [_, ..]) =
                unseen.split_off(..room(&answer, verified).min(unseen.len()))
            {
                for judged in helper.map(next, |found| self.judge(view, &question, &query, found)) {
                    match judged? {
                        Judged::LeftOut => {}
                        Judged::Withheld(path) => answer.withheld.push(path),
                        Judged::Unwanted => verified += 1,
                        Judged::Wanted(mut hit) => {
                            (verified, hit.notice) = (verified + 1, answer.notice.clone());
                            answer.hits.push(*hit);
                        }
                    }
                }
            }
            if room(&answer, verified) == 0 || ranked.len() < depth {
                let pages = answer.hits.iter().filter_map(|hit| hit.page.clone()).collect();
                return Ok(Outcome { result: answer, pages });
            }
            depth = depth.saturating_mul(4);
        }
    }

    fn judge(
        &self,
        view: &View,
        question: &Question,
        query: &Arc<Query>,
        found: &ziggurat_search::ScoredDocument,
    ) -> Result<Judged, Halt> {
        let chunk = view.table.get(&found.id)?;
        let Some(chunk) = chunk.filter(|chunk| !self.leaves_out(view, chunk)) else {
            return Ok(Judged::LeftOut);
        };
        let Some(served) = view.verify(&chunk)? else { return Ok(Judged::Withheld(chunk.path)) };
        if !self.is_for_project(&served) {
            return Ok(Judged::Unwanted);
        }
        let closeness = question.closeness(&found.id);
        let hit = Hit::new(&chunk, served, found, query.clone(), closeness, self.excerpt_chars);
        let is_wanted = !self.relevant_only || hit.is_relevant();
        Ok(if is_wanted { Judged::Wanted(hit.into()) } else { Judged::Unwanted })
    }

    fn is_for_project(&self, served: &Served) -> bool {
        let fields = served.gold().map(|text| text.gold().page().fields());
        fields.is_none_or(|fields| self.scope.includes(&fields.projects))
    }

    /// Whether a page says that it is for other projects, so that it need not be verified.
    fn leaves_out(&self, view: &View, chunk: &Chunk) -> bool {
        let is_for_others = |page: Page| !self.scope.includes(&page.fields().projects);
        chunk.tier == Tier::Gold
            && self.scope != Scope::All
            && chunk.page(view.gate.loader()).is_some_and(is_for_others)
    }
}
