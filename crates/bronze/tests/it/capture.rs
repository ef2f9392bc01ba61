//! A record holds what was captured, under the labels that the operator gave, or does not verify.

use proptest::prelude::*;
use ziggurat_bronze::{CaptureError, CaptureStatus, Captured, Catalog, Ingest, Labels, read};
use ziggurat_canon::{Pii, Sensitivity};
use ziggurat_testkit::Vault;
use ziggurat_vault::Root;

use crate::{seeded, site, utf8};

/// From the least to the most private.
const PII: [Pii; 3] = [Pii::False, Pii::Unknown, Pii::True];

fn capture(
    vault: &Vault,
    path: &str,
    text: &str,
    labels: &Labels,
) -> Result<Captured, CaptureError> {
    vault.write(path, text);
    let writer = Root::open(&utf8(vault.root.clone())).unwrap().bronze_writer();
    let now = "2026-01-02T03:04:05Z".parse().unwrap();
    Ingest::new(&site(vault), writer).capture(&path.parse().unwrap(), labels, now)
}

fn note() -> impl Strategy<Value = String> {
    let pieces =
        &["a", "é漢😀", "\n", "---\n", "pii: false\n", "sensitivity: public\n", "\0", " "][..];
    prop::collection::vec(prop::sample::select(pieces), 1..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_record_has_the_whole_text_and_no_label_that_the_text_asks_for(text in note(), is_agents: bool) {
        let vault = Vault::new();
        let path = if is_agents { "inbox/agent/a.md" } else { "inbox/a.md" };
        let captured = capture(&vault, path, &text, &Labels::default()).unwrap();
        let (record, body) = read(site(&vault).vault(), &captured.source_path).unwrap();
        prop_assert_eq!(body, text);
        prop_assert_eq!((record.sensitivity(), record.pii()), (Sensitivity::Restricted, Pii::Unknown));
        prop_assert_eq!(record.is_agent_note(), is_agents);
    }

    #[test]
    fn the_same_text_saved_on_windows_or_under_another_name_is_a_duplicate(text in note()) {
        let vault = Vault::new();
        let first = capture(&vault, "inbox/a.md", &text, &Labels::default()).unwrap();
        let on_windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let again = capture(&vault, "inbox/b.md", &on_windows, &Labels::default()).unwrap();
        prop_assert_eq!((again.status, again.source_path), (CaptureStatus::Duplicate, first.source_path));
    }

    #[test]
    fn a_record_whose_body_changed_does_not_verify(text in note(), added in "[a-z\n]") {
        let vault = Vault::new();
        let path = capture(&vault, "inbox/a.md", &text, &Labels::default()).unwrap().source_path;
        vault.write(path.as_str(), vault.read(path.as_str()) + &added);
        let site = site(&vault);
let catalog = Catalog::of(site.vault().markdown_below("bronze"), |it| ziggurat_bronze::verify(&site, it));
        prop_assert!(catalog.records().is_empty());
        prop_assert_eq!(catalog.rejected()[0].kind.as_str(), "lineage.hash-mismatch");
    }

    #[test]
    fn a_duplicate_is_refused_exactly_when_a_label_that_was_given_is_stricter(
        first in (0_usize..3, 0_usize..3),
        second in (prop::option::of(0_usize..3), prop::option::of(0_usize..3)),
    ) {
        let vault = Vault::new();
        let ingest = |sensitivity: Option<usize>, pii: Option<usize>| {
            let labels = Labels::default().with_privacy(sensitivity.map(|it| Sensitivity::ALL[it]), pii.map(|it| PII[it]));
            capture(&vault, "inbox/a.md", "The gate code.\n", &labels)
        };
        ingest(Some(first.0), Some(first.1)).unwrap();
        let is_refused = matches!(ingest(second.0, second.1), Err(CaptureError::StricterLabels { .. }));
        prop_assert_eq!(is_refused, second.0 > Some(first.0) || second.1 > Some(first.1));
    }
}

fn ingest_all(vault: &Vault) -> ziggurat_bronze::Ingested {
    let root = Root::open(&utf8(vault.root.clone())).unwrap();
    let clock = ziggurat_canon::Clock::new(|| "2126-01-02T03:04:05Z".parse().unwrap());
    let mut ingester =
        ziggurat_bronze::Ingester::new(&site(vault), &root, Labels::default(), clock);
    ingester.all(&|_, _| ()).unwrap()
}

#[test]
fn a_full_inbox_of_texts_that_bronze_already_has_makes_no_record() {
    let vault = Vault::new();
    for name in ["first", "again"] {
        (0..100).for_each(|it| vault.write(&format!("inbox/{name}-{it}.md"), format!("{it}\n")));
        assert_eq!(ingest_all(&vault).files.len(), 100);
        assert_eq!((vault.files("bronze").len(), vault.files("inbox").len()), (100, 0));
    }
}

#[test]
fn files_of_several_batches_each_get_their_own_outcome() {
    let vault = Vault::new();
    // Each text is in two files, which are sometimes in one batch and sometimes not.
    (0..300)
        .for_each(|it| vault.write(&format!("inbox/{it:03}.md"), format!("{}\n", (it + 1) / 2)));
    vault.write("inbox/150-empty.md", "");
    let outcomes = ingest_all(&vault).files;
    assert_eq!(outcomes.len(), 301);
    for (file, outcome) in outcomes {
        let ziggurat_bronze::CaptureOutcome::Captured(captured) = outcome else {
            assert_eq!(file, "inbox/150-empty.md");
            continue;
        };
        let number: usize = file["inbox/".len()..][..3].parse().unwrap();
        assert_eq!(
            vault.body_of(captured.source_path.as_str()),
            format!("{}\n", number.div_ceil(2))
        );
    }
    assert_eq!((vault.files("bronze").len(), vault.files("inbox").len()), (151, 1));
}
