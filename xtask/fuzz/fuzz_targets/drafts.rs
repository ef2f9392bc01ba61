//! Whatever a model answers, a proposal quotes only its source, and reads back as it was made.
#![no_main]

use std::{fs, sync::LazyLock};

use ziggurat_canon::{Sha256, json};
use ziggurat_silver::{Draft, Proposal, Reference, SourceText, Target, materialize};
use ziggurat_vault::Root;

const BODY: &str = "Water at sunrise.\n\nNever\rat noon.\n";
const NOW: &str = "2026-01-02T03:04:05Z";

static SHOWN: LazyLock<Reference> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let root = Root::create(folder.path().try_into().unwrap()).unwrap();
    root.init().unwrap();
    let record = format!(
        "---\nschema_version: 1\nsource_id: a\nsource_kind: article\ncaptured_at: {NOW}\n\
         sha256: {}\nsensitivity: public\npii: false\n---\n{BODY}",
        Sha256::of(BODY)
    );
    fs::write(root.path().join("bronze/a.md"), record).unwrap();
    fs::write(root.path().join("knowledge/a.md"), "A page.\n").unwrap();
    Reference {
        sources: vec![SourceText::read(&root.reader(), &"bronze/a.md".parse().unwrap()).unwrap()],
        target: Target::read(&root.reader(), &"knowledge/a.md".parse().unwrap()).ok(),
    }
});

libfuzzer_sys::fuzz_target!(|answer: &str| {
    let _ = Proposal::parse(answer);
    let made = Draft::parse(answer)
        .and_then(|draft| materialize(draft, &SHOWN, Default::default(), NOW.parse().unwrap()));
    match made {
        Ok(proposal) => {
            assert!(proposal.citations().all(|citation| BODY.contains(&citation.quote)));
            assert_eq!(Proposal::parse(&json::pretty(&proposal)), Ok(proposal));
        }
        Err(error) => assert!(error.to_string().is_ascii()),
    }
});
