//! What a model sees of its memory, and what its reviewer is left with.
#![cfg(test)]

use std::collections::BTreeMap;

use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};
use ziggurat_canon::{Timestamp, project::Scope};
use ziggurat_index::GoldReader;
use ziggurat_mcp::intake::Intake;
use ziggurat_memory_tool::{Command, MemoryFiles, Surroundings};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{Vault, days_ago, revoke, seconds_ago, seeded, sha256};
use ziggurat_vault::Root;

const GATE: &str = "/memories/gate.md";
const BODY: &str = "# Gate\n\nLock it at dusk.  \n\t<b>Always</b>.\n";

struct Scene {
    vault: Vault,
    reader: GoldReader,
    intake: Intake,
    now: Timestamp,
    build: Box<dyn Fn()>,
}

impl Scene {
    /// A vault that serves the gate's page, and this many others.
    fn new(others: usize) -> Self {
        let vault = Vault::new();
        vault.signed_page("gate", BODY);
        (0..others).for_each(|number| _ = vault.signed_page(&format!("p{number:03}"), "Text.\n"));
        let root = Root::open(vault.root.as_path().try_into().unwrap()).unwrap();
        let [state, cache] = ["state", "cache"].map(|it| vault.outside(it).display().to_string());
        let site = Site::new(root.reader(), Home::new(state.as_ref(), cache.as_ref()));
        let now = seconds_ago(0).parse().unwrap();
        let (reader, writer) = (GoldReader::new(site.clone()), root.index_writer());
        let build =
            Box::new(move || drop(ziggurat_index::build_indexes(&site, &writer, now).unwrap()));
        build();
        let intake = Intake::new(root.reader(), root.inbox_writer(), "agent").refusing_secrets();
        Self { vault, reader, intake, now, build }
    }

    /// The answer, or the refusal's code.
    fn run(&self, files: &mut MemoryFiles, input: Value) -> Result<String, &'static str> {
        let Self { reader, intake, now, .. } = self;
        let with = Surroundings { reader, scope: Scope::All, intake, now: *now };
        let answer = Command::parse(&input.to_string()).and_then(|it| files.run(it, with));
        answer.map(|it| it.text).map_err(|refusal| refusal.code)
    }

    /// A file's text, without the numbers of its lines.
    fn text(&self, files: &mut MemoryFiles, path: &str) -> Result<String, &'static str> {
        let shown = self.run(files, view(path))?;
        Ok(shown.split('\n').skip(1).flat_map(|line| [&line["     1\t".len()..], "\n"]).collect())
    }

    fn notes(&self) -> Vec<String> {
        self.vault.files("inbox").into_values().map(|it| String::from_utf8(it).unwrap()).collect()
    }

    fn only_note(&self) -> String {
        <[_; 1]>::try_from(self.notes()).map(|[note]| note).unwrap()
    }
}

fn view(path: &str) -> Value {
    json!({"command": "view", "path": path})
}

fn create(path: &str, text: &str) -> Value {
    json!({"command": "create", "path": path, "file_text": text})
}

fn replace(path: &str, old: &str, new: &str) -> Value {
    json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new})
}

fn insert(path: &str, line: usize, text: &str) -> Value {
    json!({"command": "insert", "path": path, "insert_line": line, "insert_text": text})
}

fn delete(path: &str) -> Value {
    json!({"command": "delete", "path": path})
}

fn rename(old: &str, new: &str) -> Value {
    json!({"command": "rename", "old_path": old, "new_path": new})
}

#[test]
fn edits_of_a_page_become_one_note_that_names_the_text_they_started_from() {
    let (scene, files) = (Scene::new(0), &mut MemoryFiles::default());
    assert_eq!(scene.text(files, GATE).unwrap(), BODY);
    scene.run(files, replace(GATE, "dusk", "noon")).unwrap();
    scene.run(files, insert(GATE, 4, "Oil it.")).unwrap();
    let edited = BODY.replace("dusk", "noon") + "Oil it.\n";
    assert_eq!(scene.text(files, GATE).unwrap(), edited);
    let header = format!("about: \"knowledge/gate.md\"\nbased_on: \"{}\"\n---\n", sha256(BODY));
    assert!(scene.only_note().ends_with(&(header + &edited)), "{}", scene.only_note());
    assert_eq!(scene.text(&mut MemoryFiles::default(), GATE).unwrap(), BODY);

    scene.run(files, delete(GATE)).unwrap();
    scene.run(files, create(GATE, BODY)).unwrap();
    assert!(scene.notes().is_empty(), "it is as it was signed, so there is nothing to decide");
}

#[test]
fn deleting_or_renaming_a_page_only_asks_for_that() {
    let (scene, files) = (Scene::new(0), &mut MemoryFiles::default());
    scene.run(files, rename(GATE, "/memories/doors/front.md")).unwrap();
    assert_eq!(scene.text(files, GATE), Err("memory.not-found"));
    assert_eq!(scene.text(files, "/memories/doors/front.md").unwrap(), BODY);
    assert!(scene.only_note().contains("be renamed to /memories/doors/front.md"));

    scene.run(files, delete("/memories/doors")).unwrap();
    assert_eq!(scene.run(files, view("/memories")).unwrap(), "/memories has no files.");
    let note = scene.only_note();
    assert!(note.contains("amends: \"knowledge/gate.md\"") && note.contains("be deleted"));
    assert_eq!(scene.text(&mut MemoryFiles::default(), GATE).unwrap(), BODY);
}

#[test]
fn a_draft_of_a_page_that_is_revoked_or_changed_since_is_shown_no_more() {
    let withdrawals: [fn(&Vault); 2] = [
        |vault| _ = vault.decide(&vault.chair, &days_ago(0), &[revoke("knowledge/gate.md")]),
        |vault| vault.tamper("knowledge/gate.md", "Always", "Never"),
    ];
    for withdraw in withdrawals {
        let (scene, files) = (Scene::new(0), &mut MemoryFiles::default());
        scene.run(files, replace(GATE, "dusk", "noon")).unwrap();
        scene.run(files, rename(GATE, "/memories/door.md")).unwrap();
        withdraw(&scene.vault);
        assert_eq!(scene.run(files, view("/memories")).unwrap(), "/memories has no files.");
        assert_eq!(scene.text(files, "/memories/door.md"), Err("memory.not-found"));
        assert!(scene.only_note().contains("noon"));
    }
}

#[test]
fn a_file_that_a_reviewer_has_taken_cannot_be_deleted_in_silence() {
    let (scene, files) = (Scene::new(0), &mut MemoryFiles::default());
    for name in ["/memories/captured.md", "/memories/signed.md"] {
        scene.run(files, create(name, "Tea.\n")).unwrap();
    }
    let notes = Vec::from_iter(scene.vault.files("inbox").into_keys());
    notes.iter().for_each(|note| scene.vault.remove(note));
    let stem = notes[1].trim_start_matches("inbox/agent/").trim_end_matches(".md");
    scene.vault.signed_page(&format!("{stem}-0123abcd"), "Tea.\n");
    (scene.build)();

    assert!(
        scene.run(files, delete("/memories/captured.md")).unwrap().contains("cannot be taken back")
    );
    assert_eq!(scene.run(files, delete("/memories/signed.md")), Err("memory.not-found"));
    scene.run(files, delete(&format!("/memories/{stem}-0123abcd.md"))).unwrap();
    assert!(scene.only_note().contains("be deleted"));
}

#[test]
fn a_refused_command_says_why_and_changes_nothing() {
    let (scene, files) = (Scene::new(0), &mut MemoryFiles::default());
    let (own, secret) = ("/memories/own.md", ["AKIA", "IOSFODNN7EXAMPLQ"].concat());
    scene.run(files, create(own, "One.\nOne.\n")).unwrap();
    let before = scene.vault.files("");
    for (input, code) in [
        (create("/memories/../config/trust.yaml", "x"), "memory.path"),
        (create("/memories-old/a", "x"), "memory.path"),
        (create("/memories/..\\a", "x"), "memory.path"),
        (create("/memories/a\nb", "x"), "memory.path"),
        (create("/memories", "x"), "memory.exists"),
        (rename(own, "/etc/passwd"), "memory.path"),
        (rename(own, GATE), "memory.exists"),
        (rename(own, &format!("/memories/{secret}")), "intake.secret"),
        (delete("/memories/"), "memory.path"),
        (delete("/memories/gate"), "memory.not-found"),
        (insert(own, 0, &secret), "intake.secret"),
        (insert(own, 0, &"x".repeat(30_000)), "intake.too-large"),
        (create(own, &" ".repeat(2 << 20)), "intake.too-large"),
        (insert(own, 3, "x"), "memory.edit"),
        (replace(own, "One", "Two"), "memory.edit"),
        (json!({"command": "view", "path": own, "view_range": [3, 9]}), "memory.edit"),
        (json!({"command": "sign", "path": own}), "arguments.invalid"),
        (json!("view"), "arguments.invalid"),
    ] {
        assert_eq!(scene.run(files, input.clone()), Err(code), "{:.200}", input.to_string());
    }
    assert_eq!(scene.text(files, own).unwrap(), "One.\nOne.\n");
    assert_eq!(scene.vault.files(""), before);

    let mut made = (0..).map(|it| scene.run(files, create(&format!("/memories/{it}"), "")));
    assert_eq!(made.position(|it| it == Err("memory.too-many")), Some(99));
}

#[test]
fn a_long_listing_comes_in_parts() {
    let (scene, files) = (Scene::new(230), &mut MemoryFiles::default());
    let first = scene.run(files, view("/memories")).unwrap();
    assert!(first.ends_with("p198.md\tp198\nFor the rest, give view_range [201, 231]."), "{first}");
    let rest = json!({"command": "view", "path": "/memories", "view_range": [201, -1]});
    let rest = scene.run(files, rest).unwrap();
    assert_eq!((rest.lines().count(), rest.contains("p199.md")), (32, true), "{rest}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_conversation_sees_a_plain_folder_and_no_other_sees_any_of_it(
        steps in prop::collection::vec((0..4, select(&["gate.md", "a.md", "b"][..]), select(&["gate.md", "a.md", "b"][..])), 1..12),
    ) {
        let (scene, files) = (Scene::new(0), &mut MemoryFiles::default());
        let mut folder = BTreeMap::from([("gate.md", BODY.to_owned())]);
        let others_view = || [GATE, "/memories"].map(|it| scene.run(&mut <_>::default(), view(it)));
        let before = others_view();
        for (number, (kind, name, other)) in steps.into_iter().enumerate() {
            let (path, line) = (format!("/memories/{name}"), format!("Line {number}.\n"));
            let (input, works) = match kind {
                0 => (create(&path, &line), { folder.insert(name, line); true }),
                1 => (insert(&path, 0, &line), folder.get_mut(name).map(|it| it.insert_str(0, &line)).is_some()),
                2 => (delete(&path), folder.remove(name).is_some()),
                _ => {
                    let text = (!folder.contains_key(other)).then(|| folder.remove(name)).flatten();
                    (rename(&path, &format!("/memories/{other}")), text.map(|it| folder.insert(other, it)).is_some())
                }
            };
            prop_assert_eq!(scene.run(files, input.clone()).is_ok(), works, "{}", input);
            for name in ["gate.md", "a.md", "b"] {
                let text = scene.text(files, &format!("/memories/{name}")).ok();
                prop_assert_eq!(text.as_ref(), folder.get(name));
            }
            prop_assert!(scene.notes().len() <= folder.len() + 1, "a note was left behind");
            prop_assert_eq!(&others_view(), &before);
        }
    }
}
