use serde_json::json;
use ziggurat_inspect::{WarningKind, WarningKind::*};
use ziggurat_review::{Advisor, NoteView};
use ziggurat_testkit::{Page, Vault, revoke, seconds_ago};

use crate::{now, survey};

const NODE: &str = "# Node version\n\nAll services run on Node 20 LTS, pinned in the nvmrc file.\n";

fn kinds(vault: &Vault, record: &str) -> Vec<WarningKind> {
    let survey = survey(vault);
    let advisor = Advisor::new(&survey).unwrap();
    let view = NoteView::new(advisor.queue().record(record).unwrap(), &survey.snapshot).unwrap();
    advisor.note_warnings(&view).iter().map(|warning| warning.kind).collect()
}

/// An agent's note. Each has another hash, as its time is part of it.
fn agent_note(vault: &Vault, second: u8, text: &str) -> String {
    let note = format!(
        "---\nunverified_author: helper\nsubmitted_at: 2026-01-01T00:00:{second:02}Z\n---\n{text}"
    );
    vault.record_with(&format!("agent-{second}"), &note, json!({"source_kind": "agent-note"}))
}

#[test]
fn a_note_is_compared_with_served_pages_and_with_what_was_turned_down() {
    let vault = Vault::new();
    let page = Page::new("node", NODE, &[&agent_note(&vault, 0, NODE)]);
    vault.put(&page);
    vault.decide(&vault.chair, &seconds_ago(9), &[vault.admit(&page)]);
    let other = agent_note(&vault, 1, "# Lunch\n\nThe canteen closes at two on Fridays.\n");
    let copy = agent_note(&vault, 2, NODE);
    assert_eq!((kinds(&vault, &other), kinds(&vault, &copy)), (vec![], vec![Duplicate]));

    vault.remove(&copy);
    let correction = agent_note(&vault, 3, &NODE.replace("20", "22"));
    assert_eq!(kinds(&vault, &correction), [Similar]);
    vault.decide(&vault.chair, &seconds_ago(5), &[revoke(&page.path)]);
    assert_eq!(kinds(&vault, &correction), [DecidedBefore]);
}

#[test]
fn exact_copies_are_one_group_and_a_later_copy_of_a_dismissed_note_is_pointed_out() {
    let vault = Vault::new();
    let [first, second] = [0, 1].map(|second| agent_note(&vault, second, NODE));
    let survey = survey(&vault);
    let advisor = Advisor::new(&survey).unwrap();
    assert_eq!(advisor.note_groups().iter().map(|it| it.records.len()).collect::<Vec<_>>(), [2]);
    advisor.queue().dismiss(&[&first], "", now()).unwrap();
    assert_eq!(kinds(&vault, &second), [DecidedBefore]);
}

#[test]
fn notes_that_share_only_a_template_are_not_similar() {
    let vault = Vault::new();
    let note = |number| {
        format!(
            "# Bed {number}\n\nThe bed is watered at sunrise, weeded weekly, and grows crop{number}.\n"
        )
    };
    let records: Vec<_> = (0..30).map(|number| agent_note(&vault, number, &note(number))).collect();
    assert_eq!(kinds(&vault, &records[7]), []);
}

#[test]
fn a_label_of_personal_data_on_any_record_with_the_same_body_gives_a_warning() {
    let vault = Vault::new();
    let unlabelled = vault.record_with("a", "Call the chair at home.\n", json!({"pii": "unknown"}));
    assert_eq!(kinds(&vault, &unlabelled), []);
    vault.record_with(
        "b",
        "Call the chair at home.\n",
        json!({"pii": "true", "sensitivity": "restricted"}),
    );
    assert_eq!(kinds(&vault, &unlabelled), [PersonalData]);
}

#[test]
fn a_renamed_page_does_not_count_as_deleted() {
    let vault = Vault::new();
    let source = agent_note(&vault, 0, NODE);
    for name in ["old", "new"] {
        let page = Page::new(name, NODE, &[&source]);
        vault.put(&page);
        vault.decide(&vault.chair, &seconds_ago(9), &[vault.admit(&page)]);
    }
    for name in ["old", "new"] {
        let (path, text) =
            (format!("knowledge/{name}.md"), vault.read(&format!("knowledge/{name}.md")));
        vault.remove(&path);
        assert_eq!(kinds(&vault, &agent_note(&vault, 1, NODE)), [Duplicate]);
        vault.write(&path, text);
    }
}
