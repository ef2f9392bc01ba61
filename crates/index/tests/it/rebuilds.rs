use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::json;
use ziggurat_canon::PagePath;
use ziggurat_index::{GoldReader, IndexFile, Profile};
use ziggurat_state::VerifiedTexts;
use ziggurat_testkit::{Key, revoke, settle};

use crate::support::*;

const NAMES: [&str; 3] = ["beans", "leeks", "plums"];

#[derive(Clone, Copy, Debug)]
enum Edit {
    Sign,
    SignAnotherText,
    TamperWithPage,
    TamperWithSource,
    MakeSourcePrivate,
    DeletePage,
    DeleteReceipt,
    Propose(&'static str),
    Revoke,
    ReplaceKey,
}

fn edit() -> impl Strategy<Value = (Edit, &'static str)> {
    use Edit::*;
    let edits = [
        Sign,
        SignAnotherText,
        TamperWithPage,
        TamperWithSource,
        MakeSourcePrivate,
        DeletePage,
        DeleteReceipt,
        Propose("amend"),
        Propose("contradict"),
        Revoke,
        ReplaceKey,
    ];
    (prop::sample::select(edits.to_vec()), prop::sample::select(&NAMES[..]))
}

fn apply(garden: &Garden, edit: Edit, name: &str) {
    let (page, source) =
        (format!("knowledge/{name}.md"), format!("bronze/article/2026-01-02-{name}.md"));
    let tamper = |path: &str, from, to| {
        if garden.exists(path) && garden.read(path).contains(from) {
            garden.tamper(path, from, to);
        }
    };
    let delete = |path: &str| drop(std::fs::remove_file(garden.root.join(path)));
    match edit {
        Edit::Sign => {
            garden.trust(&[garden.chair.entry()], json!({}));
            garden.signed(name);
        }
        Edit::SignAnotherText => {
            garden.put_signed(&garden.draft(name).with_body("Water, water.\n"))
        }
        Edit::TamperWithPage => tamper(&page, "Water", "WATER"),
        Edit::TamperWithSource => tamper(&source, "Evidence", "EVIDENCE"),
        Edit::MakeSourcePrivate => tamper(&source, "\"false\"", "\"true\" "),
        Edit::DeletePage => delete(&page),
        Edit::DeleteReceipt => delete(&format!("authorizations/{name}.md.authorization.json")),
        Edit::Propose(operation) => drop(garden.proposal(operation, &page, &source, "Water.\n")),
        Edit::Revoke => drop(garden.decide(&garden.chair, &day(2), &[revoke(&page)])),
        Edit::ReplaceKey => {
            let mut entry = garden.chair.entry();
            entry["public_key_pem"] = Key::of("successor").entry()["public_key_pem"].take();
            garden.trust(&[entry], json!({}));
        }
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_rebuild_after_any_edits_gives_the_bytes_and_answers_of_a_cold_build(
        rounds in prop::collection::vec((prop::collection::vec(edit(), 1..4), any::<bool>()), 3),
    ) {
        let garden = Garden::new();
        NAMES.iter().for_each(|name| drop(garden.signed(name)));
        let running = garden.serve(Age::Settled);
        for (round, (edits, settles)) in rounds.into_iter().enumerate() {
            edits.into_iter().for_each(|(edit, name)| apply(&garden, edit, name));
            settles.then(settle);
            garden.build();
            let rebuilt = garden.files(".ziggurat");

            let new_machine = garden.site_on(&format!("cold-{round}"));
            garden.build_on(&new_machine).unwrap();
            prop_assert!(garden.files(".ziggurat") == rebuilt);
            let answer = |reader: &GoldReader| json!(reader.search("water", 10, now()).unwrap().hits);
            prop_assert_eq!(answer(&running), answer(&GoldReader::new(new_machine)));
        }
    }
}

#[test]
fn a_build_that_finds_no_change_rewrites_no_index_and_no_search_cache() {
    let garden = Garden::new();
    garden.signed("beans");
    garden.serve(Age::Settled);
    let times = || {
        let folders = [garden.root.join(".ziggurat"), garden.outside("here/cache")];
        let files = folders.iter().flat_map(|folder| files_below(folder));
        let ours = files.filter(|file| file.extension().is_some());
        ours.map(|file| (file.metadata().unwrap().modified().unwrap(), file))
            .collect::<BTreeSet<_>>()
    };
    let before = times();
    settle();
    garden.build();
    assert_eq!(times(), before);
}

#[test]
fn an_index_has_the_bytes_that_serde_would_write() {
    let garden = Garden::new();
    let source = garden.record_with(
        "\"tip\" é",
        "Water.\n",
        json!({"pii": "false", "sensitivity": "public"}),
    );
    garden.signed("beans");
    garden.proposal("create", "knowledge/peas.md", &source, "Water.");
    garden.build();
    let mut indexes =
        [Profile::Gold, Profile::Review, Profile::Evidence].map(|it| garden.index(it)).to_vec();
    assert!(indexes[2].chunks.iter().any(|chunk| chunk.path.as_str() == source));
    indexes.push(IndexFile::new(Profile::Gold, indexes[0].trust_policy_fingerprint, Vec::new()));
    for index in indexes {
        assert_eq!(index.to_bytes(), (serde_json::to_string(&index).unwrap() + "\n").as_bytes());
    }
}

#[test]
fn the_last_verified_text_follows_a_page_back_to_an_earlier_version() {
    let garden = Garden::new();
    // With this many pages, a build leaves most of the file cache as it is.
    (0..40).for_each(|number| drop(garden.signed(&format!("bed-{number}"))));
    let draft = garden.draft("beans");
    for body in ["Water at dawn.\n", "Water at dusk.\n", "Water at dawn.\n"] {
        garden.put_signed(&draft.with_body(body));
        settle();
        garden.build();
        let mut texts = VerifiedTexts::open(&garden.site());
        let kept = texts.get(&draft.path.parse().unwrap()).unwrap();
        assert!(kept.ends_with(body), "{kept}");
    }
}

#[test]
fn a_build_keeps_the_verified_text_again_after_a_caller_has_kept_another() {
    let garden = Garden::new();
    let path: PagePath = garden.signed("beans").path.parse().unwrap();
    let kept = || VerifiedTexts::open(&garden.site()).get(&path).map(str::to_owned);
    garden.build();
    let verified = kept();

    let other = |_: &PagePath| Some("Other.".to_owned());
    assert!(VerifiedTexts::open(&garden.site()).keep(
        std::slice::from_ref(&path),
        |it| it,
        |_| ziggurat_canon::Sha256::of("Other."),
        other
    ));
    assert_eq!(kept().unwrap(), "Other.");
    garden.build();
    assert_eq!(kept(), verified);
}
