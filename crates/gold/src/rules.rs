//! The admission rules. Each records every way in which the page fails it.

use ziggurat_bronze::FaultKind;
use ziggurat_canon::{BronzePath, Egress, PageTime, Pii, Sensitivity, Status, Timestamp};
use ziggurat_receipt::{Authorization, RefusalKind, Source};

use crate::{Page, Reasons, Rule, VaultSnapshot};

const TIME_FORMS: &str =
    "a date (2026-01-02) or a time with seconds and a zone (2026-01-02T03:04:05Z)";

/// One page while the rules are applied to it.
pub(crate) struct Check<'a> {
    pub(crate) page: &'a Page,
    pub(crate) evidence: &'a VaultSnapshot,
    pub(crate) now: Timestamp,
    pub(crate) reasons: Reasons,
}

impl Check<'_> {
    pub(crate) fn require_cleared_for_retrieval(&mut self) {
        let page = self.page.fields();
        for (holds, rule, field, needed) in [
            (page.status == Status::Reviewed, Rule::Status, "status", "`reviewed`"),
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
        let days = self.evidence.ledger().policy().max_verification_age_days();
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
            match source.parse::<BronzePath>().map(|path| self.evidence.source(path)) {
                Ok(Ok(verified)) => {
                    if self.evidence.ledger().is_source_revoked(&verified.body_sha256) {
                        self.reasons.add(
                            Rule::SourceRevoked,
                            (source, field),
                            "a reviewer revoked this source",
                        );
                    }
                    lineage.push(verified);
                }
                Ok(Err(fault)) => self.reasons.add(fault.kind, (source, field), fault.detail),
                Err(rule) => {
                    let at = (self.page.path().as_str(), field);
                    self.reasons.add(
                        FaultKind::PathInvalid,
                        at,
                        format_args!("source {number}: {rule}"),
                    );
                }
            }
        }
        lineage
    }

    pub(crate) fn require_contradictions_resolved(&mut self) {
        for proposal in self.evidence.contradictions(self.page.path()) {
            if !self.page.resolves(proposal.path.stem()) {
                let at = (proposal.path.as_str(), Some("resolved_proposals"));
                self.reasons.add(
                    Rule::ContradictionsUnresolved,
                    at,
                    "this proposal contradicts the page",
                );
            }
        }
        if let Some(file) = self.evidence.malformed_proposals().first() {
            let message = "this file is not a valid proposal, and might be a contradiction";
            self.reasons.add(Rule::ProposalMalformed, (&file.path, None), message);
        }
    }

    /// Returns the authorization, or the reasons against it to be listed last.
    pub(crate) fn authorization(&self, sources: &[Source]) -> Result<Authorization, Reasons> {
        let (subject, path) = (self.page.subject(sources), self.page.path());
        let v1 = self.evidence.receipt_v1(path, &subject);
        self.evidence.ledger().authorize(&subject, v1.as_ref(), self.now).map_err(|refusals| {
            // A source that does not verify is already reported as that.
            let all_verify = sources.len() == self.page.fields().sources.len();
            let mut reasons = Reasons::default();
            for refusal in
                refusals.iter().filter(|it| all_verify || it.kind() != RefusalKind::SourcesMismatch)
            {
                reasons.add_refusal(path.as_str(), refusal);
            }
            for receipt in self.evidence.rejected_receipts().iter().filter(|it| it.names(path)) {
                reasons.add_refusal(&receipt.path, &receipt.refusal);
            }
            reasons
        })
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

    fn fail(&mut self, rule: Rule, field: &'static str, message: impl ToString) {
        self.reasons.add(rule, (self.page.path().as_str(), Some(field)), message);
    }
}
