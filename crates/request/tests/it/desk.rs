use std::{
    collections::BTreeMap, fs, os::unix::fs::PermissionsExt, process::Command, time::SystemTime,
};

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use ziggurat_canon::Clock;
use ziggurat_cmdline::Diagnostic;
use ziggurat_guard::Store;
use ziggurat_loader::{Survey, VaultSnapshot};
use ziggurat_request::{
    Admission, Decisions, RequestError, Requester, Selection, Signing, SigningRequest,
};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{Output, Page, Policy, Vault};
use ziggurat_vault::Root;

/// A vault whose reviewers `editor` and `auditor` have real keys, beside the test kit's `chair`.
pub(crate) struct Desk {
    pub(crate) vault: Vault,
    pub(crate) requester: Requester,
    pub(crate) keys: Vec<Value>,
}

impl Desk {
    pub(crate) fn new() -> Self {
        Self::named("vault")
    }

    pub(crate) fn named(name: &str) -> Self {
        let mut vault = Vault::new();
        let root = vault.outside("").join(name);
        fs::rename(&vault.root, &root).unwrap();
        vault.root = root;
        let at = |name| Utf8PathBuf::try_from(vault.outside(name)).unwrap();
        let reader = Root::open(vault.root.as_path().try_into().unwrap()).unwrap().reader();
        let requester = Requester {
            site: Site::new(reader, Home::new(&at("state"), &at("cache"))),
            variables: Vec::new(),
            guard: Store::in_state_folder(at("state")),
            clock: Clock::new(|| SystemTime::now().into()),
        };
        let mut desk = Self { keys: vec![vault.chair.entry()], vault, requester };
        // The line ends by running the command, which here only notes how it was called.
        desk.vault.write("../ziggurat", "#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$0.called\"\n");
        fs::set_permissions(desk.at("ziggurat"), fs::Permissions::from_mode(0o755)).unwrap();
        for id in ["editor", "auditor"] {
            desk.shell(&format!("ssh-keygen -q -t ed25519 -N '' -C '' -f {id}")).ok();
            let key = desk.vault.read(&format!("../{id}.pub"));
            desk.keys.push(json!({"reviewer_id": id, "key_id": id, "algorithm": "ed25519", "ssh_public_key": key.trim()}));
        }
        desk.trust(&desk.policy());
        desk
    }

    pub(crate) fn policy(&self) -> Policy {
        Policy::new(&self.vault.id, &self.keys)
    }

    pub(crate) fn trust(&self, policy: &Policy) {
        self.vault.write("config/trust.yaml", policy.text());
    }

    pub(crate) fn at(&self, name: &str) -> Utf8PathBuf {
        self.requester.site.vault().path().parent().unwrap().join(name)
    }

    pub(crate) fn signing(&self, reviewer: &str) -> Signing {
        let mut signing = Signing::by(reviewer);
        (signing.key_file, signing.program) = (Some(self.at(reviewer)), Some(self.at("ziggurat")));
        signing
    }

    /// A page in the vault that `chair` has admitted.
    pub(crate) fn served_page(&self, name: &str, body: &str) -> Page {
        let page = self.vault.page(name, body);
        self.vault.decide_v3(&self.vault.chair, &[], &[self.vault.admit(&page)]);
        page
    }

    pub(crate) fn draft(&self, name: &str, body: &str) -> Page {
        let page = Page::new(name, body, &[&self.vault.record(&format!("of-{name}"), name)]);
        self.vault.write(&format!("../drafts/{name}.md"), page.text());
        page
    }

    /// The named pages of the vault, and all drafts.
    pub(crate) fn admission(
        &self,
        signing: &Signing,
        pages: &[&str],
    ) -> Result<Admission, RequestError> {
        let mut selection = Selection::default();
        selection.pages = pages.iter().map(|name| path(name)).collect();
        selection.drafts =
            self.vault.files("../drafts").keys().map(|it| self.at(&it[3..])).collect();
        self.requester.admission(signing, &selection)
    }

    pub(crate) fn admit(&self, pages: &[&str]) -> SigningRequest {
        self.admission(&self.signing("editor"), pages).unwrap().save().unwrap()
    }

    pub(crate) fn request(&self, decisions: &Decisions) -> Result<SigningRequest, &'static str> {
        let known = self.requester.loader().unwrap().known_decisions().unwrap();
        let signatory = self.requester.signatory(&self.signing("editor"), known.policy()).unwrap();
        signatory.request(decisions, &known).map_err(|error| error.code())
    }

    pub(crate) fn receipt(&self, request: &SigningRequest) -> Value {
        serde_json::from_str(&self.vault.read(request.file.as_str())).unwrap()
    }

    pub(crate) fn shell(&self, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.at("home"));
        Output::of(shell.args(["-c", line]).current_dir(self.at("")))
    }

    /// Runs the first steps of a line, and makes the check that it asks the command for.
    pub(crate) fn run_steps(&self, request: &SigningRequest, steps: usize) -> Result<(), String> {
        for step in request.command.split(" && ").take(steps) {
            let ended = self.shell(step);
            (ended.code == Some(0)).then_some(()).ok_or(ended.stderr)?;
            if step.contains("ziggurat unchanged ") {
                let list = self.called().remove(1);
                self.requester.require_unchanged(list.as_ref()).map_err(|error| error.code())?;
            }
        }
        Ok(())
    }

    pub(crate) fn run(&self, request: &SigningRequest) -> Result<(), String> {
        self.run_steps(request, usize::MAX)
    }

    /// The arguments that the command was last run with.
    pub(crate) fn called(&self) -> Vec<String> {
        self.vault.read("../ziggurat.called").lines().map(Into::into).collect()
    }

    pub(crate) fn survey(&self) -> Survey {
        Survey::take(VaultSnapshot::take(&self.requester.site).unwrap(), self.requester.clock.now())
    }

    /// The body of each page that is served, by name.
    pub(crate) fn served(&self) -> BTreeMap<String, String> {
        let paths = self.survey().gold.into_iter().map(|it| it.page().path().clone());
        paths.map(|it| (it.stem().into(), self.vault.body_of(it.as_str()))).collect()
    }

    /// The hidden folders in the vault, and the requests in the state folder.
    pub(crate) fn leftovers(&self) -> (usize, usize) {
        let top = fs::read_dir(&self.vault.root).unwrap().flatten();
        let hidden = top.filter(|it| it.file_name().to_string_lossy().starts_with(".signing-"));
        (hidden.count(), fs::read_dir(self.at("state/requests")).unwrap().count())
    }
}

pub(crate) fn path(name: &str) -> ziggurat_canon::PagePath {
    format!("knowledge/{name}.md").parse().unwrap()
}

pub(crate) fn steps(request: &SigningRequest) -> usize {
    request.command.split(" && ").count()
}
