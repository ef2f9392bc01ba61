//! A process that keeps running sees each change, also to files that it had come to trust.

use serde_json::json;
use ziggurat_cmdline::Diagnostic;
use ziggurat_loader::{Depth, Fault, Gatekeeper, Loader, VaultSnapshot};
use ziggurat_state::Site;
use ziggurat_testkit::{Key, Page, Vault, revoke, settle};

use crate::support::*;

struct Running(Gatekeeper, Site);

impl Running {
    fn on_settled(site: Site) -> Self {
        settle();
        let mut running = Self(Gatekeeper::default(), site);
        running.look().unwrap();
        running
    }

    fn look(&mut self) -> Result<VaultSnapshot, Fault> {
        self.0.snapshot(&Loader::plain(&self.1.reopen()?), Depth::Folder)
    }

    fn codes(&mut self, page: &Page) -> Vec<&'static str> {
        codes_of(weigh(&self.look().unwrap(), page, NOW))
    }
}

#[test]
fn a_changed_policy_is_taken_up_at_the_next_look() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let mut running = Running::on_settled(site(&vault));
    vault.tamper("config/trust.yaml", "chair-key", "spare-key");
    assert_eq!(running.codes(&page), ["authorization.key-untrusted"]);
}

#[test]
fn a_key_added_under_a_pin_is_refused_until_it_is_gone() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let pin = VaultSnapshot::take(&site(&vault)).unwrap().ledger().policy().fingerprint();
    let mut running = Running::on_settled(site(&vault).pinned(&[pin]));
    vault.trust(&[vault.chair.entry(), Key::of("intruder").entry()], json!({}));
    for _ in 0..2 {
        assert_eq!(running.look().unwrap_err().code(), "trust.pin-mismatch");
    }
    vault.trust(&[vault.chair.entry()], json!({}));
    assert_eq!(running.codes(&page), ADMITTED);
}

#[test]
fn a_half_written_revocation_takes_effect_once_it_is_whole() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let receipt = vault.receipt(&vault.chair, &day(2), &[revoke(&page.path)]);
    let path = vault.put_receipt(&receipt, b"");
    let mut running = Running::on_settled(site(&vault));
    assert_eq!(running.codes(&page), ADMITTED);
    vault.write(&format!("{path}.sig"), vault.chair.sign(receipt.as_bytes()));
    assert_eq!(running.codes(&page), ["authorization.revoked"]);
}

#[test]
fn a_revocation_that_only_another_process_saw_takes_effect() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let mut running = Running::on_settled(site(&vault));
    let receipt = vault.decide(&vault.chair, &day(2), &[revoke(&page.path)]);
    VaultSnapshot::take(&site(&vault)).unwrap();
    vault.remove(&receipt);
    assert_eq!(running.codes(&page), ["authorization.revoked"]);
}

#[cfg(unix)]
#[test]
fn a_gate_is_in_doubt_once_a_receipt_behind_a_page_was_rewritten_in_place() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    let receipt = vault.decide(&vault.chair, &day(2), &[vault.admit(&page)]);
    let (mut running, loader) = (Running::on_settled(site(&vault)), Loader::plain(&site(&vault)));
    let mut judge = |depth| {
        let gate = running.0.whole_gate(&loader, depth).unwrap();
        assert_eq!(gate.require_full_scan().is_ok(), depth == Depth::Files);
        gate.judge(parsed(&page).page(), time(NOW)).map(|verdict| verdict.is_ok())
    };
    assert_eq!(judge(Depth::Folder), Ok(true));
    vault.tamper(&receipt, "01-02T", "01-03T");
    assert_eq!([Depth::Folder, Depth::Files].map(judge), [Err(ziggurat_loader::Doubt), Ok(false)]);
}

#[test]
fn g7_what_might_hide_a_contradiction_or_a_revocation_is_a_fault_of_the_whole() {
    let vault = Vault::new();
    let gather = || VaultSnapshot::take(&site(&vault));
    assert_eq!(gather().unwrap().require_valid_proposals(), Ok(()));
    vault.write(".ziggurat/proposals/a.json", "{}");
    assert_eq!(gather().unwrap().require_valid_proposals().unwrap_err().code(), "silver.malformed");

    std::fs::remove_dir_all(vault.root.join(".ziggurat")).unwrap();
    vault.write(".ziggurat/proposals", "not a folder");
    assert_eq!(gather().unwrap_err().code(), "silver.malformed");
    vault.write("authorizations/decisions", "not a folder");
    assert_eq!(gather().unwrap_err().code(), "file.not-regular");
}

/// The name is as long as a name can be, so the system refuses to look for its `.sig`.
#[cfg(target_os = "linux")]
#[test]
fn a_receipt_with_no_room_for_a_signature_harms_no_other() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    vault.write(&format!("authorizations/decisions/{}.json", "a".repeat(250)), "{}");
    assert_eq!(codes(&vault, &page), ADMITTED);
    assert_eq!(findings(&survey(&vault))[0].1, "authorization.receipt-unreadable");
}

#[cfg(unix)]
#[test]
fn g7_a_receipt_that_the_system_will_not_read_is_a_fault_of_the_whole() {
    use std::{fs, os::unix::fs::PermissionsExt};
    for ending in ["", ".sig"] {
        let vault = Vault::new();
        let receipt = vault.decide(&vault.chair, &day(2), &[revoke("knowledge/watering.md")]);
        let file = vault.root.join(receipt + ending);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o000)).unwrap();
        // Root reads it all the same.
        let expected = fs::read(file).is_err().then_some("file.io");
        assert_eq!(VaultSnapshot::take(&site(&vault)).err().map(|fault| fault.code()), expected);
    }
}

#[cfg(unix)]
#[test]
fn after_a_build_a_receipt_that_was_rewritten_in_place_is_noticed() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    let receipt = vault.decide(&vault.chair, &day(2), &[vault.admit(&page)]);
    let mut running = Running::on_settled(site(&vault));
    vault.tamper(&receipt, "01-02T", "01-03T");
    assert_eq!(running.codes(&page), ADMITTED);
    running.0.look_again();
    assert!(running.codes(&page).contains(&"authorization.signature-invalid"));
}

#[test]
fn a_revocation_that_could_not_be_remembered_holds_though_its_file_goes() {
    let vault = Vault::with_history();
    let page = page(&vault, "watering");
    vault.decide_v3(&vault.chair, &[], &[vault.admit(&page)]);
    let mut running = Running::on_settled(site(&vault));
    let revocation = vault.decide_v3(&vault.chair, &[], &[revoke(&page.path)]);
    std::fs::rename(vault.outside("state"), vault.outside("aside")).unwrap();
    vault.write("../state", "not a folder");
    assert_eq!(running.look().unwrap_err().code(), "state.unusable");
    vault.remove_v3(&revocation);
    vault.remove("../state");
    std::fs::rename(vault.outside("aside"), vault.outside("state")).unwrap();
    assert!(running.codes(&page).contains(&"authorization.revoked"));
}

#[test]
fn while_nothing_changes_the_history_is_not_weighed_again() {
    let vault = Vault::new();
    signed_page(&vault, "watering");
    let mut running = Running::on_settled(site(&vault));
    let first = running.look().unwrap();
    vault.write("config/trust.yaml", vault.read("config/trust.yaml"));
    assert!(std::ptr::eq(first.history(), running.look().unwrap().history()));
}
