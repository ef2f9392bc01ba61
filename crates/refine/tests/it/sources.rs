use proptest::prelude::*;
use serde_json::json;
use ziggurat_canon::Timestamp;
use ziggurat_cmdline::Diagnostic;
use ziggurat_loader::Loader;
use ziggurat_refine::Task;
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{Vault, draft, revoke_source, seconds_ago};
use ziggurat_vault::Root;

use crate::seeded;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Shareable,
    Personal,
    Restricted,
    Tampered,
    TooLarge,
    Revoked,
    /// Revoked by a receipt that this machine saw, and that was then deleted.
    RevokedAndForgotten,
}

use Kind::*;

const KINDS: [Kind; 7] =
    [Shareable, Personal, Restricted, Tampered, TooLarge, Revoked, RevokedAndForgotten];

fn open(vault: &Vault) -> (Root, Site) {
    let root = Root::open(vault.root.as_path().try_into().unwrap()).unwrap();
    let [state, cache] = ["state", "cache"].map(|name| vault.outside(name));
    let home = Home::new(state.as_path().try_into().unwrap(), cache.as_path().try_into().unwrap());
    let site = Site::new(root.reader(), home);
    (root, site)
}

fn now() -> Timestamp {
    seconds_ago(0).parse().unwrap()
}

fn revoke(vault: &Vault, body: &str) -> String {
    vault.decide(&vault.chair, &seconds_ago(5), &[revoke_source(body)])
}

/// Writes a record about watering that holds `marker`, and returns its path.
fn plant(vault: &Vault, kind: Kind, marker: &str) -> String {
    let padding = if kind == TooLarge { "x".repeat(32 * 1024) } else { String::new() };
    let body = format!("Watering {marker} {padding}\n");
    let labels = match kind {
        Personal => json!({"pii": "true"}),
        Restricted => json!({"sensitivity": "restricted"}),
        _ => json!({}),
    };
    let path = vault.record_with(marker, &body, labels);
    match kind {
        Tampered => vault.tamper(&path, "Watering", "watering"),
        Revoked => drop(revoke(vault, &body)),
        RevokedAndForgotten => {
            let receipt = revoke(vault, &body);
            Loader::plain(&open(vault).1).history().unwrap();
            vault.remove(&receipt);
            vault.remove(&format!("{receipt}.sig"));
        }
        _ => {}
    }
    path
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn naming_a_record_overrides_its_privacy_labels_and_nothing_else(
        kinds in prop::collection::vec(prop::sample::select(&KINDS[..]), 1..7),
        named: bool,
    ) {
        let vault = Vault::new();
        let marker = |number| format!("marker{number}");
        let paths = kinds.iter().zip(0..).map(|(kind, at)| plant(&vault, *kind, &marker(at)));
        let (paths, mut task) = (paths.collect::<Vec<_>>(), Task::new("watering"));
        if named {
            task.sources = paths.clone();
        }
        let job = task.prepare(&Loader::plain(&open(&vault).1), now());
        let sent = job.as_ref().map(|job| job.request_body().unwrap().to_string());
        for (at, kind) in kinds.iter().enumerate() {
            let allowed = *kind == Shareable || named && matches!(kind, Personal | Restricted);
            let was_sent = sent.as_ref().is_ok_and(|sent| sent.contains(&marker(at)));
            prop_assert_eq!(was_sent, allowed, "{:?}", kind);
            if let Ok(job) = &job {
                prop_assert_eq!(job.omitted.iter().any(|it| it.source_path == paths[at]), !allowed);
            }
        }
    }

    #[test]
    fn a_proposal_quotes_exactly_the_cited_lines_or_is_not_stored(
        lines in prop::collection::vec("[a-zé]{1,8}", 1..5),
        first in 0_usize..6,
        last in 0_usize..6,
    ) {
        let (vault, mut task) = (Vault::new(), Task::new("any"));
        task.sources = vec![vault.record("rota", &(lines.join("\n") + "\n"))];
        let mut answer = draft("create", "knowledge/new.md", "A draft.");
        answer["evidence"][0]["line_start"] = first.into();
        answer["evidence"][0]["line_end"] = last.into();
        let (root, site) = open(&vault);
        let job = task.prepare(&Loader::plain(&site), now()).unwrap();
        let staged = job.stage(&answer.to_string(), &Loader::plain(&site), &root.proposal_writer(), now());

        let in_range = 1 <= first && first <= last && last <= lines.len();
        let quote = staged.ok().map(|proposal| proposal.evidence[0].quote.clone());
        prop_assert_eq!(quote, in_range.then(|| lines[first - 1..last].join("\n")));
        prop_assert_eq!(vault.files(".ziggurat").len(), usize::from(in_range));
    }
}

#[test]
fn a_source_that_is_revoked_while_the_model_works_stages_nothing() {
    let vault = Vault::new();
    vault.record("rota", "Watering.\n");
    let (root, site) = open(&vault);
    let job = Task::new("watering").prepare(&Loader::plain(&site), now()).unwrap();
    revoke(&vault, "Watering.\n");
    let answer = draft("create", "knowledge/new.md", "A draft.").to_string();
    let error =
        job.stage(&answer, &Loader::plain(&site), &root.proposal_writer(), now()).unwrap_err();
    assert_eq!(error.code(), "source-revoked");
    assert!(vault.files(".ziggurat").is_empty());
}

#[test]
fn a_revoked_source_does_not_reach_the_model_through_the_target() {
    let (vault, mut task) = (Vault::new(), Task::new("watering"));
    vault.record("rota", "Watering.\n");
    task.target = Some(vault.page("gate", "Evidence for gate.\n").path.parse().unwrap());
    assert!(task.prepare(&Loader::plain(&open(&vault).1), now()).is_ok());
    revoke(&vault, "Evidence for gate.\n");
    assert_eq!(
        task.prepare(&Loader::plain(&open(&vault).1), now()).unwrap_err().code(),
        "source-revoked"
    );
}
