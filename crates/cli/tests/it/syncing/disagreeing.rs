//! Two reviewers who work on one queue without knowing of each other.

use super::{Host, Team, look_up, sync_each};
use crate::triaging::team::{open, type_in};

/// The chair and the deputy both have the note, and a teammate who only watches.
fn one_note() -> (Host, Team, Team) {
    let host = Host::new();
    let (deputy, author) = (host.join("deputy"), host.join("author"));
    author.suggest("Watering", "Water the beds at sunrise.");
    sync_each([&author, &host.chair, &deputy]);
    (host, deputy, author)
}

fn edit(team: &Team, reviewer: &str, page: &str, line: &str) {
    team.sign(reviewer, |triage| {
        let edit = look_up(triage, page).start_edit().unwrap();
        type_in(triage, edit, line);
        triage.card();
        triage.accept(true).unwrap();
    });
}

fn settle<const N: usize>(teams: [&Team; N]) -> String {
    teams.iter().chain(&teams).for_each(|team| _ = team.sync());
    for team in teams {
        assert_eq!(team.vault.files("knowledge"), teams[0].vault.files("knowledge"));
    }
    teams[0].served()
}

#[test]
fn two_who_accept_one_note_make_one_page_with_nothing_left_to_do_even_after_an_edit() {
    let (host, deputy, author) = one_note();
    host.chair.accept("chair", "Watering");
    deputy.accept("deputy", "Watering");
    let everyone = [&host.chair, &deputy, &author];
    assert_eq!(settle(everyone).matches("sunrise").count(), 1);
    assert_eq!(host.main_files().iter().filter(|it| it.ends_with(".json.sig")).count(), 2);
    for team in everyone {
        assert!(team.topics().is_empty() && team.waiting().is_empty(), "{:?}", team.topics());
    }

    edit(&deputy, "deputy", &deputy.page("Watering"), "Use the can.");
    assert!(settle(everyone).contains("Use the can."));
    for team in everyone {
        assert!(team.topics().is_empty() && team.vault.files("authorizations/waiting").is_empty());
    }
}

#[test]
fn two_different_edits_come_back_in_triage_and_either_answer_settles_them() {
    for takes_the_other in [true, false] {
        let (host, deputy, author) = one_note();
        host.chair.accept("chair", "Watering");
        let (everyone, page) = ([&host.chair, &deputy, &author], host.chair.page("Watering"));
        settle(everyone);
        edit(&host.chair, "chair", &page, "Use the can.");
        edit(&deputy, "deputy", &page, "Use the hose.");
        let served = settle(everyone);
        assert!(served.contains("can") && !served.contains("hose") && !served.contains("<<<"));
        assert!(host.chair.listed("waiting") == [page.clone()] && deputy.waiting() == ["Watering"]);

        host.chair.sign("chair", |triage| match takes_the_other {
            true => open(triage, "Watering").accept(true).unwrap(),
            false => _ = open(triage, "Watering").reject().unwrap(),
        });
        assert_eq!(settle(everyone).contains("hose"), takes_the_other);
        for team in everyone {
            assert!(team.topics().is_empty() && team.waiting().is_empty(), "{:?}", team.topics());
        }
        let survey = author.facade().survey().unwrap();
        assert_eq!(
            survey.snapshot.ledger().versions(&page.parse().unwrap(), author.facade().now()).len(),
            1
        );
    }
}

#[test]
fn a_note_that_one_accepts_and_one_rejects_is_served_and_comes_back_until_someone_decides() {
    for (keeps, rejects_first) in [(true, true), (true, false), (false, true)] {
        let (host, deputy, author) = one_note();
        let reject =
            || deputy.sign("deputy", |triage| _ = open(triage, "Watering").reject().unwrap());
        for team in [&host.chair, &deputy] {
            team.set_online(false);
        }
        rejects_first.then(reject);
        host.chair.accept("chair", "Watering");
        (!rejects_first).then(reject);
        for team in [&host.chair, &deputy] {
            team.set_online(true);
        }
        let everyone = [&deputy, &author, &host.chair];
        assert!(settle(everyone).contains("sunrise"));
        for team in [&host.chair, &deputy] {
            assert_eq!(team.listed("disputed"), [team.page("Watering")]);
        }

        host.chair.sign("chair", |triage| match keeps {
            true => open(triage, "Watering").accept(true).unwrap(),
            false => _ = open(triage, "Watering").reject().unwrap(),
        });
        assert_eq!(settle(everyone).contains("sunrise"), keeps);
        assert!(deputy.listed("disputed").is_empty() && deputy.waiting().is_empty());
        let status = author.ziggurat.json(&["notes"])["notes"][0]["status"].clone();
        assert_eq!(status, if keeps { "accepted" } else { "rejected" });
    }
}

#[test]
fn an_edit_that_has_not_seen_a_revocation_is_served_nowhere() {
    let (host, deputy, author) = one_note();
    host.chair.accept("chair", "Watering");
    let (everyone, page) = ([&host.chair, &deputy, &author], host.chair.page("Watering"));
    settle(everyone);
    host.chair.revoke("chair", &page);
    edit(&deputy, "deputy", &page, "Use the hose.");
    settle(everyone);
    for team in everyone {
        assert_eq!(team.served(), "");
    }
    // The deputy's text was signed, so it is not lost.
    let mut kept =
        deputy.vault.files("../state").into_values().chain(deputy.vault.files("").into_values());
    assert!(kept.any(|bytes| String::from_utf8_lossy(&bytes).contains("Use the hose.")));
}
