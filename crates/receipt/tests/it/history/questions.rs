//! What the ledger tells those who prepare a receipt or explain a verdict.

use super::*;

fn digests(texts: &[&Text]) -> BTreeSet<Sha256> {
    texts.iter().map(|text| hash(&text.page.digest())).collect()
}

#[test]
fn the_versions_of_a_page_are_those_that_an_admit_still_counts_for() {
    let (two, third) = (team().set("threshold", 2), Text::new("Water at noon.\n"));
    let old = [sign(&CHAIR, &[], OLD.admit()), sign_on(4, &CLERK, &[], &[OLD.admit()])];
    let (waiting, last) = (sign(&CHAIR, &[], NEW.admit()), sign(&CLERK, &[], edit(&OLD, &NEW)));
    let history = Machine::fresh(&two).look(&[&old[0], &old[1], &waiting]);
    let ledger = history.ledger();
    let versions = ledger.versions(&OLD.path, day(TODAY)).into_iter();
    let found: BTreeSet<_> =
        versions.map(|it| (it.content_sha256, it.signers.len(), it.is_authorized)).collect();
    assert_eq!(
        found,
        [(hash(&OLD.page.digest()), 2, true), (hash(&NEW.page.digest()), 1, false)].into()
    );
    assert_eq!(ledger.other_digests(&NEW.subject()), digests(&[&OLD]));
    assert_eq!(ledger.other_digests(&third.subject()), digests(&[&OLD, &NEW]));
    assert_eq!(ledger.first_admit(&OLD.path, hash(&OLD.page.digest())), Some(day(4)));
    assert_eq!(ledger.page_signed_on(&Sha256::of(EVIDENCE)), Some(&OLD.path));
    assert!(ledger.pages().eq([&OLD.path]) && !ledger.is_page_revoked(&OLD.path));

    let history = Machine::fresh(&two).look(&[&old[0], &old[1], &waiting, &last]);
    assert_eq!(history.ledger().other_digests(&third.subject()), digests(&[&NEW]));
    for unlisted in [&*NEW, &third] {
        assert_eq!(history.ledger().withdrawals_of(&unlisted.subject()).count(), 0);
    }
    assert!(history.ledger().withdrawals_of(&OLD.subject()).map(|it| it.hash).eq(hashes(&[&last])));
}

#[test]
fn a_v2_version_needs_replacing_only_until_a_withdrawal_has_taken_it() {
    let admit = sign_v2(2, &CHAIR, &[OLD.admit()]);
    let plain = Trust::without_history(VAULT_ID, &[CHAIR.ssh_entry()]);
    let upgrade = sign(&CHAIR, &[], plain.change_to(&plain.upgrade(&[&admit.hash])));
    for (decision, others, is_revoked) in [
        (NEW.admit(), &[&*OLD][..], false),
        (edit(&OLD, &NEW), &[], false),
        (OLD.revoke(), &[], true),
    ] {
        let vault = [&admit, &upgrade, &sign(&CHAIR, &[], decision)];
        let history = Machine::fresh(&plain.upgrade(&[&admit.hash])).look(&vault);
        assert_eq!(history.ledger().other_digests(&NEW.subject()), digests(others));
        assert_eq!(history.ledger().is_page_revoked(&OLD.path), is_revoked);
        assert_eq!(history.ledger().page_signed_on(&Sha256::of(EVIDENCE)), Some(&OLD.path));
    }
}

#[test]
fn without_history_an_admit_that_undid_a_colleagues_revocation_is_pointed_out() {
    let policy = policy(&[CHAIR.entry(), CLERK.entry()], json!({}));
    let undone = |decisions: &[_]| ledger(&policy, decisions).undone_revocation(&OLD.path);
    let (chair, clerk) = (&*CHAIR, &*CLERK);
    let mut decisions =
        vec![(chair, 2, OLD.admit()), (clerk, 3, OLD.revoke()), (chair, 3, OLD.admit())];
    assert_eq!(undone(&decisions), None);
    decisions.extend([(chair, 5, OLD.admit()), (chair, 4, OLD.admit())]);
    let found = undone(&decisions).unwrap();
    assert_eq!(
        (&*found.revoked_by, found.revoked_at, found.admit.decided_at),
        ("clerk", day(3), day(4))
    );
    decisions.push((clerk, 6, OLD.admit()));
    assert_eq!(undone(&decisions), None);
}

#[test]
fn newer_text_that_is_only_remembered_is_told_from_newer_text_in_the_vault() {
    let on_branch = ledger(&chair_policy(), &[(&CHAIR, 2, OLD.admit()), (&CHAIR, 3, NEW.admit())]);
    let seen = NEW.under(&on_branch).unwrap().decisions()[0].clone();
    for (mut ledger, expected) in
        [(on_branch, None), (ledger(&chair_policy(), &[(&CHAIR, 2, OLD.admit())]), Some(day(3)))]
    {
        ledger.remember(&seen);
        assert_eq!(ledger.remembered_newer_text(&OLD.subject()), expected);
        assert_eq!(ledger.remembered_newer_text(&NEW.subject()), None);
    }
}

#[test]
fn a_pages_withdrawals_are_listed_once_each_with_their_receipts() {
    let plain = Trust::without_history(VAULT_ID, &[CHAIR.ssh_entry(), CLERK.ssh_entry()]);
    let (dated, mut machine) = (sign_v2(2, &CLERK, &[OLD.revoke()]), Machine::fresh(&plain));
    machine.look(&[&dated]);
    let (replace, admit) =
        (sign(&CHAIR, &[], edit(&OLD, &NEW)), sign_on(9, &CHAIR, &[], &[NEW.admit()]));
    let history = machine.look(&[&dated, &replace, &admit]);
    let listed = history.ledger().page_withdrawals(&OLD.path).into_iter();
    assert!(
        listed
            .map(|it| (it.decision, it.receipt))
            .eq([("revoke", Some(dated.path())), ("replace", Some(replace.path()))])
    );
    assert_eq!(history.ledger().last_decided_at(&OLD.path), Some(day(5)));
}
