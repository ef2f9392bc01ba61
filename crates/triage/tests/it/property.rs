//! Whatever keys are pressed, and whatever happens to the vault meanwhile, a receipt admits only
//! text that was shown, or counted on the last screen.

use std::collections::HashSet;

use proptest::{collection::vec, prelude::*};
use ziggurat::{
    import::Importer,
    review::LineChange,
    triage::{Card, Triage},
};
use ziggurat_testkit::{Page, seeded, sha256};

use super::Team;

const KEYS: &str = "yyYYYnnsuaerrmplx/jjkq";
const PLANTED: &str = "Planted";

#[derive(Clone, Debug)]
enum Event {
    Key(char),
    /// Someone else writes to the vault.
    Meddle(usize),
    /// Ctrl-C, or a crash, and then a new triage.
    Restart,
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let key = proptest::sample::select(KEYS.chars().collect::<Vec<_>>()).prop_map(Event::Key);
    vec(
        prop_oneof![12 => key, 2 => (0..60_usize).prop_map(Event::Meddle), 1 => Just(Event::Restart)],
        5..30,
    )
}

fn team() -> Team {
    let team = Team::new();
    let served = team.vault.signed_page("watering", "Water the beds at noon.\n");
    let contested = team.vault.signed_page("compost", "Turn the compost weekly.\n");
    team.vault.page("unsigned", "Seeds are in the tin.\n");
    let rota = team.vault.record("rota", "Sunrise.\n");
    team.vault.proposal("amend", &served.path, &rota, "Water the beds at sunrise.\n");
    team.vault.proposal("contradict", &contested.path, &rota, "Never turn the compost.\n");
    team.note("a", "Dusk", "about: knowledge/watering.md\n", "Water the beds at dusk.");
    team.note("b", "Hoses", "", "The ho\u{AD}ses hang on the wall.");
    ["Apples", "Beans", "Chard"]
        .iter()
        .for_each(|it| team.vault.write(&format!("../notes/{it}.md"), it));
    team.facade().import(Importer::in_process(), &[team.vault.outside("notes")], || ()).unwrap();
    team
}

fn meddle(team: &Team, number: usize) {
    let (vault, text) = (&team.vault, format!("{PLANTED} {number}.\n"));
    let pick = |folder| {
        let files: Vec<_> = vault.files(folder).into_keys().collect();
        files[number / 4 % files.len()].clone()
    };
    match number % 4 {
        0 => vault.write(&pick("knowledge"), vault.read(&pick("knowledge")) + &text),
        1 => {
            _ = vault.record(
                pick("bronze/article")
                    .rsplit_once("02-")
                    .map_or("new", |it| it.1.trim_end_matches(".md")),
                &text,
            )
        }
        2 => vault.write(
            &pick(".ziggurat/proposals"),
            vault.read(&pick(".ziggurat/proposals")).replacen(
                "\"body\":\"",
                &format!("\"body\":\"{PLANTED} "),
                1,
            ),
        ),
        _ => vault.put(&Page::new(&format!("planted-{number}"), &text, &[&pick("bronze")])),
    }
}

/// The two texts that a card puts on screen: the new one, and the one that it would replace.
fn texts_of(card: &Card) -> [String; 2] {
    [LineChange::Removed, LineChange::Added].map(|left_out| {
        let lines = card.sections.iter().take(1).flat_map(|section| &section.lines);
        lines
            .filter(|it| !it.is_context && it.change != left_out)
            .map(|it| format!("{}\n", it.text))
            .collect()
    })
}

fn press(team: &Team, triage: &mut Triage<'_>, key: char) {
    let target = triage.shown().and_then(|card| card.target.clone()).map(|target| target.path);
    let target = target.unwrap_or("knowledge/compost.md".parse().unwrap());
    let _refused = match key {
        'y' | 'Y' => triage.accept(key == 'Y'),
        'n' => triage.reject().map(drop),
        's' => triage.skip(),
        'u' => triage.undo(),
        'a' => triage.accept_batch().map(drop),
        'r' => triage.replace(&target),
        'p' => triage.set_projects(vec!["beds".into()]),
        'l' => triage.toggle_always(),
        'x' => triage.strip_invisible(),
        'e' | 'm' => (if key == 'e' { triage.start_edit() } else { triage.start_merge(&target) })
            .and_then(|edit| {
                team.vault.write(
                    edit.file().as_str(),
                    team.vault.read(edit.file().as_str()) + "Edited.\n",
                );
                triage.finish_edit(edit).map(drop)
            }),
        '/' => {
            triage.look_up(&target);
            return;
        }
        'j' => return triage.go_to(triage.cursor() + 3),
        _ => return triage.go_to(triage.cursor().saturating_sub(1)),
    };
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_receipt_admits_only_text_that_was_shown_or_counted(events in events(), at_the_end in proptest::option::of(0..60_usize)) {
        let (team, mut events, mut shown) = (team(), events.into_iter(), HashSet::new());
        let mut last_meddling = at_the_end;
        let (plan, finished) = loop {
            let sitting = team.sit("chair");
            let survey = sitting.survey().unwrap();
            let mut triage = sitting.open(&survey).unwrap();
            let is_restart = events.by_ref().any(|event| {
                shown.extend(triage.card().into_iter().flat_map(texts_of));
                match event {
                    Event::Key(key) => press(&team, &mut triage, key),
                    Event::Meddle(number) => meddle(&team, number),
                    Event::Restart => {}
                }
                matches!(event, Event::Restart)
            });
            let plan = triage.plan();
            if !is_restart {
                last_meddling.take().into_iter().for_each(|number| meddle(&team, number));
                if let Some(finished) = sitting.finish(&plan).unwrap() {
                    break (plan, finished);
                }
            }
        };
        let Some(request) = finished.request else { return Ok(()) };
        let (receipt, files) = (team.receipt(&request), team.vault.files("knowledge"));
        team.run_line("chair", request.file.as_str(), &request.command);

        let survey = team.facade().survey().unwrap();
        let mut unseen = 0;
        for admit in receipt["decisions"].as_array().unwrap().iter().filter(|it| it["decision"] == "admit") {
            let path = admit["target_path"].as_str().unwrap();
            let page = survey.pages().find(|(page, ..)| page.path().as_str() == path).unwrap().0;
            let body = team.vault.body_of(path);
            prop_assert_eq!(page.digest().to_string(), admit["content_sha256"].as_str().unwrap());
            prop_assert_eq!(page.body_sha256().to_string(), sha256(&body));
            if !shown.contains(&body) {
                prop_assert!(!body.contains(PLANTED) && !files.contains_key(path), "{body}");
                unseen += 1;
            }
        }
        prop_assert!(unseen <= plan.unopened(), "{unseen} unseen, {} counted", plan.unopened());
    }
}
