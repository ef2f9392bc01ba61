//! Twelve machines and three reviewers write notes, triage, edit, revoke, go offline and are killed,
//! in any order.
//!
//! Once all are online and have synced, they have the same pages, no note or signature is lost, and
//! no ref reaches a text that was only ever rejected. The last also holds for each machine's own
//! notes as soon as that machine has synced the rejection.
//!
//! `ZIGGURAT_TEST_HOST` is a folder and then the addresses at which servers offer it, separated by
//! blanks. Without it the remote is a plain folder. `ZIGGURAT_TEST_STEPS` lengthens the test.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    process::Stdio,
    thread,
    time::Duration,
};

use proptest::{collection::vec, prelude::*};
use ziggurat::{
    Sensitivity,
    triage::{AgendaKind, Triage},
};
use ziggurat_testkit::Vault;

use super::{Host, REVIEWERS, Team};
use crate::{cases, triaging::team::type_in};

const MACHINES: usize = 12;

#[derive(Clone, Debug)]
enum Action {
    Note(usize),
    Sync(usize),
    /// A sync that is killed after so many milliseconds.
    Kill(usize, u64),
    SetOnline(usize, bool),
    /// A reviewer syncs or not, presses each key on the entry or page with that number, and runs so
    /// many steps of the line.
    Triage(usize, bool, Vec<(char, usize)>, usize),
    DeleteRefs,
    /// Main goes back by so many commits.
    Rewind(usize),
}

fn actions(count: usize) -> impl Strategy<Value = Vec<Action>> {
    let machine = || prop_oneof![0..REVIEWERS.len(), 0..MACHINES];
    let key =
        (proptest::sample::select(vec!['y', 'y', 'y', 'n', 'n', 'e', 'e', 'e', 'v']), 0..3_usize);
    let steps = prop_oneof![5 => Just(usize::MAX), 2 => 7..12_usize];
    let action = prop_oneof![
        6 => (0..MACHINES).prop_map(Action::Note),
        4 => machine().prop_map(Action::Sync),
        3 => (machine(), 0..250_u64).prop_map(|(at, after)| Action::Kill(at, after)),
        3 => (machine(), any::<bool>()).prop_map(|(at, is_online)| Action::SetOnline(at, is_online)),
        8 => (0..REVIEWERS.len(), prop::bool::weighted(0.7), vec(key, 1..4), steps)
            .prop_map(|(at, syncs, keys, steps)| Action::Triage(at, syncs, keys, steps)),
        1 => prop_oneof![Just(Action::DeleteRefs), (1..3_usize).prop_map(Action::Rewind)],
    ];
    vec(action, count)
}

struct World {
    host: Host,
    others: Vec<Team>,
    /// Each note's title, which is also in its text, with its machine.
    notes: BTreeMap<String, usize>,
    /// The notes that any reviewer has ever said yes to.
    accepted: BTreeSet<String>,
    /// The file name of each receipt that was signed.
    receipts: BTreeSet<String>,
    /// The lines that were typed into texts that were signed.
    edits: BTreeSet<String>,
    typed: usize,
}

impl World {
    fn new() -> Self {
        let (vault, given) = (Vault::new(), env::var("ZIGGURAT_TEST_HOST"));
        let given = given.unwrap_or_else(|_| format!("{0} {0}", vault.outside("host").display()));
        let (folder, servers) = given.split_once(' ').unwrap();
        let urls = Vec::from_iter(servers.split(' ').map(|it| format!("{it}/{}.git", vault.id)));
        let folder = format!("{folder}/{}.git", vault.id).into();
        let host = Host::at(vault, urls[0].clone(), folder, |_| ());
        let join = |at: usize| {
            let name = REVIEWERS.get(at).map_or(format!("member{at}"), |it| it.to_string());
            host.join_by(&urls[at % urls.len()], &name, &["--manual"])
        };
        let others = (1..MACHINES).map(join).collect();
        let (notes, accepted, receipts, edits) = Default::default();
        Self { host, others, notes, accepted, receipts, edits, typed: 0 }
    }

    fn machine(&self, at: usize) -> &Team {
        if at == 0 { &self.host.chair } else { &self.others[at - 1] }
    }

    fn act(&mut self, action: &Action) {
        match *action {
            Action::Note(at) => {
                let title = format!("Note{}x", self.notes.len());
                self.machine(at).suggest(&title, &format!("TEXT-{title}"));
                self.notes.insert(title, at);
                self.sync(at);
            }
            Action::Sync(at) => self.sync(at),
            Action::Kill(at, after) => {
                let mut command = self.machine(at).ziggurat.command(&["sync"]);
                let mut sync = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
                thread::sleep(Duration::from_millis(after));
                sync.kill().and_then(|()| sync.wait()).unwrap();
            }
            Action::SetOnline(at, is_online) => self.machine(at).set_online(is_online),
            Action::Triage(at, syncs, ref keys, steps) => {
                syncs.then(|| self.sync(at));
                self.triage(at, keys, steps);
            }
            Action::DeleteRefs => {
                self.host.run("git for-each-ref --format='delete %(refname)' refs/ziggurat | git update-ref --stdin || true");
            }
            Action::Rewind(commits) => {
                _ = self.host.run(&format!("git update-ref refs/heads/main main~{commits} || true"))
            }
        }
    }

    fn sync(&self, at: usize) {
        let output = self.machine(at).ziggurat.run(&["sync"]);
        if output.code != Some(0) {
            return assert!(output.stderr.contains("[sync.unreachable]"), "{output:?}");
        }
        let rejected =
            Vec::from_iter(self.fates(at).into_iter().filter(|(_, it)| it == "rejected"));
        let reachable = if rejected.is_empty() { String::new() } else { self.host.reachable() };
        for (title, _) in rejected.iter().filter(|(it, _)| !self.accepted.contains(it)) {
            assert!(!reachable.contains(title), "a ref still reaches {title}");
        }
    }

    /// The status of each of a machine's own notes.
    fn fates(&self, at: usize) -> BTreeMap<String, String> {
        let notes = self.machine(at).facade().notes().unwrap();
        notes.into_iter().map(|it| (it.title, it.status.to_string())).collect()
    }

    fn triage(&mut self, at: usize, keys: &[(char, usize)], steps: usize) {
        let (reviewer, team) = (REVIEWERS[at], self.machine(at));
        let sitting = team.facade().triage(&team.signing(reviewer), Sensitivity::Internal).unwrap();
        let survey = sitting.survey().unwrap();
        let mut triage = sitting.open(&survey).unwrap();
        for (key, number) in keys {
            match survey.gold.get(number % survey.gold.len().max(1)) {
                Some(gold) if "ev".contains(*key) => _ = triage.look_up(gold.page().path()),
                _ => triage.go_to(number % triage.entries().len().max(1)),
            }
            self.press(&mut triage, *key);
        }
        let plan = triage.plan();
        let Some(request) = sitting.finish(&plan).unwrap().and_then(|it| it.request) else {
            return;
        };
        let team = self.machine(at);
        team.try_line(reviewer, request.file.as_str(), &request.command, steps).ok();
        let name = request.file.file_name().unwrap().to_owned();
        if team.vault.exists(&format!("authorizations/decisions/{name}")) {
            self.receipts.insert(name);
            let lines = plan.pages.iter().flat_map(|it| it.page.body().lines());
            self.edits.extend(lines.filter(|it| it.starts_with("Typed")).map(String::from));
        }
    }

    fn press(&mut self, triage: &mut Triage<'_>, key: char) {
        let Some(card) = triage.card().cloned() else { return };
        if let (Ok(edit), 'e') = (triage.start_edit(), key) {
            self.typed += 1;
            type_in(triage, edit, &format!("Typed {}.", self.typed));
            triage.card();
        }
        if "nv".contains(key) {
            return drop(triage.reject());
        }
        if triage.accept(true).is_ok() && card.kind == AgendaKind::Note {
            self.accepted.insert(card.claims.title.unwrap());
        }
    }

    fn check_the_end(&self) {
        (0..MACHINES).for_each(|at| self.machine(at).set_online(true));
        // What one machine sends in the first pass, the others take in the second.
        (0..MACHINES).chain(0..MACHINES).for_each(|at| _ = self.machine(at).sync());
        let (first, on_main) = (self.machine(0), self.host.main_files());
        let pages = |team: &Team| {
            let survey = team.facade().survey().unwrap();
            Vec::from_iter(
                survey.gold.iter().map(|it| (it.page().path().clone(), it.page().digest())),
            )
        };
        for at in 0..MACHINES {
            let team = self.machine(at);
            assert_eq!(pages(team), pages(first), "machine {at}");
            assert_eq!(team.ziggurat.json(&["status"])["served"], pages(first).len());
            assert_eq!(team.vault.files("authorizations/decisions").len(), 2 * self.receipts.len());
            assert!(
                team.vault
                    .files("")
                    .values()
                    .all(|it| !it.windows(7).any(|part| part == b"<<<<<<<"))
            );
        }
        for receipt in &self.receipts {
            assert!(
                on_main.contains(&format!("authorizations/decisions/{receipt}")),
                "{receipt} is lost"
            );
        }
        let survey = first.facade().survey().unwrap();
        let (ledger, now) = (survey.snapshot.ledger(), first.facade().now());
        let texts = first
            .vault
            .files("knowledge")
            .into_iter()
            .chain(first.vault.files("authorizations/waiting"));
        let texts = Vec::from_iter(texts.map(|(_, it)| String::from_utf8(it).unwrap()));
        for path in ledger.pages() {
            let standing = ledger.versions(path, now).len();
            let name =
                format!("# {}", path.stem().split('-').next().unwrap().replace("note", "Note"));
            let kept = texts.iter().filter(|it| it.contains(&name)).count();
            assert!(kept >= standing, "a signed text of {path} is lost");
        }

        let (reachable, queue) = (self.host.reachable(), first.waiting());
        for (title, at) in &self.notes {
            match &*self.fates(*at)[title] {
                "waiting" => assert!(queue.contains(title), "{title} is lost"),
                "rejected" if !self.accepted.contains(title) => assert!(!reachable.contains(title)),
                _ => assert!(self.accepted.contains(title), "nobody accepted {title}"),
            }
        }
        println!(
            "{} notes, {} receipts, {} edits, {} pages",
            self.notes.len(),
            self.receipts.len(),
            self.edits.len(),
            pages(first).len()
        );
    }
}

fn steps() -> usize {
    env::var("ZIGGURAT_TEST_STEPS").map_or(50, |it| it.parse().unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..cases(3) })]

    #[test]
    fn twelve_machines_end_with_the_same_pages_and_lose_and_leak_nothing(actions in actions(steps())) {
        let mut world = World::new();
        actions.iter().for_each(|action| world.act(action));
        world.check_the_end();
    }
}
