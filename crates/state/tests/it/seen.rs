//! A remembered decision stays until an operator clears it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use ziggurat_canon::json;
use ziggurat_cmdline::Diagnostic;
use ziggurat_receipt::Decision;
use ziggurat_state::{Home, SeenDecisions, Site};
use ziggurat_testkit::Vault;

use crate::{seeded, site, utf8};

fn revocation(key: u8, page: u8) -> Decision {
    let decision = serde_json::json!({
        "public_key": format!("{key:02x}").repeat(32), "decided_at": "2026-01-02T03:04:05.000Z",
        "act": {"revoke": format!("knowledge/{page}.md")},
    });
    json::parse_str(&decision.to_string()).unwrap()
}

fn open(vault: &Vault) -> Result<SeenDecisions, ziggurat_state::StateError> {
    SeenDecisions::open(&site(vault), Some(vault.id.parse().unwrap()))
}

fn all(seen: &SeenDecisions) -> BTreeSet<Decision> {
    seen.decisions().cloned().collect()
}

#[test]
fn a_folder_keeps_the_vault_id_that_it_first_had() {
    let vault = Vault::new();
    open(&vault).unwrap();
    for other in [None, Some(uuid::Uuid::nil())] {
        let refused = SeenDecisions::open(&site(&vault), other).unwrap_err();
        assert_eq!(refused.code(), "state.vault-id-changed");
    }
}

#[test]
fn a_state_folder_inside_the_vault_is_refused() {
    let vault = Vault::new();
    let home = Home::new(&utf8(vault.root.join("a/../state")), &utf8(vault.outside("cache")));
    let inside = Site::new(site(&vault).vault().clone(), home);
    let refused = SeenDecisions::open(&inside, Some(vault.id.parse().unwrap())).unwrap_err();
    assert_eq!(refused.code(), "state.inside-vault");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_process_learns_all_that_any_recorded(
        records in prop::collection::vec((0_usize..3, 0_u8..2, 0_u8..4), 1..8),
    ) {
        let vault = Vault::new();
        let (site, mut processes) = (site(&vault), [(); 3].map(|()| open(&vault).unwrap()));
        let mut expected = BTreeSet::new();
        for (process, key, page) in records {
            processes[process].record(&site, [revocation(key, page)]).unwrap();
            expected.insert(revocation(key, page));
        }
        for process in &mut processes {
            process.refresh(&site).unwrap();
            prop_assert_eq!(&all(process), &expected);
        }

        let first_key = revocation(0, 0).public_key;
        open(&vault).unwrap().forget(&site, |it| it.public_key == first_key).unwrap();
        expected.retain(|decision| decision.public_key != first_key);
        prop_assert_eq!(all(&open(&vault).unwrap()), expected);
    }

    #[test]
    fn damage_to_any_byte_is_an_error_and_never_a_forgotten_decision(at in any::<prop::sample::Index>(), flip in 1_u8..) {
        let vault = Vault::new();
        open(&vault).unwrap().record(&site(&vault), [revocation(0, 0)]).unwrap();
        let (path, mut bytes) = vault.files("../state/memory").pop_first().unwrap();
        *at.get_mut(&mut bytes) ^= flip;
        vault.write(&path, bytes);
        prop_assert_eq!(open(&vault).unwrap_err().code(), "state.corrupt");
    }
}
