use std::{collections::BTreeSet, fs};

use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};
use ziggurat_gold::PageText;
use ziggurat_review::{Drafter, Order, Queue};
use ziggurat_testkit::{Page, Vault, revoke, revoke_source, seconds_ago, sha256};

use crate::{now, seeded, survey};

/// What has happened to a note since it was captured.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Nothing,
    Restored,
    Dismissed,
    SourceRevoked,
    Served,
    PageDeleted,
    PageRevoked,
    PageRevokedAndDeleted,
    PageBroken,
    PageInConflict,
    UnsignedPageBroken,
    PageCitesAnother,
}

fn fates() -> impl Strategy<Value = Vec<Fate>> {
    use Fate::*;
    let all = vec![
        Nothing,
        Restored,
        Dismissed,
        SourceRevoked,
        Served,
        PageDeleted,
        PageRevoked,
        PageRevokedAndDeleted,
        PageBroken,
        PageInConflict,
        UnsignedPageBroken,
        PageCitesAnother,
    ];
    proptest::collection::vec(select(all), 1..8)
}

fn dismiss(vault: &Vault, id: &str) {
    let survey = survey(vault);
    let queue = Queue::new(&survey).unwrap();
    queue.dismiss(&[id], "", now()).unwrap();
}

/// Captures a note, lets it meet its fate, and returns its record.
fn play(vault: &Vault, number: usize, fate: Fate) -> String {
    use Fate::*;
    let body = format!("Note {number}.\n");
    let record = vault.record(&format!("note-{number}"), &body);
    let page = Page::new(&format!("page-{number}"), &body, &[&record]);
    let decide =
        |seconds, decision: Value| vault.decide(&vault.chair, &seconds_ago(seconds), &[decision]);
    match fate {
        Nothing => {}
        Dismissed | Restored => dismiss(vault, &record),
        SourceRevoked => _ = decide(9, revoke_source(&body)),
        UnsignedPageBroken => vault.put(&page),
        _ => {
            vault.put(&page);
            decide(9, vault.admit(&page));
        }
    }
    if matches!(fate, PageRevoked | PageRevokedAndDeleted) {
        decide(5, revoke(&page.path));
    }
    match fate {
        Restored => {
            let survey = survey(vault);
            let queue = Queue::new(&survey).unwrap();
            queue.restore(&[&record]).unwrap();
        }
        PageDeleted | PageRevokedAndDeleted => vault.remove(&page.path),
        PageBroken | UnsignedPageBroken => {
            vault.tamper(&page.path, "---\n", "---\ntitle: Water: the rules\n")
        }
        PageInConflict => vault.write(&page.path, "<<<<<<< HEAD\n=======\n>>>>>>> other\n"),
        PageCitesAnother => {
            vault.put(&page.with("sources", json!([vault.record("other", "Other.\n")])))
        }
        _ => {}
    }
    record
}

fn waiting(vault: &Vault) -> BTreeSet<String> {
    let survey = survey(vault);
    Queue::new(&survey).unwrap().notes().iter().map(|it| it.path().to_string()).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_note_waits_only_until_someone_decides_on_it_wherever_the_vault_moves(fates in fates()) {
        let mut vault = Vault::new();
        let records = fates.iter().enumerate().map(|(number, fate)| (play(&vault, number, *fate), fate));
        let undecided = records.filter(|(_, fate)| matches!(fate, Fate::Nothing | Fate::Restored));
        let expected: BTreeSet<_> = undecided.map(|(record, _)| record).collect();
        prop_assert_eq!(&waiting(&vault), &expected);

        fs::rename(&vault.root, vault.outside("moved")).unwrap();
        vault.root = vault.outside("moved");
        prop_assert_eq!(&waiting(&vault), &expected);
    }

    #[test]
    fn following_the_cursor_lists_each_body_once(bodies in proptest::collection::vec(0..9, 0..12), size in 1..5_usize) {
        let vault = Vault::new();
        for (number, body) in bodies.iter().enumerate() {
            vault.record(&format!("note-{number}"), &format!("Note {body}.\n"));
        }
        let survey = survey(&vault);
        let queue = Queue::new(&survey).unwrap();
        let pages = std::iter::successors(queue.note_page(None, size).ok(), |page| {
            queue.note_page(Some(page.next_cursor.as_ref()?), size).ok()
        });
        let mut listed: Vec<_> = pages.flat_map(|page| page.entries).collect();
        listed.sort_by_key(|entry| entry.first_line.clone());
        let expected = bodies.iter().collect::<BTreeSet<_>>().into_iter().map(|it| Some(format!("Note {it}.")));
        prop_assert!(listed.iter().map(|entry| entry.first_line.clone()).eq(expected), "{listed:?}");
        prop_assert!(listed.iter().all(|entry| queue.item(&entry.id).is_ok()));
    }
}

#[test]
fn a_dismissal_survives_a_move_without_a_vault_id_and_as_the_released_version_saved_it() {
    for has_id in [false, true] {
        let mut vault = Vault::new();
        vault.trust(
            &[vault.chair.entry()],
            if has_id { json!({}) } else { json!({"vault_id": null}) },
        );
        dismiss(&vault, &vault.record("note", "A note.\n"));
        let folder = fs::read_dir(vault.outside("state/folders")).unwrap().next().unwrap().unwrap();
        // The released version never wrote this file.
        assert_eq!(folder.path().join("dismissed-in").exists(), !has_id);

        fs::rename(&vault.root, vault.outside("moved")).unwrap();
        vault.root = vault.outside("moved");
        assert_eq!(waiting(&vault).len(), 0);

        vault.root = vault.outside("another");
        vault.write("config/ziggurat.yaml", "schema_version: 1\n");
        vault.trust(&[], json!({"vault_id": "7c1f0b1e-52d4-4c0a-9d57-0f6e2f3a9b10"}));
        vault.record("note", "A note.\n");
        assert_eq!(waiting(&vault).len(), 1);
    }
}

#[test]
fn a_proposal_does_not_come_back_when_its_page_is_deleted_revoked_or_broken() {
    let losses: [fn(&Vault, &str); 3] = [
        |vault, page| vault.remove(page),
        |vault, page| _ = vault.decide(&vault.chair, &seconds_ago(1), &[revoke(page)]),
        |vault, page| vault.write(page, "---\ntitle: Water: the rules\n---\n"),
    ];
    for lose in losses {
        let vault = Vault::new();
        let source = vault.record("rota", "Sunrise.\n");
        let page = Page::new("watering", "Water at sunrise.\n", &[&source]);
        vault.proposal("create", &page.path, &source, &page.body);
        let count = || Queue::new(&survey(&vault)).unwrap().proposals(Order::Priority).len();
        assert_eq!(count(), 1);
        vault.put(&page);
        vault.decide(&vault.chair, &seconds_ago(5), &[vault.admit(&page)]);
        lose(&vault, &page.path);
        assert_eq!(count(), 0);
    }
}

#[test]
fn a_draft_is_known_to_come_from_a_dismissed_note_or_proposal_even_if_it_was_edited() {
    let vault = Vault::new();
    let note = vault.record("note", "A note.\n");
    let id = vault.proposal(
        "create",
        "knowledge/a.md",
        &vault.record("rota", "Sunrise.\n"),
        "A draft.\n",
    );
    let before = survey(&vault);
    let (queue, drafter) =
        (Queue::new(&before).unwrap(), Drafter::new(&before, "concept".into(), None));
    let drafts = [
        (drafter.from_records(&[queue.record(&note).unwrap()]).unwrap(), sha256("A note.\n")),
        (drafter.from_proposal(queue.proposal(&id).unwrap(), false).unwrap(), id),
    ];
    for (draft, origin) in drafts {
        let origins = || {
            let survey = survey(&vault);
            [draft.text.clone(), format!("{}Edited.\n", draft.text)].map(|text| {
                let page = PageText::parse(draft.target_path.clone(), text.as_bytes()).unwrap();
                Queue::new(&survey).unwrap().turned_down(&page).map(|item| item.id())
            })
        };
        assert_eq!(origins(), [None, None]);
        dismiss(&vault, &origin);
        assert_eq!(origins(), [Some(origin.clone()), Some(origin)]);
    }
}
