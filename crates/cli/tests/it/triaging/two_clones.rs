//! Two reviewers triage, erase, import and use Git in any order, and stop anywhere.
//!
//! No typed text is lost, `erase` removes only what it names, and a revoked page is served again
//! only if its signer was shown that it was revoked.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{collection::vec, prelude::*};
use ziggurat::{
    PagePath, Sensitivity, Sha256, Survey,
    triage::{Plan, Triage},
};
use ziggurat_testkit::{Key, Output, Vault};

use super::{Team, type_in};
use crate::{cases, each};

const REVIEWERS: [&str; 2] = ["chair", "deputy"];
const SHARED_SECRET: &str = "amqp://guest:Zx81kQpv7Lw@broker.internal/";
const GIT: [&str; 5] = [
    "git add -A; git commit -m work; git push origin main",
    "git add -A; git commit -m work; git pull --no-rebase -X theirs origin main || git merge --abort",
    "git stash -u",
    "git stash pop || git checkout --theirs .",
    "git add -A; git commit -m work; git checkout - || git checkout -b old $(git rev-list --max-parents=0 HEAD)",
];

#[derive(Clone, Debug)]
enum Action {
    /// Presses each key on the entry or page with that number. Then it runs so many steps of the
    /// line, or presses Ctrl-C.
    Triage(Vec<(char, usize)>, Option<usize>),
    /// Erases the record with this number, and runs so many steps of the line.
    Erase(usize, usize),
    Import,
    Git(usize),
    /// Both push and pull.
    Share,
}

/// Rounds in which one reviewer begins, the other does anything, and then Git moves files.
fn actions() -> impl Strategy<Value = Vec<(usize, Action)>> {
    let steps = || prop_oneof![3 => Just(usize::MAX), 1 => 0..9_usize];
    let triage = move |keys: &str, finishes: f64| {
        let key = (proptest::sample::select(Vec::from_iter(keys.chars())), 0..6_usize);
        (vec(key, 1..3), proptest::option::weighted(finishes, steps()))
            .prop_map(|(keys, steps)| Action::Triage(keys, steps))
    };
    let anything = prop_oneof![
        6 => triage("yefnvvvaE", 0.9),
        1 => (0..9_usize, steps()).prop_map(|(record, steps)| Action::Erase(record, steps)),
        1 => Just(Action::Import),
    ];
    let git = prop_oneof![Just(Action::Share), (0..GIT.len()).prop_map(Action::Git)];
    let round = (0..2_usize, triage("yemmffa", 0.2), anything, 0..2_usize, git);
    let round = round.prop_map(|(clone, begun, other, moved, git)| {
        [(clone, begun), (1 - clone, other), (moved, git)]
    });
    vec(round, 2..5).prop_map(|rounds| rounds.concat())
}

/// Text that a reviewer has typed, and has neither signed nor discarded.
struct Typed {
    clone: usize,
    /// The page and the records that it was typed into.
    made_of: Vec<String>,
}

struct World {
    clones: [Team; 2],
    typed: BTreeMap<String, Typed>,
    edits: usize,
    /// The paths that an erasure has named.
    erased: BTreeSet<String>,
    /// For each accepted text, how many revocations of its page its reviewer knew of.
    known_revocations: BTreeMap<Sha256, usize>,
}

fn shell(team: &Team, script: &str) -> Output {
    let people = ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"].map(|it| (it, "reviewer"));
    let mut command = team.ziggurat.other("sh");
    Output::of(command.args(["-c", script]).envs(people).env("GIT_CONFIG_NOSYSTEM", "1"))
}

fn revocations(survey: &Survey, page: &PagePath) -> usize {
    let withdrawals = survey.snapshot.ledger().page_withdrawals(page);
    withdrawals.iter().filter(|it| it.decision == "revoke").count()
}

impl World {
    fn new() -> Self {
        let vault = Vault::new();
        vault.trust_with_history(&[&vault.chair, &Key::of("deputy")]);
        vault.write(".gitignore", ".ziggurat/*-index.json\n");
        let first = Team::of(vault);
        first.vault.signed_page("watering", "Water the beds at noon.\n");
        first.vault.signed_page("broker", &format!("The broker is {SHARED_SECRET}\n"));
        first.note("a", "Frost", "", "Never water in frost.");
        first.note("b", "Queue", "", &format!("Jobs go to {SHARED_SECRET}"));
        first.note("c", "Hoses", "", "The hoses hang on the wall.");
        let remote = first.vault.outside("remote.git").display().to_string();
        let join = format!("git init -b main && git remote add origin '{remote}'");
        shell(
            &first,
            &format!("git init --bare -b main '{remote}' && {join} && {{ {}; }}", GIT[0]),
        )
        .ok();
        let second = Team::of(Vault::empty("vault"));
        shell(&second, &format!("{join} && git pull origin main")).ok();
        let clones = [first, second];
        for team in &clones {
            team.vault.write(
                "../notes/Seeds.md",
                "The seeds are in the tin, on the shelf by the door.\n",
            );
        }
        let (typed, erased, known_revocations) = Default::default();
        Self { clones, typed, edits: 0, erased, known_revocations }
    }

    fn act(&mut self, clone: usize, action: &Action) {
        let team = &self.clones[clone];
        match action {
            Action::Triage(keys, steps) => self.triage(clone, keys, *steps),
            Action::Erase(record, steps) => self.erase(clone, *record, *steps),
            Action::Import => _ = team.ziggurat.run(&["import", "../notes"]),
            Action::Git(command) => _ = shell(team, GIT[*command]),
            Action::Share => {
                shell(team, &format!("{}; {}", GIT[1], GIT[0]));
                shell(&self.clones[1 - clone], &format!("{}; {}", GIT[1], GIT[0]));
                shell(team, GIT[1]);
            }
        }
    }

    fn triage(&mut self, clone: usize, keys: &[(char, usize)], steps: Option<usize>) {
        let (team, reviewer) = (&self.clones[clone], REVIEWERS[clone]);
        // A vault that lacks a receipt is refused whole, which loses nothing.
        let Ok(sitting) = team.facade().triage(&team.signing(reviewer), Sensitivity::Internal)
        else {
            return;
        };
        let survey = sitting.survey().unwrap();
        let mut triage = sitting.open(&survey).unwrap();
        self.require_typed_text(clone, &mut triage);
        keys.iter().for_each(|key| self.press(clone, &mut triage, &survey, *key));

        let (plan, Some(steps)) = (triage.plan(), steps) else { return };
        let Some(request) = sitting.finish(&plan).ok().and_then(|it| it.unwrap().request) else {
            return;
        };
        let named = plan.erasure.removed.iter().map(|it| it.path.to_string()).collect();
        self.run_line(clone, request.file.as_str(), &request.command, steps, named);
        let name = request.file.file_name().unwrap();
        if self.clones[clone].vault.exists(&format!("authorizations/decisions/{name}")) {
            self.typed.retain(|text, _| plan.pages.iter().all(|it| !it.page.body().contains(text)));
        }
    }

    fn press(
        &mut self,
        clone: usize,
        triage: &mut Triage<'_>,
        survey: &Survey,
        (key, number): (char, usize),
    ) {
        let served = survey.gold.get(number % survey.gold.len().max(1)).map(|it| it.page().path());
        match (key, served) {
            ('f' | 'v', Some(page)) => _ = triage.look_up(page),
            _ => triage.go_to(number % triage.entries().len().max(1)),
        }
        let Some(before) = triage.card().cloned() else { return };
        if "mnvE".contains(key) {
            // These put something else in the place of the card's text, as the reviewer asked.
            let body = before.page.as_ref().map_or("", |page| page.body());
            self.typed.retain(|text, _| !body.contains(text));
        }
        let edit = match (key, served) {
            ('e' | 'f', _) => triage.start_edit().ok(),
            ('m', Some(page)) => triage.start_merge(page).ok(),
            _ => None,
        };
        if let Some(edit) = edit {
            self.edits += 1;
            let text = format!("Typed {}.", self.edits);
            type_in(triage, edit, &text);
            let page = triage.card().unwrap().page.clone().unwrap();
            let made_of = [vec![page.path().to_string()], page.fields().sources.clone()].concat();
            self.typed.insert(text, Typed { clone, made_of });
        }
        let (card, earlier) = (triage.card().unwrap().clone(), triage.plan());
        let _refused = match key {
            'n' | 'v' => triage.reject().map(drop),
            'E' => triage.erase(),
            'a' => triage.accept_batch().map(drop),
            _ => triage.accept(true),
        };
        let was_told = card.warnings.iter().any(|it| it.message.contains("was revoked"));
        self.note_accepted(&earlier, &triage.plan(), survey, was_told && key != 'a');
    }

    fn note_accepted(&mut self, earlier: &Plan, plan: &Plan, survey: &Survey, was_told: bool) {
        for new in plan.pages.iter().filter(|it| !earlier.pages.contains(it)) {
            let page = new.page.parsed().page();
            if was_told || !survey.snapshot.ledger().is_page_revoked(page.path()) {
                self.known_revocations.insert(page.digest(), revocations(survey, page.path()));
            }
        }
    }

    fn erase(&mut self, clone: usize, record: usize, steps: usize) {
        let team = &self.clones[clone];
        let records: Vec<_> = team.vault.files("bronze").into_keys().collect();
        let Some(record) = records.get(record % records.len().max(1)) else { return };
        let erase =
            ["erase", record, "--reviewer", REVIEWERS[clone], "--key-file", "../key.pem", "--json"];
        let output = team.ziggurat.run(&erase);
        if output.code != Some(0) {
            return;
        }
        let erased = output.json();
        let named: Vec<_> =
            each(&erased["removed"], "/path").into_iter().map(String::from).collect();
        // Only the imported note has copies, so any other file must cite the record.
        for file in named.iter().filter(|it| !it.ends_with(record)) {
            let text = team.vault.read(file);
            assert!(
                text.contains(record) || record.contains("seeds") && text.contains("in the tin"),
                "{file}"
            );
        }
        let [file, line] = ["file", "command"].map(|it| erased[it].as_str().unwrap());
        self.run_line(clone, file, line, steps, named);
    }

    /// Runs some steps of a line, which may remove only the files that were `named`.
    fn run_line(
        &mut self,
        clone: usize,
        receipt: &str,
        line: &str,
        steps: usize,
        named: Vec<String>,
    ) {
        let team = &self.clones[clone];
        let before = team.vault.files("");
        team.try_line(REVIEWERS[clone], receipt, line, steps).ok();
        let root = format!("{}/", team.vault.root.display());
        let named: Vec<_> =
            named.iter().map(|it| it.trim_start_matches(&root).to_owned()).collect();
        for gone in before.keys().filter(|it| !team.vault.exists(it)) {
            assert!(named.contains(gone), "{gone} was removed");
        }
        self.erased.extend(named);
    }

    fn require_typed_text(&mut self, clone: usize, triage: &mut Triage<'_>) {
        let mut shown = String::new();
        for entry in 0..triage.entries().len() {
            triage.go_to(entry);
            shown.extend(triage.card().unwrap().page.as_ref().map(|page| page.body()));
        }
        // A stopped line may have moved it in already.
        let pages = self.clones[clone].vault.files("knowledge").into_values();
        shown.extend(pages.map(|bytes| String::from_utf8(bytes).unwrap()));
        for (text, typed) in self.typed.iter().filter(|(_, it)| it.clone == clone) {
            let is_erased = typed.made_of.iter().any(|it| self.erased.contains(it));
            assert!(shown.contains(text) || is_erased, "{text} is lost");
        }
    }

    fn require_revocations_known(&self) {
        for survey in self.clones.iter().filter_map(|team| team.facade().survey().ok()) {
            for page in survey.gold.iter().map(|gold| gold.page()) {
                let known = self.known_revocations.get(&page.digest()).copied().unwrap_or(0);
                assert!(known >= revocations(&survey, page.path()), "{} is served", page.path());
            }
        }
    }
}

fn run(actions: &[(usize, Action)]) {
    let mut world = World::new();
    let sign = || Action::Triage(Vec::new(), Some(usize::MAX));
    let finish = [(0, Action::Share), (0, sign()), (1, Action::Share), (1, sign())];
    for (clone, action) in actions.iter().chain(&finish) {
        world.act(*clone, action);
        world.require_revocations_known();
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn no_text_is_lost_no_other_file_is_erased_and_no_revocation_is_undone_unseen(actions in actions()) {
        run(&actions);
    }
}
