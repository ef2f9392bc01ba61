//! G1: Served text belongs to a page that passes every admission rule at the time of that request.

use proptest::prelude::*;
use serde_json::json;
use ziggurat_testkit::{Page, Vault, revoke, revoke_source, seconds_ago, settle};

use crate::{cases, setup};

#[derive(Clone, Debug)]
enum Change {
    EditKeepingSizeAndTime,
    EditField(&'static str),
    EditSource,
    ReplaceSourceAndItsHash,
    DeleteSource,
    DeleteReceipt,
    RewriteReceipt,
    Contradict,
    Revoke,
    RevokeSource,
}

fn change() -> impl Strategy<Value = Change> {
    use Change::*;
    let fields = ["title", "type", "visibility", "reviewed_by"].map(EditField);
    let others = [
        EditKeepingSizeAndTime,
        EditSource,
        ReplaceSourceAndItsHash,
        DeleteSource,
        DeleteReceipt,
        RewriteReceipt,
        Contradict,
        Revoke,
        RevokeSource,
    ];
    prop::sample::select([&fields[..], &others].concat())
}

fn apply(change: &Change, vault: &Vault, page: &Page, receipt: &str) {
    let source = page.fields["sources"][0].as_str().unwrap();
    match change {
        Change::EditKeepingSizeAndTime => vault.tamper(&page.path, "sunrise", "EVILnow"),
        Change::EditField(field) => vault.put(&page.with(field, "EVIL")),
        Change::EditSource => vault.tamper(source, "Evidence", "EVILence"),
        Change::ReplaceSourceAndItsHash => _ = vault.record("target", "EVIL evidence.\n"),
        Change::DeleteSource => vault.remove(source),
        Change::DeleteReceipt => vault.remove(receipt),
        Change::RewriteReceipt => vault.tamper(receipt, "chair-key", "chair-KEY"),
        Change::Contradict => _ = vault.proposal("contradict", &page.path, source, "EVIL"),
        Change::Revoke => _ = vault.decide(&vault.chair, &seconds_ago(0), &[revoke(&page.path)]),
        Change::RevokeSource => {
            _ = vault.decide(
                &vault.chair,
                &seconds_ago(0),
                &[revoke_source(&vault.body_of(source))],
            )
        }
    }
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn g1_a_change_takes_its_page_alone_out_of_the_next_request(change in change(), in_v2: bool, settled: bool) {
        let (vault, ziggurat) = setup();
        let bystander = vault.signed_page("bystander", "Water the beans weekly.\n");
        let page = vault.page("target", "Water at sunrise.\n");
        let receipt = if in_v2 {
            vault.decide(&vault.chair, &seconds_ago(60), &[vault.admit(&page)])
        } else {
            vault.put_signed(&page);
            page.receipt_v1_path()
        };
        let pause = || if settled { settle() };
        pause();
        ziggurat.json(&["build"]);
        pause();
        let mut client = ziggurat.serve(&["mcp"]);
        let hit = client.search("sunrise").unwrap()[0].take();
        prop_assert_eq!(&client.read(&hit).unwrap()["body"], &page.body);

        apply(&change, &vault, &page, &receipt);
        pause();

        prop_assert_eq!(client.read(&hit).unwrap_err(), "citation.withheld");
        prop_assert_eq!(client.found("water"), [bystander.path]);
    }

    #[test]
    fn g1_a_damaged_or_foreign_cache_serves_nothing_unverified_and_is_rebuilt(damage in 0..4_usize, at: prop::sample::Index) {
        let (vault, ziggurat) = setup();
        vault.signed_page("beans", "Water the beans weekly.\n");
        let page = vault.signed_page("target", "Water at sunrise.\n");
        settle();
        ziggurat.json(&["build"]);
        vault.tamper(&page.path, "sunrise", "EVILnow");

        let caches = vault.files("../cache");
        for (path, bytes) in caches.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let (mut bytes, at) = (bytes.clone(), at.index(bytes.len()));
            match damage {
                0 => bytes[at] ^= 0x55,
                1 => bytes.truncate(at),
                2 => bytes = caches.values().cycle().nth(at).unwrap().clone(),
                _ => bytes.fill(0xFF),
            }
            vault.write(path, bytes);
        }

        prop_assert_eq!(ziggurat.query("water EVILnow"), ["knowledge/beans.md"]);
        vault.put(&page);
        prop_assert_eq!(ziggurat.query("sunrise"), [page.path]);
    }
}

#[test]
fn g1_a_page_that_passes_its_expiry_leaves_a_running_server() {
    let (vault, ziggurat) = setup();
    vault.signed_page("beans", "Water the beans weekly.\n");
    let page = vault.page("target", "Water at sunrise.\n");
    let mut client = ziggurat.serve(&["mcp"]);
    // On a slow machine the page may expire before it is first seen; then it gets longer.
    let due = (1..).map(|seconds| seconds_ago(-seconds)).find(|due| {
        vault.put_signed(&page.with("review_after", json!(due)));
        ziggurat.json(&["build"]);
        client.found("water").len() == 2 || seconds_ago(0) < *due
    });
    assert!(client.found("water").len() == 2 || Some(seconds_ago(0)) >= due);

    while Some(seconds_ago(0)) <= due {
        settle();
    }
    assert_eq!(client.found("water"), ["knowledge/beans.md"]);
}
