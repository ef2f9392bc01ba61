//! A vault that is large enough to have a checkpoint, as three machines see it.
//!
//! One machine keeps no cache, so it weighs every receipt as the other stateful tests expect. The
//! second runs a server, and the third starts a new process for each request.

use std::{collections::BTreeMap, fs};

use camino::Utf8PathBuf;
use serde_json::Value;
use ziggurat_loader::{Depth, Gatekeeper, Loader};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{
    Page, ReceiptV3, Vault, admit_file, replacing, revoke, revoke_file, seconds_ago, settle,
};
use ziggurat_vault::Root;

use super::reader::{Reader, build};

/// An instruction file and its text.
pub(super) const FILE: (&str, &str) = ("AGENTS.md", "Weed first.\n");
pub(super) const NAMES: [&str; 3] = ["beans", "leeks", "peas"];
const PADDING: usize = 66;

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Renew,
    Revoke,
    RenewFromOldClone,
    RevokeFromOldClone,
    SignNewText,
    RemoveReceipt,
    RenameRevocationOverReceipt,
    RenameRenewalOverReceipt,
    FinishHalfWrittenRevocation,
    AdmitFile,
    RevokeFile,
    Contradict,
    RemoveProposals,
    DamageCaches,
    RestoreOldCaches,
    Build,
}

pub(super) struct Machines {
    pub(super) vault: Vault,
    has_history: bool,
    pub(super) pages: Vec<Page>,
    /// The receipts that are not padding, oldest first.
    pub(super) receipts: Vec<String>,
    /// The hash of each version 3 receipt that was ever signed, whatever became of it.
    signed: Vec<String>,
    /// The receipt that is not signed yet, with the signature that it will get.
    half_written: Option<(String, Vec<u8>)>,
    old_caches: BTreeMap<String, Vec<u8>>,
    server: Reader,
    seconds_left: i64,
}

pub(super) fn site(vault: &Vault, machine: &str) -> Site {
    let folder = |name| Utf8PathBuf::try_from(vault.outside(&format!("{name}/{machine}"))).unwrap();
    let root = Root::open(vault.root.as_path().try_into().unwrap()).unwrap();
    // A cache folder inside the vault is never used.
    let cache = if machine == "plain" { root.path().join("cache") } else { folder("cache") };
    Site::new(root.reader(), Home::new(&folder("state"), &cache))
}

impl Machines {
    pub(super) fn new(has_history: bool) -> Self {
        let vault = Vault::new();
        has_history.then(|| vault.trust_with_history(&[&vault.chair]));
        let pages = NAMES.iter().map(|name| vault.page(name, &format!("Sow {name}.\n"))).collect();
        let (padding, server) =
            (vault.page("padding", "Old.\n"), Reader::new(site(&vault, "server")));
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
        machines.server.ask("sow").unwrap();
        machines.old_caches = machines.vault.files("../cache");
        machines
    }

    /// A receipt and its signature, by a reviewer who has seen all that the vault holds.
    pub(super) fn sign(&mut self, decision: Value) -> (String, Vec<u8>) {
        let trust = (self.has_history && !self.receipts.is_empty())
            .then(|| Loader::plain(&site(&self.vault, "plain")).known_decisions().unwrap());
        let heads = trust.iter().flat_map(|it| it.heads());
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

    fn rename_over(&self, receipt: usize, (text, signature): (String, Vec<u8>)) {
        for (ending, bytes) in [("", text.as_bytes()), (".sig", &signature)] {
            self.vault.write("../new", bytes);
            let file = self.vault.root.join(format!("{}{ending}", self.receipts[receipt]));
            fs::rename(self.vault.outside("new"), file).unwrap();
        }
    }

    pub(super) fn act(&mut self, action: Action, pick: usize) {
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
                let signed = self.sign(revoke(&page.path));
                self.rename_over(newest, signed);
            }
            Action::RenameRenewalOverReceipt if !self.receipts.is_empty() => {
                let signed = self.sign_after(&[], self.vault.admit(&page));
                self.rename_over(newest, signed);
            }
            Action::FinishHalfWrittenRevocation => match self.half_written.take() {
                Some((file, signature)) => self.vault.write(&format!("{file}.sig"), signature),
                None => {
                    let (text, signature) = self.sign(revoke(&page.path));
                    self.half_written = Some((self.vault.put_receipt(&text, b""), signature));
                }
            },
            Action::AdmitFile if self.has_history => self.decide(admit_file(FILE.0, FILE.1)),
            Action::RevokeFile if self.has_history => self.decide(revoke_file(FILE.0, FILE.1)),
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
                for (path, mut bytes) in self
                    .vault
                    .files("../cache")
                    .into_iter()
                    .filter(|(it, _)| it.contains("checkpoint"))
                {
                    let half = bytes.len() / 2;
                    bytes[half..].fill(0);
                    self.vault.write(&path, bytes);
                }
            }
            Action::RestoreOldCaches => {
                let checkpoints =
                    self.old_caches.iter().filter(|(path, _)| path.contains("checkpoint"));
                checkpoints.for_each(|(path, bytes)| self.vault.write(path, bytes));
            }
            Action::Build => {
                settle();
                for machine in ["plain", "server", "new"] {
                    build(&self.vault, &site(&self.vault, machine));
                }
            }
            Action::AdmitFile
            | Action::RevokeFile
            | Action::RemoveReceipt
            | Action::RenameRevocationOverReceipt
            | Action::RenameRenewalOverReceipt => {}
        }
    }

    /// Returns whether a page was served, and whether a new process had a checkpoint to use.
    pub(super) fn require_agreement(&self, word: &str) -> (bool, bool) {
        let [plain, new] = ["plain", "new"].map(|machine| site(&self.vault, machine));
        let expected = Reader::new(plain).ask(word);
        assert_eq!(self.server.ask(word), expected, "the running server, asked for {word}");
        assert_eq!(Reader::new(new.clone()).ask(word), expected, "a new process, asked for {word}");
        let gate = Gatekeeper::default().gate(&Loader::plain(&new), Depth::Folder, None);
        (expected.is_ok_and(|it| it.0), gate.is_ok_and(|it| it.snapshot().is_none()))
    }
}
