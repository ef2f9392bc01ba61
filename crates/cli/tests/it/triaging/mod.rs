//! Triage together with the other commands. The screen itself is checked in a real terminal by e2e.

mod answers;
mod corrections;
mod deleted;
mod erasing;
mod modes;
mod projects;
#[path = "../../../../triage/tests/it/team.rs"]
pub(crate) mod team;
mod two_clones;

use team::{Team, open, type_in};

#[test]
fn without_a_terminal_triage_prints_false_captures_nothing_and_names_the_commands_for_scripts() {
    let team = Team::new();
    team.vault.write("inbox/note.md", "A note.\n");
    let output = team.ziggurat.run(&["triage"]);
    assert_eq!((output.code, &*output.stdout), (Some(2), "false\n"));
    assert!(
        output.stderr.contains("ziggurat ingest --all")
            && output.stderr.contains("ziggurat request")
    );
    assert!(team.vault.exists("inbox/note.md"));
    for mistake in [["triage", "--root", "/nowhere"], ["triage", "--share", "widely"]] {
        assert_eq!(team.ziggurat.run(&mistake).stdout, "false\n");
    }
}
