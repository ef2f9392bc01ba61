//! A fault of the whole refuses every request, and the same reader recovers once it is mended.

use std::fs;

use serde_json::json;
use ziggurat_index::{GoldReader, Profile};
use ziggurat_testkit::Key;

use crate::support::*;

fn refuses_until_mended(expected: &str, fault: impl Fn(&Garden), mend: impl Fn(&Garden)) {
    for age in Age::BOTH {
        let garden = Garden::new();
        let page = garden.signed("beans");
        let (reader, citation) = (garden.serve(age), garden.citation(Profile::Gold, &page.path));
        fault(&garden);
        for _ in 0..2 {
            let searched = code(reader.search("water", 10, now()));
            let codes = [searched, code(reader.read(citation, now())), code(reader.check(now()))];
            assert_eq!(codes, [expected; 3], "{age:?}");
            age.wait();
        }
        mend(&garden);
        assert_eq!(served(&reader), ["beans"], "{age:?}");
    }
}

fn rebuild(garden: &Garden) {
    garden.build();
}

fn trust_the_chair(garden: &Garden) {
    garden.trust(&[garden.chair.entry()], json!({}));
}

#[test]
fn g7_a_missing_index_refuses_until_a_build() {
    refuses_until_mended("index.missing", |garden| garden.remove(GOLD_INDEX), rebuild);
}

#[test]
fn g7_a_corrupt_index_refuses_until_a_build() {
    refuses_until_mended(
        "index.corrupt",
        |garden| garden.tamper(GOLD_INDEX, "beans", "leeks"),
        rebuild,
    );
}

#[test]
fn g7_a_changed_policy_refuses_until_a_build_or_its_return() {
    let add_key = |garden: &Garden| {
        garden.trust(&[garden.chair.entry(), Key::of("clerk").entry()], json!({}))
    };
    refuses_until_mended("index.policy-changed", add_key, rebuild);
    refuses_until_mended("index.policy-changed", add_key, trust_the_chair);
}

#[test]
fn g7_an_unusable_policy_refuses_until_it_is_mended() {
    let garble = |garden: &Garden| garden.write("config/trust.yaml", "trust: [");
    refuses_until_mended("config.invalid", garble, trust_the_chair);
}

#[test]
fn g9_a_policy_that_lost_its_vault_id_refuses_until_it_is_back() {
    let drop_id =
        |garden: &Garden| garden.trust(&[garden.chair.entry()], json!({"vault_id": null}));
    refuses_until_mended("state.vault-id-changed", drop_id, trust_the_chair);
}

#[test]
fn g7_a_malformed_proposal_refuses_until_it_is_gone() {
    const FILE: &str = ".ziggurat/proposals/half.json";
    refuses_until_mended(
        "silver.malformed",
        |garden| garden.write(FILE, "{"),
        |garden| garden.remove(FILE),
    );
}

#[test]
fn g7_a_corrupt_memory_refuses_until_it_is_mended() {
    let file = |garden: &Garden| garden.outside(&format!("here/state/memory/{}/a.json", garden.id));
    refuses_until_mended(
        "state.corrupt",
        |garden| fs::write(file(garden), "{").unwrap(),
        |garden| fs::remove_file(file(garden)).unwrap(),
    );
}

#[test]
fn a_key_added_under_a_pin_is_refused_though_the_index_was_built_for_it() {
    let garden = Garden::new();
    garden.build();
    let pin = garden.index(Profile::Gold).trust_policy_fingerprint;
    garden.trust(&[garden.chair.entry(), Key::of("intruder").entry()], json!({}));
    garden.build();
    assert_eq!(
        code(GoldReader::new(garden.site().pinned(&[pin])).check(now())),
        "trust.pin-mismatch"
    );
}

#[test]
fn a_build_that_fails_changes_no_index_and_its_cause_is_what_a_reader_names() {
    let garden = Garden::new();
    garden.build();
    garden.signed("beans");
    garden.write(".ziggurat/proposals/half.json", "{");
    let before = garden.files("");
    assert_eq!(code(garden.build_on(&garden.site())), "silver.malformed");
    assert_eq!(garden.files(""), before);

    garden.remove(GOLD_INDEX);
    assert_eq!(code(GoldReader::new(garden.site()).check(now())), "silver.malformed");
}

#[cfg(unix)]
#[test]
fn an_index_that_the_system_will_not_read_is_not_called_corrupt() {
    use std::os::unix::fs::PermissionsExt;
    let garden = Garden::new();
    garden.build();
    let file = garden.root.join(GOLD_INDEX);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o000)).unwrap();
    // Root reads it all the same.
    let expected = if fs::read(file).is_err() { "file.io" } else { "served" };
    assert_eq!(code(GoldReader::new(garden.site()).check(now())), expected);
}
