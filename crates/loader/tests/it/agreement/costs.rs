//! When the checkpoint is used. No answer depends on this, only its cost.

use ziggurat_canon::Sha256;
use ziggurat_loader::{Depth, Doubt, Gate, Gatekeeper, Loader};
use ziggurat_state::Site;
use ziggurat_testkit::{Vault, seconds_ago, settle};

use super::{
    checkpoints::settled,
    machines::{Action, Machines, site},
    reader::now,
};

fn gate(keeper: &mut Gatekeeper, site: &Site, index: Option<&str>) -> Gate {
    keeper.gate(&Loader::plain(site), Depth::Folder, index.map(Sha256::of)).unwrap()
}

fn is_saved(site: &Site, index: Option<&str>) -> bool {
    gate(&mut Gatekeeper::default(), site, index).snapshot().is_none()
}

#[test]
fn a_vault_gets_a_checkpoint_once_it_has_over_64_receipts_and_proposals() {
    let vault = Vault::new();
    let (page, site) = (vault.page("beans", "Sow.\n"), site(&vault, "new"));
    (0..63).for_each(|it| _ = vault.decide(&vault.chair, &seconds_ago(it), &[vault.admit(&page)]));
    for is_large in [false, true] {
        vault.proposal("amend", &page.path, &vault.record("tip", "No.\n"), "No.");
        settle();
        assert_eq!([is_saved(&site, None), is_saved(&site, None)], [false, is_large]);
    }
}

#[test]
fn a_checkpoint_goes_with_one_index_and_knows_its_policy() {
    let machines = settled(true, &[]);
    let site = site(&machines.vault, "new");
    let indexes = [Some("a"), Some("a"), None, Some("b"), Some("b")];
    assert_eq!(indexes.map(|it| is_saved(&site, it)), [false, true, true, false, true]);

    let policy = site.vault().policy(&[]).unwrap().fingerprint();
    for index in ["b", "c"] {
        let gate = gate(&mut Gatekeeper::default(), &site, Some(index));
        assert!(gate.accepts_index_of(&policy) && !gate.accepts_index_of(&Sha256::of("")));
        assert_eq!(gate.require_full_scan().is_ok(), index == "c");
    }
}

#[test]
fn a_first_use_weighs_the_history_and_a_pinned_one_need_not() {
    let machines = settled(true, &[]);
    let site = site(&machines.vault, "new").with_remembered_pin();
    assert!(!is_saved(&site, None));
    settle();
    is_saved(&site, None);
    assert!(Loader::plain(&site).quick_gate().unwrap().snapshot().is_none());
}

#[test]
fn a_checkpoint_that_cannot_be_saved_is_not_tried_again_for_the_same_vault() {
    let machines = settled(true, &[]);
    let (site, mut keeper) = (site(&machines.vault, "other"), Gatekeeper::default());
    machines.vault.write("../cache/other", "not a folder");
    gate(&mut keeper, &site, None);
    settle();
    gate(&mut keeper, &site, None);
    machines.vault.remove("../cache/other");
    assert!([(); 2].iter().all(|()| gate(&mut keeper, &site, None).snapshot().is_some()));
    keeper.look_again();
    assert_eq!(
        [(); 2].map(|()| gate(&mut keeper, &site, None).snapshot().is_some()),
        [true, false]
    );
}

#[test]
fn a_damaged_checkpoint_gives_doubt_and_no_verdict() {
    let mut machines = settled(true, &[(Action::AdmitFile, 0)]);
    let site = site(&machines.vault, "new");
    let gate = gate(&mut Gatekeeper::default(), &site, None);
    let page = gate.loader().page(&machines.pages[0].path.parse().unwrap()).unwrap();
    assert!(gate.judge(&page, now()).unwrap().is_ok());
    for path in machines.vault.files("../cache").keys().filter(|it| it.contains("checkpoint")) {
        machines.vault.write(path, "");
    }
    assert_eq!(gate.judge(&page, now()).err(), Some(Doubt));
    machines.act(Action::Revoke, 0);
    assert!(!machines.require_agreement("beans").0);
}

#[test]
fn a_file_whose_receipt_was_rewritten_in_place_is_no_longer_signed() {
    let machines = settled(true, &[(Action::AdmitFile, 0)]);
    machines.vault.tamper(machines.receipts.last().unwrap(), "AGENTS", "CLAUDE");
    machines.require_agreement("sow");
}

#[test]
fn a_fault_that_a_full_scan_found_is_not_hidden_by_the_checkpoint() {
    let machines = settled(true, &[(Action::Contradict, 0)]);
    let (site, mut keeper) = (site(&machines.vault, "new"), Gatekeeper::default());
    let proposal = machines.vault.files(".ziggurat/proposals").pop_first().unwrap().0;
    machines.vault.write(&proposal, "{}");
    assert!(is_saved(&site, None));
    keeper.snapshot(&Loader::plain(&site), Depth::Files).unwrap();
    settle();
    assert_eq!([is_saved(&site, None), is_saved(&site, None)], [false, false]);
}

#[test]
fn a_checkpoint_knows_the_same_pages_and_serves_one_with_a_version_1_receipt() {
    let mut machines = Machines::new(false);
    let page = machines.vault.signed_page("kale", "Sow kale.\n");
    (0..2).for_each(|_| machines.act(Action::Build, 0));
    settle();
    let site = site(&machines.vault, "new");
    for (index, is_saved) in [("a", false), ("a", true)] {
        let gate = gate(&mut Gatekeeper::default(), &site, Some(index));
        let knows = |name| gate.knows(&format!("knowledge/{name}.md").parse().unwrap());
        assert_eq!(
            (["beans", "chard"].map(knows), gate.snapshot().is_none()),
            ([true, false], is_saved)
        );
        let page = gate.loader().page(&page.path.parse().unwrap()).unwrap();
        assert!(gate.judge(&page, now()).unwrap().is_ok());
    }
}

#[test]
fn a_new_process_notices_any_receipt_that_was_rewritten_in_place() {
    let machines = settled(false, &[]);
    machines.vault.tamper(&machines.receipts[0], "beans", "bears");
    assert!(!is_saved(&site(&machines.vault, "new"), None));
}

#[test]
fn a_half_written_revocation_holds_under_a_checkpoint_once_it_is_whole() {
    let mut machines = settled(true, &[(Action::FinishHalfWrittenRevocation, 0)]);
    machines.act(Action::FinishHalfWrittenRevocation, 0);
    assert!(!machines.require_agreement("beans").0);
}

#[test]
fn a_process_whose_last_look_failed_takes_no_checkpoint_even_after_a_build() {
    let machines = settled(true, &[]);
    let (site, mut keeper) = (site(&machines.vault, "new"), Gatekeeper::default());
    let policy = machines.vault.read("config/trust.yaml");
    machines.vault.write("config/trust.yaml", "broken");
    assert!(keeper.gate(&Loader::plain(&site), Depth::Folder, None).is_err());
    machines.vault.write("config/trust.yaml", policy);
    settle();
    assert_eq!([is_saved(&site, None), is_saved(&site, None)], [false, true]);
    keeper.look_again();
    assert!(gate(&mut keeper, &site, None).snapshot().is_some());
}

#[test]
fn a_checkpoint_that_a_running_process_saves_rests_on_a_look_at_every_file() {
    let mut machines = settled(false, &[]);
    let (site, mut keeper) = (site(&machines.vault, "another"), Gatekeeper::default());
    gate(&mut keeper, &site, None);
    let source = machines.vault.record("tip", "No.\n");
    let id = machines.vault.proposal("amend", &machines.pages[0].path, &source, "No.");
    settle();
    gate(&mut keeper, &site, None);
    machines.vault.write(&format!(".ziggurat/proposals/{id}.json"), "{}");
    machines.act(Action::Renew, 1);
    settle();
    gate(&mut keeper, &site, None);
    assert!(!is_saved(&site, None));
}
