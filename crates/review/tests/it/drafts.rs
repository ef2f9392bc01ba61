use proptest::prelude::*;
use serde_json::json;
use ziggurat_canon::{Egress, Pii, Sensitivity};
use ziggurat_inspect::LineChange;
use ziggurat_review::{Approval, Drafter, PageDraft, PageFile, notable_fields};
use ziggurat_testkit::Vault;

use crate::{now, seeded, survey};

fn approval(reviewer: &str) -> Option<Approval> {
    Some(Approval { reviewer_id: reviewer.into(), sensitivity: Sensitivity::Internal, at: now() })
}

fn draft(vault: &Vault, approval: Option<Approval>) -> PageDraft {
    let survey = survey(vault);
    let drafter = Drafter::new(&survey, "concept".into(), approval);
    drafter.from_records(&[&survey.catalog.records()[0]]).unwrap()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn nothing_in_a_note_sets_a_field_of_its_draft(
        lines in proptest::collection::vec("---|pii: false|status: reviewed|always: true|title: [a-z\"': ]{0,6}|[a-z#]{1,6}", 1..8),
    ) {
        let vault = Vault::new();
        let record = vault.record("note", &(lines.join("\n") + "\n"));
        let page = PageFile::try_from(draft(&vault, None)).unwrap();
        let fields = page.fields();
        prop_assert_eq!(
            (fields.pii, fields.sensitivity, fields.egress, fields.retrieval_eligible, fields.always, &fields.sources),
            (Pii::Unknown, Sensitivity::Restricted, Egress::LocalOnly, false, false, &vec![record])
        );
    }

    #[test]
    fn a_draft_replaces_its_earlier_self_but_not_an_edit_of_it(text in "[a-z]{1,9}", line in 0..40_usize) {
        let vault = Vault::new();
        vault.record("note", &format!("{text}\n"));
        let ours = draft(&vault, approval("chair"));
        for earlier in [None, approval("chair"), approval("deputy")].map(|it| draft(&vault, it)) {
            prop_assert!(ours.is_unedited_in(earlier.text.as_bytes()));
            let mut lines: Vec<_> = earlier.text.lines().collect();
            lines.insert(line % lines.len(), "# A person's remark");
            prop_assert!(!ours.is_unedited_in((lines.join("\n") + "\n").as_bytes()));
        }
    }
}

#[test]
fn changing_a_page_keeps_its_tags_and_comments_and_lists_only_what_is_unusual_or_changed() {
    let vault = Vault::new();
    vault.record("note", "# Watering\n\nAt sunrise.\n");
    let plain = PageFile::try_from(draft(&vault, approval("chair"))).unwrap();
    let notable = |new: &PageFile, old| {
        let lines = notable_fields(new, old, "concept", Sensitivity::Internal).into_iter();
        lines.map(|line| (line.change, line.text)).collect::<Vec<_>>()
    };
    assert_eq!(notable(&plain, None), []);

    let text = plain.text().replacen("status:", "# Ask first\ntags:\n  - garden\nstatus:", 1);
    let tagged = PageFile::parse(plain.path().clone(), text).unwrap();
    let public = tagged.with("# Watering\n", |it| it.sensitivity = Sensitivity::Public).unwrap();
    assert_eq!(public.unsigned_lines(), "# Ask first\ntags:\n  - garden\n");
    assert_eq!(
        notable(&public, Some(&tagged))[..2],
        [
            (LineChange::Removed, "sensitivity: internal".into()),
            (LineChange::Added, "sensitivity: public".into())
        ]
    );
}

#[test]
fn new_text_for_a_page_keeps_its_projects() {
    let vault = Vault::new();
    let page = vault
        .page("watering", "At noon.\n")
        .with("schema_version", 2)
        .with("projects", json!(["beds"]));
    vault.put(&page);
    vault.proposal("amend", &page.path, &vault.record("rota", "Sunrise.\n"), "At sunrise.\n");
    let survey = survey(&vault);
    let draft =
        Drafter::new(&survey, "concept".into(), None).from_proposal(&survey.proposals[0], false);
    assert_eq!(PageFile::try_from(draft.unwrap()).unwrap().fields().projects, ["beds"]);
}
