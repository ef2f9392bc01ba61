//! What this machine has seen cannot be undone by deleting or restoring files.

use std::fs;

use serde_json::json;
use ziggurat_cmdline::Diagnostic;
use ziggurat_loader::{Depth, Gatekeeper, Loader, VaultSnapshot};
use ziggurat_state::SeenDecisions;
use ziggurat_testkit::{Key, Page, Vault, revoke, revoke_source};

use crate::support::*;

fn fault(vault: &Vault) -> &'static str {
    VaultSnapshot::take(&site(vault)).unwrap_err().code()
}

fn serve(vault: &Vault, page: &Page) {
    let gold = verdict(vault, page, NOW).unwrap();
    let mut keeper = Gatekeeper::default();
    let gate = keeper.whole_gate(&Loader::plain(&site(vault)), Depth::Files).unwrap();
    keeper.remember(&gate, [gold.authorization()].into_iter()).unwrap();
}

/// A signed page whose revocation by `key` was seen once, and then deleted.
fn revoked_and_deleted(vault: &Vault, key: &Key) -> Page {
    let page = signed_page(vault, "watering");
    let receipt = vault.decide(key, &day(2), &[revoke(&page.path), revoke_source(EVIDENCE)]);
    VaultSnapshot::take(&site(vault)).unwrap();
    vault.remove(&receipt);
    page
}

#[test]
fn g9_a_deleted_revocation_holds_until_the_operator_forgets_it() {
    let vault = Vault::new();
    let page = revoked_and_deleted(&vault, &vault.chair);
    assert_eq!(codes(&vault, &page), ["lineage.revoked", "authorization.revoked"]);
    SeenDecisions::forget_all(&site(&vault), vault.id.parse().ok()).unwrap();
    assert_eq!(codes(&vault, &page), ADMITTED);
}

#[test]
fn a_remembered_decision_applies_while_its_key_is_in_the_policy() {
    let (vault, clerk) = (Vault::new(), Key::of("clerk"));
    let both = [vault.chair.entry(), clerk.entry()];
    vault.trust(&both, json!({}));
    let page = revoked_and_deleted(&vault, &clerk);
    vault.trust(&both[..1], json!({}));
    assert_eq!(codes(&vault, &page), ADMITTED);
    vault.trust(&both, json!({}));
    assert!(codes(&vault, &page).contains(&"authorization.revoked"));
}

#[test]
fn g9_an_old_page_restored_with_its_receipt_is_out_once_a_newer_one_was_served() {
    let vault = Vault::new();
    let old = signed_page(&vault, "watering");
    let new = old.with_body("Water at dusk.\n").with("last_verified", day(5));
    vault.put_signed(&new);
    assert_eq!(codes(&vault, &new), ADMITTED);
    vault.put_signed(&old);
    assert_eq!(codes(&vault, &old), ADMITTED, "looking at a branch supersedes nothing");

    vault.put_signed(&new);
    serve(&vault, &new);
    vault.put_signed(&old);
    assert_eq!(codes(&vault, &old), ["authorization.superseded"]);
}

#[test]
fn a_remembered_admit_lets_nothing_in() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    serve(&vault, &page);
    vault.remove(&page.receipt_v1_path());
    assert_eq!(codes(&vault, &page), ["authorization.receipt-unreadable"]);
}

#[test]
fn a_vault_with_no_id_has_no_memory() {
    let vault = Vault::new();
    vault.trust(&[vault.chair.entry()], json!({"vault_id": null}));
    serve(&vault, &signed_page(&vault, "watering"));
    assert!(!vault.outside("state").exists());
}

#[test]
fn a_known_folder_cannot_lose_or_change_its_vault_id() {
    let vault = Vault::new();
    revoked_and_deleted(&vault, &vault.chair);
    for id in [json!(null), json!("6f1c0a52-7d3e-4b8a-9c41-2e5f8d7a1b90")] {
        vault.trust(&[vault.chair.entry()], json!({"vault_id": id}));
        assert_eq!(fault(&vault), "state.vault-id-changed");
    }
}

#[test]
fn g7_a_memory_that_is_corrupt_or_cannot_be_written_refuses_everything() {
    let vault = Vault::new();
    revoked_and_deleted(&vault, &vault.chair);
    let memory = vault.outside("state/memory").join(&vault.id);
    let batch = fs::read_dir(&memory).unwrap().next().unwrap().unwrap().path();
    fs::write(batch, r#"{"schema_version":1,"decisions":[]}"#).unwrap();
    assert_eq!(fault(&vault), "state.corrupt");

    fs::remove_dir_all(&memory).unwrap();
    fs::write(&memory, "not a folder").unwrap();
    assert_eq!(fault(&vault), "state.unusable");
}
