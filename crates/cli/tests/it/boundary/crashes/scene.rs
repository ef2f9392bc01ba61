//! A vault with work waiting for every writing command, and what must hold when one is cut short.

use std::{
    collections::BTreeMap,
    fs,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use ziggurat_index::{IndexFile, Profile};
use ziggurat_loader::{Survey, VaultSnapshot};
use ziggurat_testkit::{Key, Output, Vault, draft, revoke, seconds_ago};

use crate::boundary::support::{build, now, open, served};

pub(super) const COMMANDS: [&str; 11] = [
    "init --root ../new",
    "import ../documents",
    "intake",
    "ingest --all",
    "refine -q garden --source bronze/article/2026-01-02-kept.md --draft ../draft.json",
    "build",
    "request --reviewer chair --yes --expiring 9999",
    "page --uncited --each --out ../drafts --force",
    "review dismiss bronze/article/2026-01-02-uncited.md",
    "trust forget --key treasurer-key",
    "trust endpoint drafting http://127.0.0.1:1/v1",
];

/// Every note ends so, which tells a whole file from part of one.
const END: &str = "The end.\n";
const NOTES: [&str; 3] = ["inbox/a.md", "inbox/deep/b.md", "inbox/agent/c.md"];

pub(super) struct Scene<'a> {
    vault: &'a Vault,
    command: &'static str,
    before: BTreeMap<String, Vec<u8>>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(vault: &'a Vault, command: &'static str) -> Self {
        let treasurer = Key::of("treasurer");
        vault.trust(&[vault.chair.ssh_entry(), treasurer.entry()], json!({}));
        vault.signed_page("kept", "The garden.\n");
        vault.signed_page("revoked", "The garden.\n");
        // One batch of the memory holds both, and only the memory holds either.
        let revocations = [(&vault.chair, "knowledge/revoked.md"), (&treasurer, "knowledge/x.md")]
            .map(|(key, page)| vault.decide(key, &seconds_ago(60), &[revoke(page)]));
        build(vault, now());
        revocations.iter().for_each(|file| vault.remove_receipt(file));

        vault.signed_page("new", "A page for the next build.\n");
        vault.record("uncited", &note("uncited"));
        NOTES.iter().for_each(|file| vault.write(file, note(file)));
        for file in ["../documents/d.md", "../documents/e.md"] {
            vault.write(file, note(file));
        }
        vault.write("../draft.json", draft("create", "knowledge/x.md", END).to_string());
        let params = json!({"name": "submit_note", "arguments": {"title": "F", "text": note("f")}});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        vault.write("../stdin", format!("{call}\n"));
        Self { vault, command, before: vault.files("") }
    }

    /// The command, behind a program such as `strace` if there is one.
    pub(super) fn command(&self, wrapper: &[&str]) -> Command {
        let mut words = [wrapper, &[env!("CARGO_BIN_EXE_ziggurat")]].concat();
        words.extend(self.command.split(' '));
        let mut command = crate::program(self.vault).other(words[0]);
        command.args(&words[1..]).stdin(fs::File::open(self.vault.outside("stdin")).unwrap());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Nothing was lost or half written, and the next run tidies up and succeeds.
    pub(super) fn recovers(&self) {
        self.is_whole();
        Output::of(&mut self.command(&[])).ok();
        self.is_whole();
        let all = self.vault.files("..");
        let leftovers: Vec<_> = all.keys().filter(|path| is_temporary(path)).collect();
        assert!(leftovers.is_empty(), "{}: {leftovers:?}", self.command);

        let ziggurat = crate::program(self.vault);
        match self.command.split(' ').next() {
            Some("init") => drop(ziggurat.json(&["build", "--root", "../new"])),
            Some("build") => assert_eq!(ziggurat.query("next"), ["knowledge/new.md"]),
            Some("import" | "intake" | "ingest") => {
                ziggurat.json(&["ingest", "--all"]);
                assert!(self.vault.files("inbox").is_empty());
                assert!(NOTES.iter().all(|file| self.records_of(file) == 1));
            }
            _ => {}
        }
    }

    fn is_whole(&self) {
        let (command, after) = (self.command, self.vault.files(""));
        for (path, bytes) in self.before.iter().filter(|(path, _)| !path.ends_with("-index.json")) {
            let is_captured = NOTES.contains(&path.as_str()) && self.records_of(path) == 1;
            assert!(after.get(path) == Some(bytes) || is_captured, "{command} lost {path}");
        }
        for folder in ["inbox", "../drafts", "../state/requests", "../new"] {
            for (path, bytes) in self.vault.files(folder) {
                let text = String::from_utf8(bytes).unwrap();
                let is_whole = match folder {
                    "../state/requests" if path.ends_with(".json") => text.parse::<Value>().is_ok(),
                    "../state/requests" | "../new" => text.ends_with('\n'),
                    _ => text.ends_with(END),
                };
                assert!(is_whole || is_temporary(&path), "{command} left part of {path}");
            }
        }
        let site = open(self.vault).1;
        let survey = Survey::take(VaultSnapshot::take(&site).unwrap(), now());
        assert_eq!(survey.findings, [], "{command}");
        let revoked = survey.verdict(&"knowledge/revoked.md".parse().unwrap()).unwrap();
        assert!(revoked.unwrap_err().reasons.has_code("authorization.revoked"), "{command}");
        for profile in [Profile::Gold, Profile::Review, Profile::Evidence] {
            IndexFile::read(site.vault(), profile).unwrap();
        }
        assert_eq!(served(self.vault, now()), ["knowledge/kept.md"], "{command}");
    }

    fn records_of(&self, file: &str) -> usize {
        let (records, note) = (self.vault.files("bronze"), note(file));
        let holds = |(path, bytes): &(String, Vec<u8>)| {
            !is_temporary(path) && bytes.ends_with(note.as_bytes())
        };
        records.into_iter().filter(holds).count()
    }
}

/// Longer than one block of a disk, so that a write can stop in the middle.
fn note(name: &str) -> String {
    format!("# {name}\n\n{}{END}", "One more line of the note.\n".repeat(200))
}

fn is_temporary(path: &str) -> bool {
    path.contains(".ziggurat-tmp-")
}
