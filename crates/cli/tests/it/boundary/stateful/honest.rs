//! What the operator and the reviewer do.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use ziggurat_bronze::{Ingest, Labels};
use ziggurat_refine::{Task, read_answer};
use ziggurat_testkit::{Page, draft, revoke, revoke_source, sha256};

use super::{
    model::{Act, DECISIONS, Meaning, PAGES, PROPOSALS, Text},
    world::{INDEX, WORD, World},
};

impl World<'_> {
    /// Captures a note, writes a page on it that answers every contradiction, and signs it.
    pub(super) fn publish(&mut self, page: usize, in_v1: bool) {
        let proposal = |(path, _): &(String, _)| {
            Some(path.strip_prefix(PROPOSALS)?.strip_suffix(".json")?[1..].to_owned())
        };
        let text = Text {
            path: PAGES[page % PAGES.len()].into(),
            body: self.fresh("a reviewer"),
            source: self.ingest(),
            minute: self.model.minute,
            resolves: self.history.iter().filter_map(proposal).collect(),
        };
        let file = self.page_of(&text);
        self.write(&text.path, file.text());
        self.note(&text.path, Meaning::Page(text.clone()));
        if in_v1 {
            self.write(&file.receipt_v1_path(), file.receipt_v1(&self.vault.chair).to_string());
            self.note(&file.receipt_v1_path(), Meaning::ReceiptV1(text));
        } else {
            self.sign(page);
        }
    }

    /// Signs a page as it stands, which also renews it or lifts a revocation.
    pub(super) fn sign(&mut self, page: usize) {
        let Some((text, source)) = self.standing(page) else { return };
        let decision = self.page_of(&text).admit(|_| sha256(&source));
        self.decide(decision, Act::Admit(text.path, (text.body, Some(source))));
    }

    pub(super) fn revoke(&mut self, page: usize) {
        let path = PAGES[page % PAGES.len()];
        self.decide(revoke(path), Act::Revoke(path.into()));
    }

    pub(super) fn revoke_source(&mut self, page: usize) {
        let Some((_, source)) = self.standing(page) else { return };
        self.decide(revoke_source(&source), Act::RevokeSource(source));
    }

    pub(super) fn refine(&mut self, page: usize, contradicts: bool) {
        let Some((text, _)) = self.standing(page) else { return };
        let (site, mut task) = (self.site.reopen().unwrap(), Task::new(WORD.to_owned()));
        (task.sources, task.target) = (vec![text.source], text.path.parse().ok());
        let Ok(job) = task.prepare(&ziggurat_loader::Loader::cached(&site), self.now()) else {
            return;
        };
        let operation = if contradicts { "contradict" } else { "amend" };
        let answer = draft(operation, &text.path, &self.fresh("a model")).to_string();
        let (draft, writer) = (read_answer(&answer).unwrap(), self.root.proposal_writer());
        let staged =
            ziggurat_silver::stage_draft(draft, &job.reference, site.vault(), &writer, self.now());
        let id = staged.unwrap().proposal_id.to_string();
        let contradicts = contradicts.then_some(text.path);
        self.note(&format!("{PROPOSALS}/{id}.json"), Meaning::Proposal { id, contradicts });
        self.tally.add("proposals staged");
    }

    /// Says whether the build was clean, which the model must have foreseen.
    pub(super) fn build(&mut self) -> bool {
        let built =
            ziggurat_index::build(&self.site, &self.root.index_writer(), self.now(), &|_, _| ());
        assert_eq!(built.is_ok(), self.model.is_sound(true), "{:?}", built.as_ref().err());
        self.model.remember_revocations();
        if built.is_ok() {
            PAGES.iter().for_each(|path| self.model.remember_admit(path));
            self.keep(INDEX);
        }
        built.is_ok()
    }

    /// Puts back the last honest form of each file, as a checkout would. A deleted decision stays
    /// deleted, so that only the memory holds it.
    pub(super) fn mend(&mut self) {
        let latest: BTreeMap<_, _> = self.history.iter().cloned().collect();
        for (path, bytes) in latest.iter().filter(|(path, _)| !path.starts_with(DECISIONS)) {
            if self.model.bytes(path).as_ref() != Some(bytes) {
                self.write(path, bytes);
            }
        }
        let _ = std::fs::remove_file(self.vault.root.join(PROPOSALS).join("junk.json"));
    }

    /// Saves each page unchanged, as an editor may, so that nothing known of it can be reused.
    pub(super) fn save_again(&self) {
        for path in PAGES {
            self.model.bytes(path).iter().for_each(|bytes| self.write(path, bytes));
        }
    }

    /// The page at a path and the body of its source, if both are whole.
    pub(super) fn standing(&self, page: usize) -> Option<(Text, String)> {
        let path = PAGES[page % PAGES.len()];
        let Meaning::Page(text) = self.model.at(path)? else { return None };
        Some((text.clone(), self.model.source_of(text)?)).filter(|_| text.path == path)
    }

    pub(super) fn page_of(&self, text: &Text) -> Page {
        let name = text.path.trim_start_matches("knowledge/").trim_end_matches(".md");
        let at = self.now().plus_milliseconds((text.minute - self.model.minute) * 60_000);
        Page::new(name, &text.body, &[&text.source])
            .with("reviewed_at", at.to_string())
            .with("last_verified", at.to_string())
            .with("resolved_proposals", json!(text.resolves))
    }

    fn ingest(&mut self) -> String {
        let (body, site) = (self.fresh("a source"), self.site.reopen().unwrap());
        self.write("inbox/note.md", &body);
        let mut ingest = Ingest::new(&site, self.root.bronze_writer());
        let captured =
            ingest.capture(&"inbox/note.md".parse().unwrap(), &Labels::default(), self.now());
        let path = captured.unwrap().source_path.to_string();
        self.note(&path, Meaning::Record { body });
        path
    }

    fn decide(&mut self, decision: Value, act: Act) {
        let path = self.vault.decide(&self.vault.chair, &self.now().to_string(), &[decision]);
        let signature = self.keep(&format!("{path}.sig"));
        self.note(&path, Meaning::ReceiptV2 { decision: (self.model.minute, act), signature });
    }
}
