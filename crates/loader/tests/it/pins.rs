//! Which policy is in force, when the file, the pin and the receipts disagree.

use serde_json::Value;
use ziggurat_cmdline::Diagnostic;
use ziggurat_loader::{Depth, Gatekeeper, Loader, VaultSnapshot};
use ziggurat_state::RememberedPin;
use ziggurat_testkit::{Key, Policy, Vault, revoke};

use crate::support::*;

#[test]
fn receipts_are_verified_under_the_policy_in_force_whatever_the_file_says() {
    let (vault, clerk) = (Vault::new(), Key::of("clerk"));
    let first = vault.trust_with_history(&[&vault.chair]);
    let second = first.add(clerk.entry());
    let change = vault.decide_v3(&vault.chair, &[], &[first.change_to(&second)]);
    let revocation = vault.decide_v3(&clerk, &[&change], &[revoke("knowledge/a.md")]);
    let stray =
        vault.decide_v3(&Key::of("intruder"), &[], &[first.change_to(&first.set("threshold", 1))]);
    let floored = site(&vault).with_floors(&[revocation.hash.parse().unwrap()]);
    for site in [floored, site(&vault)] {
        let snapshot = VaultSnapshot::take(&site).unwrap();
        assert!(snapshot.ledger().is_page_revoked(&"knowledge/a.md".parse().unwrap()));
        assert_eq!(
            Vec::from_iter(snapshot.rejected_receipts().iter().map(|it| &it.path)),
            [&stray.path()]
        );
    }
}

#[test]
fn a_change_by_a_key_that_it_retires_is_no_stray_file() {
    let (vault, clerk) = (Vault::new(), Key::of("clerk"));
    let first = vault.trust_with_history(&[&vault.chair]).set("threshold", 1);
    vault.write("config/trust.yaml", first.text());
    let second = first.add(clerk.entry()).set("threshold", 2);
    vault.decide_v3(&vault.chair, &[], &[first.change_to(&second)]);
    vault.decide_v3(&clerk, &[], &[first.change_to(&second)]);
    let snapshot = VaultSnapshot::take(&site(&vault)).unwrap();
    assert_eq!(
        (snapshot.ledger().policy().threshold(), snapshot.rejected_receipts().len()),
        (2, 0)
    );
}

#[test]
fn a_first_use_sets_the_pin_and_a_running_process_follows_one_that_a_person_accepts() {
    let vault = Vault::with_history();
    let (site, mut keeper) = (site(&vault).with_remembered_pin(), Gatekeeper::default());
    Loader::plain(&site).preview_policy().unwrap();
    VaultSnapshot::take(&self::site(&vault)).unwrap();
    assert_eq!(RememberedPin::load(&site), Ok(None));

    let mut look =
        || keeper.snapshot(&Loader::plain(&site), Depth::Folder).map(drop).map_err(|it| it.code());
    assert_eq!(look(), Ok(()));
    let other = Policy::new(&vault.id, &[Key::of("clerk").entry()]);
    vault.write("config/trust.yaml", other.text());
    assert_eq!(look(), Err("trust.pin-mismatch"));
    let policy = site.vault().policy(&[]).unwrap();
    RememberedPin::accept(&site, policy.fingerprint(), &policy).unwrap();
    assert_eq!(look(), Ok(()));
}

#[test]
fn a_vault_that_gets_its_id_by_the_upgrade_gets_its_memory_with_it() {
    let vault = Vault::new();
    let entries = [vault.chair.entry()];
    vault.write(
        "config/trust.yaml",
        serde_json::json!({"trust": {"reviewers": entries}}).to_string(),
    );
    let (loader, mut keeper) = (Loader::plain(&site(&vault)), Gatekeeper::default());
    keeper.snapshot(&loader, Depth::Files).unwrap();
    vault.trust_with_history(&[&vault.chair]);
    let revocation = vault.decide_v3(&vault.chair, &[], &[revoke("knowledge/a.md")]);
    keeper.snapshot(&loader, Depth::Files).unwrap();
    vault.remove_v3(&revocation);
    let history = loader.history().unwrap();
    assert!(history.ledger().is_page_revoked(&"knowledge/a.md".parse().unwrap()));
}

#[test]
fn checking_a_pin_that_names_the_policy_in_the_file_reads_no_receipt() {
    let vault = Vault::with_history();
    let site = site(&vault).with_remembered_pin();
    let pin = VaultSnapshot::take(&site).unwrap().ledger().policy().fingerprint();
    let revocation = vault.decide_v3(&vault.chair, &[], &[revoke("knowledge/a.md")]);
    for site in [site.clone(), site.clone().pinned(&[pin])] {
        Loader::require_pinned_policy(&site).unwrap();
    }
    vault.remove_v3(&revocation);
    assert_eq!(VaultSnapshot::take(&site).unwrap().history().receipts().count(), 0);
}

#[test]
fn a_preview_follows_an_upgrade_without_the_state_folder() {
    let vault = Vault::new();
    let with_id = Policy::without_history(&vault.id, &[vault.chair.entry()]);
    let first = with_id.set("vault_id", Value::Null).set("generation", Value::Null);
    vault.write("config/trust.yaml", first.text());
    vault.decide_v3(&vault.chair, &[], &[first.change_to(&with_id.upgrade(&[]))]);
    vault.write("../state", "not a folder");
    assert!(Loader::plain(&site(&vault)).preview_policy().unwrap().has_history());
}
