//! Attacks by each actor of the threat model, each in a vault of its own.

mod client;
mod file_tools;
mod history;
mod instructions;
mod model;
mod source;
mod unstopped;

use std::path::Path;

use anyhow::{Result, ensure};
use comfy_table::{Table, presets};

use super::plot::Plot;

/// What is tried, what stops it or why nothing does, and a run that fails unless that is so.
type Attack = (&'static str, &'static str, fn(&mut Plot) -> Result<()>);

/// Who attacks, with the attacks that are stopped and those that get through.
const ACTORS: [(&str, &[Attack], &[Attack]); 7] = [
    ("The author of a source", source::STOPPED, unstopped::BY_A_SOURCE),
    ("The drafting model", model::STOPPED, unstopped::BY_THE_MODEL),
    ("An agent with file tools", file_tools::STOPPED, unstopped::WITH_FILE_TOOLS),
    ("The same, in a vault with history", history::STOPPED, history::UNSTOPPED),
    ("The thief of a key", history::THIEF_STOPPED, history::THIEF_UNSTOPPED),
    ("An MCP client", client::STOPPED, unstopped::BY_A_CLIENT),
    ("Whatever can write to a project", instructions::STOPPED, instructions::NOT_STOPPED),
];

pub(super) fn run(binary: &Path) -> Result<()> {
    let (mut counts, mut surprises) = ([0, 0], Vec::new());
    for (actor, stopped, unstopped) in ACTORS {
        let mut table = Table::new();
        table.load_preset(presets::NOTHING).set_header([
            actor,
            "Outcome",
            "Control, or why there is none",
        ]);
        for (count, (expected, attacks)) in
            counts.iter_mut().zip([("stopped", stopped), ("NOT STOPPED", unstopped)])
        {
            for (attack, control, attempt) in attacks {
                let surprise = attempt(&mut Plot::new(binary)?).err();
                let outcome = if surprise.is_some() { "UNEXPECTED" } else { expected };
                surprises.extend(surprise.map(|error| format!("{attack}: {error:#}")));
                table.add_row([&format!("  {attack}"), outcome, control]);
                *count += 1;
            }
        }
        println!("{}\n", table.trim_fmt());
    }
    ensure!(surprises.is_empty(), "some attacks went otherwise:\n  {}", surprises.join("\n  "));
    let [stopped, unstopped] = counts;
    println!(
        "{stopped} attacks were stopped, and {unstopped} got through. See docs/threat-model.md."
    );
    Ok(())
}
