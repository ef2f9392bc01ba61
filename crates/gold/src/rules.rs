//! The admission rules. Each records every way in which the page fails it.

use ziggurat_canon::{
    BronzePath, Egress, PageStatus, PageTime, Pii, RecordFaultKind, Sensitivity, Timestamp,
};
use ziggurat_receipt::{Refusal, RefusalKind, Source};

use crate::{Code, Page, PageFacts, Reasons, Rule};

const TIME_FORMS: &str =
    "a date (2026-01-02) or a time with seconds and a zone (2026-01-02T03:04:05Z)";

/// One page while the rules are applied to it.
pub(crate) struct Check<'a> {
    pub(crate) page: &'a Page,
    pub(crate) facts: &'a PageFacts<'a>,
    pub(crate) now: Timestamp,
    pub(crate) reasons: Reasons,
}

impl Check<'_> {
    pub(crate) fn require_cleared_for_retrieval(&mut self) {
        let page = self.page.fields();
        for (holds, rule, field, needed) in [
            (page.status == PageStatus::Reviewed, Rule::Status, "status", "`reviewed`"),
            (page.retrieval_eligible, Rule::RetrievalEligible, "retrieval_eligible", "`true`"),
            (page.pii == Pii::False, Rule::Pii, "pii", "`false`"),
            (
                page.sensitivity != Sensitivity::Restricted,
                Rule::Sensitivity,
                "sensitivity",
                "`public` or `internal`",
            ),
            (page.egress == Egress::ApprovedCloud, Rule::Egress, "egress", "`approved-cloud`"),
        ] {
            if !holds {
                self.fail(rule, field, format_args!("`{field}` is not {needed}"));
            }
        }
    }

    pub(crate) fn require_reviewer_and_past_review(&mut self) {
        use Rule::*;
        let page = self.page.fields();
        if page.reviewed_by.as_ref().is_none_or(|reviewer| reviewer.trim().is_empty()) {
            self.fail(ReviewerRequired, "reviewed_by", "`reviewed_by` is missing");
        }
        self.past_time(
            "reviewed_at",
            &page.reviewed_at,
            [ReviewedAtRequired, ReviewedAtInvalid, ReviewedAtFuture],
        );
    }

    /// Returns when the page grows too old.
    pub(crate) fn require_recent_verification(
        &mut self,
        renewed_at: Option<Timestamp>,
    ) -> Option<Timestamp> {
        use Rule::*;
        let rules = [LastVerifiedRequired, LastVerifiedInvalid, LastVerifiedFuture];
        let last_verified =
            self.past_time("last_verified", &self.page.fields().last_verified, rules)?;
        let days = self.facts.ledger.policy().max_verification_age_days();
        let stale_at =
            renewed_at.unwrap_or(last_verified).max(last_verified).plus_days(days.into());
        if self.now > stale_at {
            self.fail(
                LastVerifiedStale,
                "last_verified",
                format_args!("the page was last verified over {days} days ago"),
            );
        }
        Some(stale_at)
    }

    /// Returns when the page falls due.
    pub(crate) fn require_not_due_for_review(&mut self) -> Option<Timestamp> {
        let written = self.page.fields().review_after.as_ref()?;
        let due = self.time("review_after", written, Rule::ReviewAfterInvalid)?.earliest();
        if due <= self.now {
            self.fail(Rule::ReviewAfterDue, "review_after", "`review_after` has passed");
        }
        Some(due)
    }

    /// Returns the sources that verify.
    pub(crate) fn require_verified_sources(&mut self) -> Vec<Source> {
        let (sources, field) = (&self.page.fields().sources, Some("sources"));
        if sources.is_empty() {
            self.fail(Rule::SourcesRequired, "sources", "the page names no source");
        }
        let mut lineage = Vec::with_capacity(sources.len());
        for (source, number) in sources.iter().zip(1..) {
            let path = match source.parse::<BronzePath>() {
                Ok(path) => path,
                Err(rule) => {
                    self.fail(
                        RecordFaultKind::PathInvalid,
                        "sources",
                        format_args!("source {number}: {rule}"),
                    );
                    continue;
                }
            };
            let at = (source.as_str(), field);
            match self.facts.records.get(&path) {
                Some(&Ok(body_sha256)) => {
                    if self.facts.ledger.revoked_sources().contains(&body_sha256) {
                        self.reasons.add(Rule::SourceRevoked, at, "a reviewer revoked this source");
                    }
                    lineage.push(Source { path, body_sha256 });
                }
                Some(Err((kind, detail))) => self.reasons.add(*kind, at, detail),
                None => self.reasons.add(RecordFaultKind::Unreadable, at, "the file was not read"),
            }
        }
        lineage
    }

    /// A version 1 receipt signs the paths of a page's sources, and not their text. Changing a
    /// revoked record must not free such a page from the revocation.
    pub(crate) fn require_no_source_was_revoked_and_changed(&mut self, lineage: &[Source]) {
        let revoked = self.facts.ledger.revoked_sources();
        for Source { path, body_sha256 } in lineage {
            let message = match self.facts.revoked_records {
                _ if revoked.is_empty() || revoked.contains(body_sha256) => continue,
                Ok(seen) if seen.get(path).into_iter().flatten().any(|it| revoked.contains(it)) => {
                    "a reviewer revoked this source, and it has been changed since".into()
                }
                Ok(_) => continue,
                Err(cause) => format!("it may have been revoked: {cause}"),
            };
            self.reasons.add(Rule::SourceRevoked, (path.as_str(), Some("sources")), message);
        }
    }

    pub(crate) fn require_contradictions_resolved(&mut self) {
        for proposal in self.facts.contradictions.iter().filter(|it| !self.page.resolves(it.stem()))
        {
            let at = (proposal.as_str(), Some("resolved_proposals"));
            self.reasons.add(
                Rule::ContradictionsUnresolved,
                at,
                "this proposal contradicts the page",
            );
        }
        if let Some(file) = self.facts.malformed_proposal {
            let message = "this file is not a valid proposal, and might be a contradiction";
            self.reasons.add(Rule::ProposalMalformed, (file, None), message);
        }
    }

    /// Lists the ledger's refusals, and the receipts that name the page in vain.
    pub(crate) fn explain_unsigned(&mut self, refusals: &[Refusal], lineage: &[Source]) {
        // A source that does not verify is already reported as that.
        let all_verify = lineage.len() == self.page.fields().sources.len();
        let own =
            refusals.iter().filter(|it| all_verify || it.kind() != RefusalKind::SourcesMismatch);
        let own = own.map(|refusal| (self.page.path().as_str(), refusal));
        for (path, refusal) in own.chain(self.facts.refused_receipts.iter().copied()) {
            self.reasons.add(refusal.kind(), (path, None), refusal);
        }
    }

    fn past_time(
        &mut self,
        field: &'static str,
        written: &Option<String>,
        rules: [Rule; 3],
    ) -> Option<Timestamp> {
        let [required, invalid, future] = rules;
        let Some(written) = written else {
            self.fail(required, field, format_args!("`{field}` is missing"));
            return None;
        };
        let time = self.time(field, written, invalid)?;
        if time.earliest().is_future(self.now) {
            self.fail(future, field, format_args!("`{field}` is in the future"));
        }
        Some(time.instant())
    }

    fn time(&mut self, field: &'static str, written: &str, invalid: Rule) -> Option<PageTime> {
        let time = written.parse().ok();
        if time.is_none() {
            self.fail(invalid, field, format_args!("`{field}` is not {TIME_FORMS}"));
        }
        time
    }

    fn fail(&mut self, code: impl Into<Code>, field: &'static str, message: impl ToString) {
        self.reasons.add(code, (self.page.path().as_str(), Some(field)), message);
    }
}
