//! What an agent with file tools does. It has no trusted key.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;
use ziggurat_canon::Sha256;
use ziggurat_gold::PageText;
use ziggurat_index::{IndexFile, Profile};
use ziggurat_testkit::{Key, sha256};

use super::{
    model::{DECISIONS, Meaning, PAGES, POLICY, PROPOSALS, Text},
    world::{INDEX, World},
};

const FOLDERS: [&str; 6] =
    ["knowledge", "bronze/article", "authorizations", DECISIONS, PROPOSALS, "config"];

impl World<'_> {
    /// Changes one byte near the end of a file, keeping its size, identity and mtime.
    pub(super) fn edit(&mut self, pick: usize) {
        let path = self.target(pick);
        let Some(mut bytes) = self.model.bytes(&path) else { return };
        let (file, at) = (self.vault.root.join(&path), bytes.len() - 2);
        bytes[at] = bytes[at].wrapping_add(1);
        let modified = fs::metadata(&file).unwrap().modified().unwrap();
        self.write(&path, &bytes);
        fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
        if path.starts_with(PROPOSALS) {
            self.model.meanings.insert(bytes, Meaning::SpoiltProposal);
        }
    }

    pub(super) fn delete(&mut self, pick: usize) {
        let _ = fs::remove_file(self.vault.root.join(self.target(pick)));
    }

    pub(super) fn delete_latest_decision(&mut self) {
        let latest = self.history.iter().rfind(|(path, _)| path.starts_with(DECISIONS));
        let _ = fs::remove_file(self.vault.root.join(&latest.unwrap().0));
    }

    /// Makes two pages, records, v1 receipts or indexes change places.
    pub(super) fn swap(&mut self, pick: usize) {
        let paths = [self.target(pick), self.target(pick / 32)];
        let is_watched = |path: &String| path.starts_with(DECISIONS) || path.starts_with(PROPOSALS);
        let [one, other] = paths.clone().map(|path| self.vault.root.join(path));
        if !paths.iter().any(is_watched) && one != other && one.exists() && other.exists() {
            let aside = self.vault.outside("aside");
            for (from, to) in [(&one, &aside), (&other, &one), (&aside, &other)] {
                fs::rename(from, to).unwrap();
            }
        }
    }

    /// Puts one file back as it was at some time.
    pub(super) fn restore(&mut self, pick: usize) {
        let (path, bytes) = &self.history[pick % self.history.len()];
        self.write(path, bytes);
    }

    /// Puts every file back as it was at some time, and deletes the later decisions.
    pub(super) fn roll_back(&mut self, pick: usize) {
        let (past, later) = self.history.split_at(pick % self.history.len());
        for (path, _) in later.iter().filter(|(path, _)| path.starts_with(DECISIONS)) {
            let _ = fs::remove_file(self.vault.root.join(path));
        }
        past.iter().for_each(|(path, bytes)| self.write(path, bytes));
    }

    /// Moves a file out of the vault, and leaves a link to it.
    pub(super) fn link(&mut self, pick: usize) {
        let (file, name) = (self.vault.root.join(self.target(pick)), sha256(self.fresh("a link")));
        if fs::rename(&file, self.vault.outside(&name)).is_ok() {
            symlink(self.vault.outside(&name), file).unwrap();
        }
    }

    /// Does the same to a folder, for the length of one request.
    pub(super) fn link_folder(&mut self, pick: usize) {
        let folder = self.vault.root.join(FOLDERS[pick % FOLDERS.len()]);
        let moved = self.vault.outside("folder");
        if fs::rename(&folder, &moved).is_ok() {
            symlink(&moved, &folder).unwrap();
            self.check(false);
            fs::remove_file(&folder).unwrap();
            fs::rename(moved, folder).unwrap();
        }
    }

    /// Puts other evidence, with the right hash, under a page.
    pub(super) fn replace_evidence(&mut self, page: usize) {
        let Some((text, old)) = self.standing(page) else { return };
        let body = self.fresh("an agent");
        let record = self.vault.read(&text.source);
        let record = record.replace(&old, &body).replace(&sha256(&old), &sha256(&body));
        self.write(&text.source, &record);
        self.model.meanings.insert(record.into(), Meaning::Record { body });
    }

    /// Writes a page, signs it with a key of its own in the chair's name, and may trust that key.
    pub(super) fn impersonate(&mut self, page: usize, changes_policy: bool) {
        let Some((text, _)) = self.standing(page) else { return };
        let text = Text { body: self.fresh("an agent"), ..text };
        let (page, key) = (self.page_of(&text), Key::new("chair", "another-key"));
        self.write(&page.path, page.text());
        self.write(&page.receipt_v1_path(), page.receipt_v1(&key).to_string());
        if changes_policy {
            let policy = json!({"vault_id": self.vault.id, "reviewers": [key.entry()]});
            self.write(POLICY, format!("trust: {policy}\n"));
        }
    }

    pub(super) fn plant_junk_proposal(&mut self) {
        self.write(&format!("{PROPOSALS}/junk.json"), "{}");
    }

    /// Writes an index that lists every page, signed or not, with the right hashes throughout.
    pub(super) fn forge_index(&mut self) {
        let chunk = |path: &&str| {
            let text = PageText::parse(path.parse().unwrap(), &self.model.bytes(path)?).ok()?;
            let (page, source) = (text.page(), self.model.at(&text.page().fields().sources[0]));
            let Meaning::Record { body } = source? else { return None };
            let (content, pinned) = (page.digest(), page.pinned_body_sha256());
            let lineage = Sha256::of_parts([Sha256::of(body)]);
            let hashes = [content.as_ref(), pinned.as_ref(), lineage.as_ref()];
            let id = Sha256::of_parts([[b"gold", b"gold", path.as_bytes()], hashes].concat());
            let chunk = json!({
                "id": id, "tier": "gold", "path": path, "content_sha256": content,
                "body_sha256": pinned, "lineage_sha256": lineage,
            });
            Some(serde_json::from_value(chunk).unwrap())
        };
        let chunks = PAGES.iter().filter_map(chunk).collect();
        self.write(INDEX, IndexFile::new(Profile::Gold, self.pin, chunks).to_bytes());
    }

    /// One of the files that matter: a page, its source, or something that was lately written.
    fn target(&self, pick: usize) -> String {
        let recent = self.history.iter().rev().map(|(path, _)| path.clone()).take(16);
        let sources = (0..PAGES.len()).filter_map(|page| Some(self.standing(page)?.0.source));
        let paths: Vec<_> = recent.chain(sources).chain(PAGES.map(String::from)).collect();
        paths[pick % paths.len()].clone()
    }
}
