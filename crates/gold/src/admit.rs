//! From a file's bytes to text that may be served. This is the whole argument.
//!
//! 1. [`PageText::parse`](crate::PageText::parse) turns the bytes into a [`Page`]: its fields, and
//!    a **digest** of its path, those fields and its body.
//! 2. [`admit`] applies every rule to the page. One rule asks the ledger whether enough reviewers
//!    signed that digest, with the hashes that the page's sources have now, and whether any of them
//!    has taken that back. Only the ledger can make the [`Authorization`] that says yes.
//! 3. If no rule has objected, the result is a [`GoldPage`]. It has no body, so a build can judge
//!    100,000 pages from a cache without reading them.
//! 4. [`GoldPage::text`] takes the file's bytes, and works out the digest again from the body in
//!    them and the fields that the rules saw. Only if that is the signed digest does it make a
//!    [`GoldText`], which is the one type that a reader gives to an agent.
//!
//! So a wrong cache of pages can hide a page, but cannot get a word served that nobody signed.

use ziggurat_canon::Timestamp;
use ziggurat_receipt::{Authorization, Source};

use crate::{
    Page, PageFacts, Reasons, Rejection,
    page::{body_of, digest},
    rules::Check,
};

/// A page that passed every admission rule. Only [`admit`] makes one.
#[derive(Clone, Debug)]
pub struct GoldPage {
    page: Page,
    lineage: Vec<Source>,
    authorization: Authorization,
    stale_at: Timestamp,
    due_at: Option<Timestamp>,
}

/// A Gold page with the body that was signed. Only [`GoldPage::text`] makes one.
#[derive(Clone, Debug)]
pub struct GoldText {
    gold: GoldPage,
    body: String,
}

/// What [`admit`] says of a page.
pub type Verdict = Result<GoldPage, Box<Rejection>>;

/// Applies every admission rule to a page.
///
/// # Errors
///
/// Gives a [`Rejection`] with every rule that the page fails.
pub fn admit(page: &Page, facts: &PageFacts<'_>, now: Timestamp) -> Verdict {
    let mut check = Check { page, facts, now, reasons: Reasons::default() };
    check.require_cleared_for_retrieval();
    check.require_reviewer_and_past_review();
    let lineage = check.require_verified_sources();

    let signed = facts.ledger.authorize(&page.subject(&lineage), facts.receipt_v1.as_ref(), now);
    let authorization = signed.as_ref().ok();
    if authorization.is_some_and(Authorization::rests_on_v1) {
        check.require_no_source_was_revoked_and_changed(&lineage);
    }
    let stale_at =
        check.require_recent_verification(authorization.and_then(Authorization::renewed_at));
    let due_at = check.require_not_due_for_review();
    check.require_contradictions_resolved();
    let authorization = signed.map_err(|refusals| check.explain_unsigned(&refusals, &lineage)).ok();

    let (page, reasons) = (page.clone(), check.reasons);
    match (authorization, stale_at) {
        (Some(authorization), Some(stale_at)) if reasons.is_empty() => {
            Ok(GoldPage { page, lineage, authorization, stale_at, due_at })
        }
        (authorization, _) => {
            let expires_at = stale_at.into_iter().chain(due_at).min();
            Err(Box::new(Rejection { page, reasons, lineage, authorization, expires_at }))
        }
    }
}

impl GoldPage {
    /// The text in the page's file, if its body is the one that was signed.
    pub fn text(self, file: &[u8]) -> Option<GoldText> {
        let body = body_of(file)?;
        let is_signed = digest(self.page.path(), self.page.fields(), &body) == self.page.digest();
        is_signed.then_some(GoldText { gold: self, body })
    }

    /// The page.
    pub fn page(&self) -> &Page {
        &self.page
    }

    /// Its sources, each verified.
    pub fn lineage(&self) -> &[Source] {
        &self.lineage
    }

    /// Who signed it.
    pub fn authorization(&self) -> &Authorization {
        &self.authorization
    }

    /// When its age or its `review_after` will shut it out.
    pub fn expires_at(&self) -> Timestamp {
        self.due_at.unwrap_or(self.stale_at).min(self.stale_at)
    }

    /// When its age alone will shut it out, unless it is renewed.
    pub fn stale_at(&self) -> Timestamp {
        self.stale_at
    }
}

impl GoldText {
    /// The proof.
    pub fn gold(&self) -> &GoldPage {
        &self.gold
    }

    /// The signed title.
    pub fn title(&self) -> &str {
        &self.gold.page.fields().title
    }

    /// The signed body.
    pub fn body(&self) -> &str {
        &self.body
    }
}
