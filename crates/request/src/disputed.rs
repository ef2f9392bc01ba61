//! Pages that one reviewer accepted while another rejected their note.

use ziggurat_canon::PagePath;
use ziggurat_gold::GoldPage;
use ziggurat_loader::Survey;
use ziggurat_receipt::Origin;

/// The served pages that are in dispute, each with the rejection.
///
/// A rejection withdraws nothing, so such a page is served until a reviewer revokes it. Signing it
/// again, after both decisions, ends the dispute too.
pub fn disputed_pages(survey: &Survey) -> Vec<(&GoldPage, &Origin)> {
    let ledger = survey.snapshot.ledger();
    let is_open = |gold: &GoldPage, rejection: &Origin| {
        let (path, rejected_at): (&PagePath, _) = (gold.page().path(), rejection.decided_at);
        let both_made = ledger.first_admit(path, gold.page().digest()).max(Some(rejected_at));
        let mut signers = gold.authorization().signers().iter();
        !signers
            .any(|it| it.reviewer_id == rejection.reviewer_id || Some(it.decided_at) > both_made)
            && ledger.page_withdrawals(path).iter().all(|it| it.decided_at <= rejected_at)
    };
    let disputes = survey.gold.iter().filter_map(|gold| {
        let mut rejections =
            gold.lineage().iter().filter_map(|it| ledger.rejection(&it.body_sha256));
        rejections.find(|it| is_open(gold, it)).map(|rejection| (gold, rejection))
    });
    disputes.collect()
}
