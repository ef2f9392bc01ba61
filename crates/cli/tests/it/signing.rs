//! The printed line, run by a real shell with the real `ssh-keygen` and `openssl`.

use serde_json::json;
use ziggurat_testkit::{Output, Page, Program, Vault};

use crate::{beside, each, program};

/// A vault made by `init`, whose reviewer has a real key, in a folder with an awkward name.
pub(crate) struct Desk {
    pub(crate) vault: Vault,
    pub(crate) ziggurat: Program,
}

impl Desk {
    pub(crate) fn new() -> Self {
        let desk = Self::without_reviewer();
        desk.shell("mkdir -p ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/review");
        desk.trust("chair", "home/.ssh/review.pub");
        desk
    }

    fn without_reviewer() -> Self {
        let vault = Vault::empty("the \"garden's\" $HOME `notes` & ü!");
        let ziggurat = program(&vault);
        ziggurat.json(&["init"]);
        Self { vault, ziggurat }
    }

    fn trust(&self, reviewer: &str, public_key: &str) {
        let entry = self
            .ziggurat
            .run(&["trust", "entry", "--reviewer", reviewer, &beside(&self.vault, public_key)])
            .ok();
        self.vault.write("config/trust.yaml", self.vault.read("config/trust.yaml") + &entry.stdout);
    }

    /// Runs a `trust` command for `reviewer`, then the line that it prints.
    fn change(&self, reviewer: &str, what: &[&str]) {
        let line = self.ziggurat.run(&[&["trust"], what, &["--as", reviewer]].concat()).ok().stdout;
        self.shell(&format!("ZIGGURAT_KEY_FILE=key.pem; {line}"));
    }

    pub(crate) fn shell(&self, line: &str) -> Output {
        Output::of(self.ziggurat.other("sh").args(["-c", line]).current_dir(self.vault.outside("")))
            .ok()
    }

    fn line(&self, reviewer: &str, arguments: &[&str]) -> String {
        let line = self
            .ziggurat
            .run(&[&["request", "--reviewer", reviewer], arguments].concat())
            .ok()
            .stdout;
        assert_eq!(line.lines().count(), 1);
        line
    }

    /// Runs `request` for `chair`, then the line that it prints.
    pub(crate) fn sign(&self, arguments: &[&str]) {
        self.shell(&self.line("chair", arguments));
    }

    /// Drafts a page for each new record, and signs them all.
    pub(crate) fn approve_notes(&self) -> usize {
        let drafts = beside(&self.vault, "my drafts");
        let page = [
            "page",
            "--uncited",
            "--each",
            "--reviewer",
            "chair",
            "--share",
            "internal",
            "--out",
            &drafts,
        ];
        let written = self.ziggurat.json(&page)["written"].as_array().unwrap().len();
        self.sign(&["--from", &drafts]);
        written
    }
}

#[test]
fn request_and_its_line_serve_one_page_or_five_hundred() {
    let desk = Desk::new();
    let Desk { vault, ziggurat } = &desk;
    let page = vault.page("watering", "Water at sunrise.\n");
    // As after a clone, since Git drops empty folders.
    std::fs::remove_dir_all(vault.root.join("authorizations")).unwrap();
    desk.sign(&[&page.path]);
    assert_eq!(ziggurat.query("sunrise"), [page.path]);

    let source = vault.record("shared", "Evidence.\n");
    (0..500)
        .for_each(|number| vault.put(&Page::new(&format!("bed-{number}"), "A bed.\n", &[&source])));
    desk.sign(&["--pending"]);
    assert_eq!(ziggurat.json(&["status"])["served"], 501);
    assert_eq!(vault.files("authorizations").len(), 4);
    assert!(vault.files("../state/requests").is_empty());
}

#[test]
fn openssl_signs_too_in_both_receipt_versions() {
    let desk = Desk::without_reviewer();
    let Desk { vault, ziggurat } = &desk;
    desk.shell("openssl genpkey -algorithm ed25519 -out key.pem && openssl pkey -in key.pem -pubout -out public.pem");
    desk.trust("chair", "public.pem");
    let pages = ["one", "two", "three"].map(|name| vault.page(name, "Water at sunrise.\n"));

    desk.sign(&[&pages[0].path, "--key-file", &beside(vault, "key.pem")]);
    desk.shell(&format!("ZIGGURAT_KEY_FILE=key.pem; {}", desk.line("chair", &[&pages[1].path])));

    desk.change("chair", &["set", "min_receipt_version", "1"]);
    let payload = ziggurat.run(&["request", "--v1", &pages[2].path]).ok();
    vault.write("../payload", &payload.stdout);
    let mut receipt = payload.json();
    receipt["signature"] = desk
        .shell("openssl pkeyutl -sign -rawin -inkey key.pem -in payload | openssl base64 -A")
        .stdout
        .trim()
        .into();
    receipt.as_object_mut().unwrap().remove("domain");
    vault.write(&pages[2].receipt_v1_path(), receipt.to_string());
    assert_eq!(ziggurat.json(&["build"])["gold_chunks"], 3);
}

#[test]
fn a_correction_takes_no_page_offline_and_a_revocation_does() {
    let desk = Desk::new();
    let Desk { vault, ziggurat } = &desk;
    let page = vault.page("watering", "Water at noon.\n");
    desk.sign(&[&page.path]);

    vault.write("../drafts/watering.md", page.with_body("Water at sunrise.\n").text());
    let line = desk.line("chair", &["--from", &beside(vault, "drafts/watering.md")]);
    assert_eq!(ziggurat.query("noon"), [&*page.path]);
    desk.shell(&line);
    assert_eq!(ziggurat.query("sunrise"), [&*page.path]);
    assert!(vault.files("../drafts").is_empty());

    desk.sign(&["--revoke", "--reason", "It rained.", &page.path]);
    assert_eq!(ziggurat.reasons(&page.path), ["authorization.revoked"]);
    let built = ziggurat.run(&["build"]);
    assert_eq!(built.stdout, "Built: 0 pages admitted, 1 revoked, 0 left out, 0 files rejected.\n");
    assert_eq!(built.stderr, "");
    desk.sign(&[&page.path]);
    assert_eq!(ziggurat.query("sunrise"), [page.path]);
}

#[test]
fn a_second_reviewer_joins_with_no_outage() {
    let desk = Desk::new();
    let Desk { vault, ziggurat } = &desk;
    let page = vault.page("watering", "Water at sunrise.\n");
    desk.sign(&[&page.path]);
    desk.shell("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/second");
    desk.change(
        "chair",
        &["add", "--reviewer", "treasurer", &beside(vault, "home/.ssh/second.pub")],
    );
    desk.shell(&desk.line("treasurer", &["--expiring", "9999"]));
    ["chair", "treasurer"].iter().for_each(|it| desk.change(it, &["set", "threshold", "2"]));
    assert_eq!(ziggurat.reasons(&page.path), [""; 0]);

    let next = vault.page("weeding", "Weed weekly.\n");
    desk.sign(&["--pending"]);
    assert_eq!(ziggurat.reasons(&next.path), ["authorization.threshold"]);
    assert_eq!(
        ziggurat.error_code(&["request", "--reviewer", "chair", "--pending"]),
        "request.nothing"
    );
    desk.shell(&desk.line("treasurer", &["--pending"]));
    assert_eq!(ziggurat.query("weed"), [next.path]);
}

#[test]
fn the_daily_loop_takes_an_agents_note_to_a_running_server() {
    let desk = Desk::new();
    let Desk { ziggurat, .. } = &desk;
    ziggurat.json(&["build"]);
    let (mut memory, mut intake) =
        (ziggurat.serve(&["mcp"]), ziggurat.serve(&["intake", "--label", "editor"]));
    let mut submit =
        |title, text| intake.call("submit_note", json!({"title": title, "text": text})).unwrap();

    assert_eq!(submit("The shed", "Its code is in the blue binder.")["status"], "awaiting-review");
    ziggurat.json(&["ingest", "--all"]);
    assert_eq!(memory.found("binder"), [""; 0]);
    assert_eq!(desk.approve_notes(), 1);
    let hit = memory.search("binder").unwrap()[0].take();
    assert_eq!(
        memory.read(&hit).unwrap()["body"],
        "# The shed\n\nIts code is in the blue binder.\n"
    );

    submit("Hoses", "The hoses hang on the north wall.");
    ziggurat.json(&["ingest", "--all", "--pii", "false", "--sensitivity", "internal"]);
    let model = ziggurat_testkit::ScriptedModel::chat(|_| {
        ziggurat_testkit::draft("create", "knowledge/hoses.md", "On the north wall.\n").to_string()
    });
    ziggurat.use_model(&model);
    let id = ziggurat.json(&["refine", "-q", "hoses"])["proposal_id"].as_str().unwrap().to_owned();
    let drafted = ziggurat.json(&[
        "page",
        "--proposal",
        &id[..6],
        "--reviewer",
        "chair",
        "--share",
        "public",
        "--out",
        "../drafts",
    ]);
    desk.sign(&[&["--from"], &each(&drafted["written"], "")[..]].concat());
    assert_eq!(memory.found("north wall"), ["knowledge/hoses.md"]);
    assert_eq!(ziggurat.json(&["status"])["attention"], json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_request_asks_page_by_page() {
    let desk = Desk::new();
    let pages = ["a-declined", "b-accepted"].map(|name| desk.vault.page(name, "Water.\n"));
    let shown = desk.on_terminal("request --reviewer chair --pending", "n\ny\n").ok();
    assert!(shown.stdout.contains("Admit knowledge/a-declined.md? [y/N]"), "{shown:?}");

    let mut request = desk.vault.files("../state/requests").into_keys();
    let receipt = desk.vault.read(&request.find(|it| it.contains("chair")).unwrap());
    assert_eq!(pages.map(|page| receipt.contains(&page.path)), [false, true]);
}

#[cfg(target_os = "linux")]
impl Desk {
    /// Runs a command on a terminal, where a person types this.
    pub(crate) fn on_terminal(&self, arguments: &str, typed: &str) -> Output {
        on_terminal(&self.ziggurat, arguments, typed)
    }
}

#[cfg(target_os = "linux")]
pub(crate) fn on_terminal(ziggurat: &Program, arguments: &str, typed: &str) -> Output {
    let command = format!("{} {arguments}", env!("CARGO_BIN_EXE_ziggurat"));
    let line = "printf %s \"$1\" | script -qec \"$0\" ../typescript";
    Output::of(ziggurat.other("sh").args(["-c", line, &command, typed]))
}
