//! What speaks against a page, in a form that can be compared later.
//!
//! A reviewer's answer is about what they were shown. It holds while no concern has been added.

use std::collections::BTreeSet;

use ziggurat_canon::Sha256;
use ziggurat_gold::PageText;
use ziggurat_inspect::WarningKind;

use crate::Advisor;

impl Advisor<'_> {
    /// A hash for each warning and decision that can change while the page's text does not, from
    /// the most serious kind down to `mildest`.
    pub fn concerns(&self, text: &PageText, mildest: WarningKind) -> BTreeSet<Sha256> {
        let (snapshot, page) = (&self.survey.snapshot, text.page());
        // A second revocation reads like the first one, so each decision counts by itself too.
        let withdrawals = snapshot.ledger().page_withdrawals(page.path()).into_iter();
        let withdrawals =
            withdrawals.map(|it| format!("{} {} {}", it.decision, it.reviewer_id, it.decided_at));
        let contradictions =
            snapshot.contradictions(page.path()).iter().map(|it| it.id.to_string());
        let unsigned = (self.survey.verdict(page.path()).and_then(Result::err))
            .filter(|out| out.authorization.is_none() && mildest >= WarningKind::Evidence)
            .map(|out| format!("unsigned {}", out.page.file_sha256()));
        let warnings = self.warnings_from_vault(&self.subject(text, text.body(), &[]));
        let warnings = warnings.into_iter().filter(|it| it.kind <= mildest).map(|it| it.message);
        withdrawals.chain(contradictions).chain(unsigned).chain(warnings).map(Sha256::of).collect()
    }
}
