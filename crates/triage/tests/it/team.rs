//! The tests of the CLI use this file too.
#![allow(dead_code, reason = "each crate uses a part")]

use serde_json::{Value, json};
use ziggurat::{
    Sensitivity, Trust,
    request::{Signing, SigningRequest},
    triage::{Edit, Finished, Sitting, Triage},
};
use ziggurat_testkit::{Key, Output, Program, Vault};

use crate::{BINARY, program};

/// A vault with history, whose reviewers sign with the test keys.
pub(crate) struct Team {
    pub(crate) vault: Vault,
    pub(crate) ziggurat: Program,
}

impl Team {
    pub(crate) fn new() -> Self {
        let vault = Vault::new();
        vault.trust_with_history(&[&vault.chair]);
        Self::of(vault)
    }

    pub(crate) fn of(vault: Vault) -> Self {
        Self { ziggurat: program(&vault), vault }
    }

    pub(crate) fn rename(&mut self, name: &str) {
        let renamed = self.vault.outside(name);
        std::fs::rename(&self.vault.root, &renamed).unwrap();
        self.vault.root = renamed;
        self.ziggurat = program(&self.vault);
    }

    pub(crate) fn builder(&self) -> ziggurat::Builder {
        ziggurat::Vault::builder(Trust::unpinned())
            .state_folder(self.vault.outside("state"))
            .cache_folder(self.vault.outside("cache"))
    }

    pub(crate) fn facade(&self) -> ziggurat::Vault {
        self.builder().open(&self.vault.root).unwrap()
    }

    pub(crate) fn signing(&self, reviewer: &str) -> Signing {
        let mut signing = Signing::by(reviewer);
        signing.key_file = Some(self.vault.outside("key.pem").try_into().unwrap());
        signing.program = Some(BINARY.into());
        signing
    }

    pub(crate) fn sit(&self, reviewer: &str) -> Sitting {
        self.facade().triage(&self.signing(reviewer), Sensitivity::Internal).unwrap()
    }

    /// Opens a triage, does something in it, and stops as Ctrl-C would.
    pub(crate) fn visit<T>(&self, act: impl FnOnce(&mut Triage<'_>) -> T) -> T {
        let sitting = self.sit("chair");
        let survey = sitting.survey().unwrap();
        act(&mut sitting.open(&survey).unwrap())
    }

    pub(crate) fn finish(&self, reviewer: &str, act: impl FnOnce(&mut Triage<'_>)) -> Finished {
        let sitting = self.sit(reviewer);
        let survey = sitting.survey().unwrap();
        let mut triage = sitting.open(&survey).unwrap();
        act(&mut triage);
        sitting.finish(&triage.plan()).unwrap().unwrap()
    }

    /// One whole triage, with its line run.
    pub(crate) fn sign(&self, reviewer: &str, act: impl FnOnce(&mut Triage<'_>)) {
        let SigningRequest { file, command, .. } = self.finish(reviewer, act).request.unwrap();
        self.run_line(reviewer, file.as_str(), &command);
    }

    pub(crate) fn run_line(&self, reviewer: &str, receipt: &str, line: &str) {
        self.try_line(reviewer, receipt, line, usize::MAX).ok();
    }

    /// Runs the line of a command's `--json`.
    pub(crate) fn run_printed(&self, reviewer: &str, result: &Value) {
        let [file, line] = ["file", "command"].map(|field| result[field].as_str().unwrap());
        self.run_line(reviewer, file, line);
    }

    /// Signs in place of the line's own tool, and runs at most so many of the steps after that.
    pub(crate) fn try_line(
        &self,
        reviewer: &str,
        receipt: &str,
        line: &str,
        steps: usize,
    ) -> Output {
        let (key, text) = (Key::of(reviewer), self.vault.read(receipt));
        let signature = Key::armor(&key.ssh_signature(text.as_bytes(), "ziggurat", None));
        self.vault.write(&format!("{receipt}.sig"), signature);
        let rest: Vec<_> =
            line.split(" && ").skip_while(|it| !it.contains("sign ")).skip(1).take(steps).collect();
        Output::of(self.ziggurat.other("sh").args(["-c", &rest.join(" && ")]))
    }

    /// Captures an agent's note. `claims` are lines of its frontmatter.
    pub(crate) fn note(&self, name: &str, title: &str, claims: &str, text: &str) -> String {
        let note = format!("---\ntitle: {title}\nunverified_author: {name}\n{claims}---\n{text}\n");
        self.vault.record_with(name, &note, json!({"source_kind": "agent-note", "pii": "unknown"}))
    }

    pub(crate) fn waiting(&self) -> Vec<String> {
        self.visit(|triage| triage.entries().iter().map(|entry| entry.title()).collect())
    }

    pub(crate) fn served(&self) -> String {
        let survey = self.facade().survey().unwrap();
        survey.gold.iter().map(|gold| self.vault.body_of(gold.page().path().as_str())).collect()
    }

    pub(crate) fn receipt(&self, request: &SigningRequest) -> Value {
        serde_json::from_str(&self.vault.read(request.file.as_str())).unwrap()
    }
}

/// Moves to the entry with this title, and looks at its card.
#[track_caller]
pub(crate) fn open<'t, 'a>(triage: &'t mut Triage<'a>, title: &str) -> &'t mut Triage<'a> {
    triage.go_to(triage.entries().iter().position(|entry| entry.title() == title).unwrap());
    triage.card().unwrap();
    triage
}

/// Adds a line in the editor, and closes it.
pub(crate) fn type_in(triage: &mut Triage<'_>, edit: Edit, line: &str) {
    let text = std::fs::read_to_string(edit.file()).unwrap();
    std::fs::write(edit.file(), format!("{text}{line}\n")).unwrap();
    triage.finish_edit(edit).unwrap();
}
