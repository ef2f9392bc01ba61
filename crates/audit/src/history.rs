//! Problems in the history of decisions that stop no page, and that a person should still see.

use ziggurat_canon::{Finding, PagePath};
use ziggurat_gold::Rejection;
use ziggurat_loader::Survey;
use ziggurat_receipt::{History, Ledger, RefusalKind, VerifiedReceipt};
use ziggurat_vault::layout;

pub(crate) fn forks(history: &History) -> Vec<Finding> {
    let finding = |rival| {
        let differences = history.policy().differences(rival).join("; ");
        let detail = format!(
            "the policy has another branch, which {differences}. This machine stays on its own. The next signed \
             change joins them, even one that repeats a setting; if the other is a thief's, give clients a new pin"
        );
        Finding::new(layout::TRUST, "trust.fork", detail)
    };
    history.rival_policies().iter().map(finding).collect()
}

pub(crate) fn gone_withdrawals(history: &History) -> Vec<Finding> {
    let gone = history.missing_from_vault().map(|it| {
        let (reviewer, date) = (&it.origin.reviewer_id, it.origin.decided_at.date());
        let detail = format!(
            "{reviewer} signed this withdrawal on {date}, and it is gone from the vault. Restore it or, if it came \
             from a branch that was abandoned, forget it ({})",
            it.origin.hash
        );
        Finding::new(&it.origin.file, "history.withdrawal-gone", detail)
    });
    gone.collect()
}

/// Withdrawals that a key signed after its planned retirement, as from a clone that had not pulled.
/// A stolen key's are expected, and are not reported.
pub(crate) fn late_withdrawals(history: &History) -> Vec<Finding> {
    let is_late = |it: &&VerifiedReceipt| {
        let key = history.policy().key(&it.origin.reviewer_id, &it.origin.key_id);
        let is_in_vain = !it.counts && it.receipt.is_withdrawal() && !it.receipt.changes_policy();
        is_in_vain
            && !it.origin.is_remembered_only
            && key.is_some_and(|key| key.is_retired_by_change() && !key.is_stolen())
    };
    let detail = "the retirement of its key does not list this withdrawal, so it has no effect. If it is the \
                  reviewer's own, sign it again with a key in use; then delete this one";
    let late = history.receipts().filter(is_late);
    late.map(|it| Finding::new(&it.origin.file, RefusalKind::KeyRetired.as_str(), detail)).collect()
}

pub(crate) fn undone_revocations(survey: &Survey) -> Vec<Finding> {
    let undone = survey.gold.iter().map(|gold| gold.page().path()).filter_map(|page| {
        Some(Finding::new(
            page,
            "authorization.revocation-undone",
            undone_revocation(page, survey.snapshot.ledger())?,
        ))
    });
    undone.collect()
}

/// Says so if, in a vault without history, an admit undid another reviewer's revocation.
pub(crate) fn undone_revocation(page: &PagePath, ledger: &Ledger) -> Option<String> {
    let undone = ledger.undone_revocation(page).filter(|_| !ledger.policy().has_history())?;
    let (revoker, admitter) = (&undone.revoked_by, &undone.admit.reviewer_id);
    Some(format!(
        "{revoker} revoked it on {}, and {admitter} undid that in {}, perhaps without having seen the revocation. \
         {revoker} should revoke it again, or sign it to agree",
        undone.revoked_at.date(),
        undone.admit.file,
    ))
}

/// Says so if the page is out only because of newer text that this machine remembers.
pub(crate) fn newer_text_seen(rejection: &Rejection, ledger: &Ledger) -> Option<String> {
    let Rejection { page, lineage, reasons, .. } = rejection;
    if !reasons.contains(RefusalKind::Superseded) || reasons.contains(RefusalKind::Revoked) {
        return None;
    }
    let subject = page.subject(lineage);
    let remembered = ledger.withdrawals_of(&subject).filter(|it| it.is_remembered_only);
    let at = remembered.map(|it| it.decided_at).max().or(ledger.remembered_newer_text(&subject))?;
    Some(format!(
        "other text was signed in its place on {}, and that receipt is not in the vault now. If it came from a \
         branch that was abandoned, forget it; if not, someone put old text back",
        at.date()
    ))
}
