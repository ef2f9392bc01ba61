//! A vault that is large enough to have a checkpoint, as three machines see it.
//!
//! One machine keeps no cache, so it weighs every receipt as the other stateful tests expect. A
//! running server and a machine that starts a new process for each request must always agree with it.

use std::{collections::BTreeMap, fs, thread};

use camino::Utf8PathBuf;
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};
use ziggurat_canon::Diagnostic;
use ziggurat_gold::{Gatekeeper, Trust};
use ziggurat_index::{GoldReader, build_indexes};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{Page, ReceiptV3, Vault, replacing, revoke, seconds_ago, settle};
use ziggurat_vault::Depth;

use crate::boundary::support::{amount, now, open};

const NAMES: [&str; 3] = ["beans", "leeks", "peas"];
const PADDING: usize = 66;
const STEPS: usize = 25;

#[derive(Clone, Copy, Debug)]
enum Action {
    Renew,
    Revoke,
    RenewFromOldClone,
    RevokeFromOldClone,
    SignNewText,
    RemoveReceipt,
    RenameRevocationOverReceipt,
    FinishHalfWrittenRevocation,
    Contradict,
    RemoveProposals,
    DamageCaches,
    RestoreOldCaches,
    Build,
}

struct Machines {
    vault: Vault,
    has_history: bool,
    pages: Vec<Page>,
    /// The receipts that are not padding, oldest first.
    receipts: Vec<String>,
    /// The hash of each version 3 receipt that was ever signed, whatever became of it.
    signed: Vec<String>,
    /// The receipt that is not signed yet, with the signature that it will get.
    half_written: Option<(String, Vec<u8>)>,
    old_caches: BTreeMap<String, Vec<u8>>,
    server: GoldReader,
    seconds_left: i64,
}

fn site(vault: &Vault, machine: &str) -> Site {
    let folder = |name| Utf8PathBuf::try_from(vault.outside(&format!("{name}/{machine}"))).unwrap();
    let site = Site::new(open(vault).0.reader(), Home::new(&folder("state"), &folder("cache")));
    if machine == "plain" { site.without_caches() } else { site }
}

impl Machines {
    fn new(has_history: bool) -> Self {
        let vault = Vault::new();
        has_history.then(|| vault.trust_with_history(&[&vault.chair]));
        let pages = NAMES.iter().map(|name| vault.page(name, &format!("Sow {name}.\n"))).collect();
        let (padding, server) =
            (vault.page("padding", "Old.\n"), GoldReader::new(site(&vault, "server")));
        let (receipts, signed, half_written, old_caches) = Default::default();
        let mut machines = Self {
            vault,
            has_history,
            pages,
            receipts,
            signed,
            half_written,
            old_caches,
            server,
            seconds_left: 9_000,
        };
        (0..PADDING).for_each(|_| machines.decide(machines.vault.admit(&padding)));
        machines.receipts.clear();
        (0..NAMES.len()).for_each(|page| machines.act(Action::Renew, page));
        machines.act(Action::Build, 0);
        machines.server.check(now()).unwrap();
        machines.old_caches = machines.vault.files("../cache");
        machines
    }

    /// A receipt and its signature, by a reviewer who has seen all that the vault holds.
    fn sign(&mut self, decision: Value) -> (String, Vec<u8>) {
        let trust = (self.has_history && !self.receipts.is_empty())
            .then(|| Trust::load_despite_errors(&site(&self.vault, "plain")).unwrap().0);
        let heads = trust.iter().flat_map(|it| it.history().heads());
        self.sign_after(&heads.map(|it| it.to_string()).collect::<Vec<_>>(), decision)
    }

    fn sign_after(&mut self, follows: &[String], decision: Value) -> (String, Vec<u8>) {
        self.seconds_left -= 1;
        let (vault, at) = (&self.vault, seconds_ago(self.seconds_left));
        if !self.has_history {
            let text = vault.receipt(&vault.chair, &at, &[decision]);
            return (text.clone(), vault.chair.sign(text.as_bytes()));
        }
        let follows: Vec<&str> = follows.iter().map(String::as_str).collect();
        let receipt = ReceiptV3::new(&vault.id, &vault.chair, &at, &follows, &[decision]);
        self.signed.push(receipt.hash);
        (receipt.text, receipt.signature)
    }

    /// Follows one of the last few receipts, which may be a plain one, unsigned or gone.
    fn decide_in_old_clone(&mut self, decision: Value, pick: usize) {
        let follows = Vec::from_iter(self.signed.iter().rev().nth(pick / 2).cloned());
        let (text, signature) = self.sign_after(&follows, decision);
        self.receipts.push(self.vault.put_receipt(&text, &signature));
    }

    fn decide(&mut self, decision: Value) {
        let is_padding = decision["target_path"] == "knowledge/padding.md";
        let (text, signature) = self.sign(decision);
        let file = self.vault.put_receipt(&text, &signature);
        self.receipts.extend((!is_padding).then_some(file));
    }

    fn act(&mut self, action: Action, pick: usize) {
        let (number, newest) =
            (pick % NAMES.len(), self.receipts.len().saturating_sub(1 + pick % 2));
        let page = self.pages[number].clone();
        match action {
            Action::Renew => self.decide(self.vault.admit(&page)),
            Action::Revoke => self.decide(revoke(&page.path)),
            Action::RenewFromOldClone => self.decide_in_old_clone(self.vault.admit(&page), pick),
            Action::RevokeFromOldClone => self.decide_in_old_clone(revoke(&page.path), pick),
            Action::SignNewText => {
                let new = page
                    .with_body(&format!("Sow {} in row {}.\n", NAMES[number], self.seconds_left));
                self.vault.put(&new);
                let admit = self.vault.admit(&new);
                self.decide(if self.has_history { replacing(admit, &[&page]) } else { admit });
                self.pages[number] = new;
            }
            Action::RemoveReceipt if !self.receipts.is_empty() => {
                self.vault.remove_receipt(&self.receipts.remove(newest))
            }
            Action::RenameRevocationOverReceipt if !self.receipts.is_empty() => {
                let (text, signature) = self.sign(revoke(&page.path));
                for (ending, bytes) in [("", text.as_bytes()), (".sig", &signature)] {
                    self.vault.write("../new", bytes);
                    let file = self.vault.root.join(format!("{}{ending}", self.receipts[newest]));
                    fs::rename(self.vault.outside("new"), file).unwrap();
                }
            }
            Action::FinishHalfWrittenRevocation => match self.half_written.take() {
                Some((file, signature)) => self.vault.write(&format!("{file}.sig"), signature),
                None => {
                    let (text, signature) = self.sign(revoke(&page.path));
                    self.half_written = Some((self.vault.put_receipt(&text, b""), signature));
                }
            },
            Action::Contradict => {
                _ = self.vault.proposal(
                    "contradict",
                    &page.path,
                    &self.vault.record("tip", "No.\n"),
                    "No.",
                );
            }
            Action::RemoveProposals => {
                self.vault.files(".ziggurat/proposals").keys().for_each(|it| self.vault.remove(it))
            }
            Action::DamageCaches => {
                for (path, mut bytes) in
                    self.vault.files("../cache").into_iter().filter(|(it, _)| it.contains("facts-"))
                {
                    let half = bytes.len() / 2;
                    bytes[half..].fill(0);
                    self.vault.write(&path, bytes);
                }
            }
            Action::RestoreOldCaches => {
                let checkpoints =
                    self.old_caches.iter().filter(|(path, _)| path.contains("facts-"));
                checkpoints.for_each(|(path, bytes)| self.vault.write(path, bytes));
            }
            Action::Build => {
                settle();
                for machine in ["plain", "server", "new"] {
                    let writer = open(&self.vault).0.index_writer();
                    let _ = build_indexes(&site(&self.vault, machine), &writer, now());
                }
            }
            Action::RemoveReceipt | Action::RenameRevocationOverReceipt => {}
        }
    }

    /// Returns whether a page was served, and whether a new process had a checkpoint to use.
    fn require_agreement(&self, word: &str) -> (bool, bool) {
        let answer = |reader: &GoldReader| {
            let hits = reader.search(word, 10, now()).map_err(|error| error.code())?.hits;
            Ok::<_, &str>(
                hits.iter()
                    .map(|hit| (hit.path.to_string(), hit.excerpt.clone()))
                    .collect::<BTreeMap<_, _>>(),
            )
        };
        let [plain, new] = ["plain", "new"].map(|machine| site(&self.vault, machine));
        let expected = answer(&GoldReader::new(plain));
        assert_eq!(answer(&self.server), expected, "the running server, asked for {word}");
        assert_eq!(
            answer(&GoldReader::new(new.clone())),
            expected,
            "a new process, asked for {word}"
        );
        let gate = Gatekeeper::default().gate(&new, Depth::Folder, None);
        (expected.is_ok_and(|hits| !hits.is_empty()), gate.is_ok_and(|it| it.snapshot().is_none()))
    }
}

#[test]
fn a_checkpoint_never_changes_what_a_running_or_a_new_process_serves() {
    use Action::*;
    let actions = [
        [Renew, Renew, Renew, Revoke, Revoke, SignNewText, RemoveReceipt, RemoveReceipt].as_slice(),
        &[RenameRevocationOverReceipt, FinishHalfWrittenRevocation, Contradict, RemoveProposals],
        &[RenewFromOldClone, RenewFromOldClone, RevokeFromOldClone],
        &[RemoveProposals, DamageCaches, RestoreOldCaches, Build, Build],
    ];
    let histories = amount("ZIGGURAT_TEST_STEPS", 600).div_ceil(STEPS * 8) as u32;
    let run = |has_history: bool| {
        // A pull brings several changes at once.
        let changes = prop::collection::vec((select(actions.concat()), 0..6_usize), 1..=2);
        let step = (changes, select(&["sow", "beans", "leeks", "peas"][..]));
        let counts = parking_lot::Mutex::new([0; 3]);
        let config = Config {
            rng_seed: RngSeed::Fixed(has_history.into()),
            max_shrink_iters: 0,
            ..crate::cases(histories)
        };
        let outcome = TestRunner::new(config).run(&prop::collection::vec(step, STEPS), |steps| {
            let mut machines = Machines::new(has_history);
            for (changes, word) in steps {
                changes.into_iter().for_each(|(action, pick)| machines.act(action, pick));
                machines.require_agreement(word);
                // Once the files have settled, a checkpoint is saved for the next step to outdate.
                settle();
                machines.require_agreement(word);
                let (served, had_checkpoint) = machines.require_agreement(word);
                let mut counts = counts.lock();
                *counts = [
                    counts[0] + 1,
                    counts[1] + usize::from(served),
                    counts[2] + usize::from(had_checkpoint),
                ];
            }
            Ok(())
        });
        outcome.unwrap();
        let [steps, served, had_checkpoint] = *counts.lock();
        println!(
            "{}",
            json!({"history": has_history, "steps": steps, "served": served, "had_checkpoint": had_checkpoint})
        );
        assert!(served * 4 > steps && had_checkpoint * 2 > steps);
    };
    thread::scope(|scope| {
        _ = [false, true].map(|has_history| scope.spawn(move || run(has_history)))
    });
}

#[test]
fn a_revocation_that_a_running_server_saw_in_passing_holds_once_it_is_deleted() {
    for has_history in [false, true] {
        let mut machines = Machines::new(has_history);
        settle();
        (0..2).for_each(|_| _ = machines.require_agreement("peas"));
        machines.act(Action::Revoke, 0);
        // This request does not meet the revoked page, so it need not weigh the history.
        machines.require_agreement("peas");
        machines.act(Action::RemoveReceipt, 0);
        assert!(!machines.require_agreement("beans").0);
    }
}

#[test]
fn a_revocation_that_follows_a_plain_receipt_holds_once_both_are_deleted() {
    for arrive_together in [false, true] {
        let mut machines = Machines::new(true);
        settle();
        (0..2).for_each(|_| _ = machines.require_agreement("peas"));
        machines.act(Action::RenewFromOldClone, 1);
        (!arrive_together).then(|| machines.require_agreement("peas"));
        machines.act(Action::RevokeFromOldClone, 0);
        machines.require_agreement("peas");
        (0..2).for_each(|_| machines.act(Action::RemoveReceipt, 0));
        assert!(!machines.require_agreement("beans").0);
        assert!(machines.require_agreement("peas").0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_running_server_that_had_to_weigh_the_history_goes_back_to_the_checkpoint() {
    let (mut machines, mut keeper) = (Machines::new(true), Gatekeeper::default());
    let site = site(&machines.vault, "another server");
    keeper.follow_changes();
    let mut weighs_after = |action| {
        machines.act(action, 0);
        settle();
        keeper.gate(&site.reopen().unwrap(), Depth::Folder, None).unwrap().snapshot().is_some()
    };
    let actions = [Action::Contradict, Action::Renew, Action::Renew];
    assert_eq!(actions.map(&mut weighs_after), [true, false, false]);
}

#[test]
fn a_receipt_that_is_rewritten_in_place_is_noticed_by_a_hit_on_it_or_by_the_next_build() {
    let mut machines = Machines::new(false);
    settle();
    machines.require_agreement("sow");
    assert_eq!(machines.require_agreement("sow"), (true, true));
    let (text, signature) = machines.sign(revoke(&machines.pages[1].path));
    let rewrite = |file: &str| {
        machines.vault.write(file, &text);
        machines.vault.write(&format!("{file}.sig"), &signature);
    };
    rewrite(&machines.receipts[0]);
    assert!(!machines.require_agreement("beans").0, "its own receipt is gone");

    settle();
    machines.require_agreement("sow");
    let (text, signature) = machines.sign(revoke(&machines.pages[2].path));
    machines.vault.write(&machines.receipts[1], text);
    machines.vault.write(&format!("{}.sig", machines.receipts[1]), signature);
    let index = machines.vault.files(".ziggurat");
    machines.act(Action::Build, 0);
    index.iter().for_each(|(path, bytes)| machines.vault.write(path, bytes));
    assert!(!machines.require_agreement("peas").0, "even under the old index");
}
