//! What `status` says of signatures that are missing, and of the history of decisions.

use std::collections::BTreeSet;

use ziggurat_canon::{Finding, PagePath, Timestamp};
use ziggurat_cmdline::{CommandLine, Step};
use ziggurat_loader::Survey;
use ziggurat_receipt::{Policy, SignedReceipt};
use ziggurat_request::{PolicyChange, WaitingTexts, restoring};
use ziggurat_vault::layout;

use super::{Attention, Item, Topic};
use crate::history::{
    forks, gone_withdrawals, late_withdrawals, newer_text_seen, undone_revocations,
};

pub(super) fn items(survey: &Survey, now: Timestamp) -> Vec<Item> {
    let (snapshot, mut items) = (&survey.snapshot, Vec::new());
    let (history, ledger) = (snapshot.history(), snapshot.ledger());
    let mut add = |topic, path: &dyn ToString, detail| {
        items.push(Item { topic, path: path.to_string(), detail: Some(detail), step: None });
    };
    for (topic, findings) in [
        (Topic::Faults, late_withdrawals(history)),
        (Topic::PolicyFork, forks(history)),
        (Topic::WithdrawalGone, gone_withdrawals(history)),
        (Topic::UndoneRevocation, undone_revocations(survey)),
    ] {
        findings.into_iter().for_each(|Finding { path, detail, .. }| add(topic, &path, detail));
    }
    if !history.policy().has_history() && PolicyChange::pending(history).is_empty() {
        return items;
    }

    for change in PolicyChange::pending(history) {
        let (differences, signed) =
            (history.policy().differences(change.new_policy()), change.approvers(history));
        let others = yet_to_sign(history.policy(), signed.iter().map(String::as_str), now);
        add(Topic::PolicyChange, &layout::TRUST, format!("{}; {others}", differences.join("; ")));
    }
    let (waiting, mut choices) = (WaitingTexts::load(snapshot), Vec::new());
    for text in waiting.signed(snapshot, now) {
        let detail = match text.is_authorized {
            true => "it has enough signatures, made at the same time; one more moves it in, or a rejection withdraws it".into(),
            false => {
                yet_to_sign(history.policy(), text.signers.iter().map(|it| &*it.reviewer_id), now)
            }
        };
        let (path, step) = (
            text.draft.text().page().path().to_string(),
            text.is_authorized.then_some(Step::Triage),
        );
        choices.push(Item { topic: Topic::Waiting, path, detail: Some(detail), step });
    }
    for gold in &survey.gold {
        let (path, own) = (gold.page().path(), gold.page().subject(gold.lineage()).version());
        let others = ledger
            .versions(path, now)
            .into_iter()
            .filter(|it| it.is_authorized && it.version != own);
        for other in others.filter(|it| waiting.copies_of(path, it.content_sha256).is_empty()) {
            let detail = other.signers.first().map(|by| {
                let (text, reviewer, file) = (other.content_sha256.short(), &by.reviewer_id, &by.file);
                format!("{reviewer} admitted the text {text} in {file}; the text in the page's file is served")
            });
            add(Topic::OtherText, path, detail.unwrap_or_default());
        }
    }
    items.append(&mut choices);
    items
}

/// Why a page is listed under a topic, or who has yet to sign it.
pub(super) fn detail(topic: Topic, path: &str, survey: &Survey, now: Timestamp) -> Option<String> {
    let (snapshot, policy) = (&survey.snapshot, survey.snapshot.ledger().policy());
    let needs_several = policy.threshold() > 1;
    let signed_after = match topic {
        Topic::NewerTextSeen => {
            return newer_text_seen(survey.verdict(&path.parse().ok()?)?.err()?, snapshot.ledger());
        }
        Topic::Unsigned if needs_several => None,
        // A signature helps only if it keeps the page beyond the days that are warned of.
        Topic::Expired | Topic::NearExpiry if needs_several => {
            let oldest =
                i64::from(Survey::NEAR_EXPIRY_DAYS) - i64::from(policy.max_verification_age_days());
            Some(now.plus_days(oldest.min(-1)))
        }
        _ => return None,
    };
    let (page, lineage) = match survey.verdict(&path.parse::<PagePath>().ok()?)? {
        Ok(gold) => (gold.page(), gold.lineage()),
        Err(rejection) => (&rejection.page, &*rejection.lineage),
    };
    let signers = snapshot.signers(page, lineage, now);
    let recent = signers.iter().filter(|signer| Some(signer.decided_at) > signed_after);
    Some(yet_to_sign(policy, recent.map(|signer| &*signer.reviewer_id), now))
}

/// For topics where only a person can tell what is right, gives the command for either answer.
pub(super) fn offer_choice(item: &mut Attention, survey: &Survey, commands: &CommandLine) {
    let snapshot = &survey.snapshot;
    match item.topic {
        Topic::WithdrawalGone => {
            let gone: Vec<&SignedReceipt> =
                snapshot.history().missing_from_vault().map(|it| &*it.receipt).collect();
            let hashes = gone.iter().map(|receipt| receipt.hash()).collect();
            item.otherwise = Some(commands.render(&Step::ForgetReceipts { hashes }));
            // With a read-only state folder there are no copies to restore from.
            if let Ok(line) = restoring(snapshot.site(), &gone, commands.shell()) {
                item.next = line;
            }
        }
        Topic::UndoneRevocation => {
            let page = item.paths.first().and_then(|path| path.parse().ok());
            let revoke = |page| Step::RevokePage { page, reason: "Revoked before.".into() };
            item.otherwise = page.map(|page| commands.render(&revoke(page)));
        }
        _ => {}
    }
}

fn yet_to_sign<'a>(
    policy: &Policy,
    signed: impl Iterator<Item = &'a str>,
    now: Timestamp,
) -> String {
    let signed: BTreeSet<&str> = signed.collect();
    let in_use = policy.keys().iter().filter(|key| !key.is_retired(now));
    let reviewers: BTreeSet<&str> = in_use.map(|key| &*key.reviewer_id).collect();
    format!("yet to sign: {}", Vec::from_iter(reviewers.difference(&signed).copied()).join(", "))
}
