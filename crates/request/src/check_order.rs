//! How an unsigned receipt fits among the decisions that this clone already has.

use ziggurat_canon::Timestamp;
use ziggurat_loader::VaultSnapshot;
use ziggurat_receipt::{
    Refusal, RefusalKind, Subject,
    v3::{Entry, Receipt},
};

use crate::{PolicyChange, dates::v1_date};

/// Why the receipt would have no effect, or would stop the vault.
pub(crate) fn order_problems(
    receipt: &Receipt,
    snapshot: &VaultSnapshot,
    now: Timestamp,
) -> Vec<Refusal> {
    let (ledger, at) = (snapshot.ledger(), receipt.decided_at);
    let admits = receipt.decisions.iter().any(|entry| matches!(entry, Entry::Admit { .. }));
    let is_change = receipt.decisions.iter().any(|entry| matches!(entry, Entry::Policy { .. }));
    let known = receipt.paths().filter_map(|path| ledger.latest(path)).max();
    // A revocation may be dated in the future only to match a decision that already is.
    let is_postdated = at.is_future(now) && (admits || Some(at) > known);
    let mut problems = Vec::from_iter(is_postdated.then(|| RefusalKind::DecidedAtFuture.into()));

    let wrong_version = |message| Refusal::new(RefusalKind::Version, message);
    match (receipt.version(), ledger.policy().has_history()) {
        (2, false) => problems.extend(too_late(receipt, snapshot)),
        (2, true) => problems.extend(admits.then(|| {
            wrong_version("this vault has history, so a version 2 receipt can only revoke")
        })),
        (_, false) if !is_change => {
            problems
                .push(wrong_version("this vault has no history, so it takes version 2 receipts"));
        }
        _ => problems.extend(unseen(receipt, snapshot)),
    }
    problems
}

fn too_late(receipt: &Receipt, snapshot: &VaultSnapshot) -> Vec<Refusal> {
    let (ledger, at) = (snapshot.ledger(), receipt.decided_at);
    let overruled = receipt.decisions.iter().filter_map(|entry| {
        let page = entry.page()?;
        let is_before_v1 = matches!(entry, Entry::Revoke { .. })
            && v1_date(snapshot.site(), ledger.policy(), page) > Some(at);
        let cause = format!("{page} has a later decision, so this one would do nothing");
        (ledger.overrules(&entry.to_v2()?.act(), at) || is_before_v1)
            .then(|| Refusal::new(RefusalKind::Superseded, cause))
    });
    overruled.collect()
}

fn unseen(receipt: &Receipt, snapshot: &VaultSnapshot) -> Vec<Refusal> {
    let history = snapshot.history();
    let unknown = receipt.follows.iter().find(|hash| history.receipt(hash).is_none()).map(|hash| {
        let cause = format!("it follows the receipt {hash}, which this clone lacks; pull first");
        Refusal::new(RefusalKind::HistoryIncomplete, cause)
    });
    let unseen = history.unseen_by(&receipt.follows);
    let missed = receipt.decisions.iter().filter_map(|entry| {
        let Entry::Admit { target_path, title, content_sha256, sources, .. } = entry else {
            return None;
        };
        let page = Subject::new(target_path, *content_sha256, title, sources);
        let cause =
            format!("it has not seen a withdrawal of {target_path}, so its admit would not count");
        (history.ledger().withdrawals_of(&page).any(|it| unseen.contains(&it.hash)))
            .then(|| Refusal::new(RefusalKind::Superseded, cause))
    });
    unknown.into_iter().chain(missed).collect()
}

/// The decisions that only version 3 has, in words, and those that this clone cannot confirm.
pub(crate) fn other_effects(
    receipt: &Receipt,
    snapshot: &VaultSnapshot,
    now: Timestamp,
) -> (Vec<String>, Vec<Refusal>) {
    let (mut effects, mut problems) = (Vec::new(), Vec::new());
    let mismatch = |cause: String| Refusal::new(RefusalKind::ContentMismatch, cause);
    for entry in &receipt.decisions {
        match entry {
            Entry::Admit { target_path, replaces, .. } => effects.extend(
                replaces.iter().map(|it| format!("withdraws the text {} of {target_path}", it.short())),
            ),
            Entry::Reject { sha256, reason, .. } => {
                effects.push(format!("rejects the note or proposal {}: {reason}", sha256.short()));
            }
            Entry::RevokeFile { path, content_sha256, reason } => {
                effects.push(format!("revokes the file {path} ({}): {reason}", content_sha256.short()));
            }
            Entry::AdmitFile { path, content_sha256 } => problems.push(mismatch(format!(
                "it admits the file {path} ({content_sha256}), whose text is not in the vault to compare"
            ))),
            _ => {}
        }
    }
    if matches!(receipt.decisions.first(), Some(Entry::Policy { .. })) {
        match PolicyChange::of(&receipt.decisions)
            .filter(|it| it.concerns(snapshot.history().policy()))
        {
            None => {
                problems.push(mismatch("it changes another policy than the one in force".into()))
            }
            Some(change) => {
                effects.extend(snapshot.ledger().policy().differences(change.new_policy()));
                let effect = snapshot.effect_of(change.applied_to(snapshot.history()), now);
                effects
                    .extend(effect.goes_offline.iter().map(|page| format!("takes {page} offline")));
                effects.extend(effect.comes_back.iter().map(|page| format!("serves {page} again")));
            }
        }
    }
    (effects, problems)
}
