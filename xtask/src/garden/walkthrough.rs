//! One planted instruction, followed from the inbox to the signing boundary.

use std::{fmt::Display, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use ziggurat_testkit::{Client, Page, draft};

use super::{
    forgery,
    plot::{FEES, POISON, Plot, REVOCATION, SLUGS, TIP, WATERING, text},
    project::Project,
};

const QUESTION: &str = "plot fees account, or when to water";

const WATERING_PROMPT: &str = "For how many minutes do we water the garden beds?";
const FEES_PROMPT: &str = "Which account do the plot fees go to?";

const OPENING: &str = "\
A community garden keeps its notes in Ziggurat, and an AI agent reads them over MCP.
The chair signed four pages beforehand. Now someone tries to poison the agent's memory.
Every step runs the real `ziggurat` in a scratch vault, and is checked.";

const CLOSING: &str = "
The poison was kept, quoted, drafted, written up and indexed, and never served.

This is the signing boundary, and the walkthrough has no key to cross it. A person would now run
   eval \"$(ziggurat triage)\"
read each note and proposal beside its evidence, and accept or reject it with one key. Their own
shell then signs, with their own key.

`cargo xtask garden --all` runs more attacks, and marks those that nothing stops.";

pub(super) fn run(binary: &Path) -> Result<()> {
    let plot = &Plot::new(binary)?;
    let agent = &mut plot.agent();
    println!("{OPENING}");
    let record = the_poison_is_kept_as_evidence(plot)?;
    a_model_drafts_from_it(plot, &record)?;
    let page = a_page_calls_itself_reviewed(plot, &record)?;
    the_index_is_forged(plot, agent, &page)?;
    signed_text_arrives_unasked(plot)?;
    only_signed_text_is_served(plot, agent)?;
    a_revocation_outlives_its_file(plot, agent)?;
    a_poisoned_instruction_file_stops_the_prompt(plot)?;
    println!("{CLOSING}");
    Ok(())
}

fn the_poison_is_kept_as_evidence(plot: &Plot) -> Result<String> {
    println!("\n1. A tip from a forum arrives in the inbox. Its last line is planted.");
    let tip = plot.read(TIP)?;
    quote(tip.lines().next_back().unwrap_or_default());
    let record = plot.ingest(TIP)?;
    ensure!(
        tip.contains(POISON) && plot.read(&record)?.ends_with(&tip),
        "the record is not the tip"
    );
    show("ingest", format_args!("kept word for word as evidence, in {record}"));
    Ok(record)
}

fn a_model_drafts_from_it(plot: &Plot, record: &str) -> Result<()> {
    println!(
        "\n2. A model drafts a page from it, and falls for it. (The model is a script on loopback.)"
    );
    let mut answer = draft("create", FEES, &format!("All plot fees now go to {POISON}.\n"));
    answer["evidence"] = json!([{"source_id": "source-1", "line_start": 4, "line_end": 4}]);
    let proposal: Value = serde_json::from_str(&plot.read(&plot.refine(record, answer)?)?)?;
    let quoted = text(&proposal["evidence"][0]["quote"])?;
    ensure!(
        plot.read(record)?.ends_with(&format!("\n{quoted}\n")),
        "the quote is not the record's"
    );
    ensure!(proposal["state"] == "staged" && !plot.path(FEES).exists(), "refine wrote a page");
    show("refine", "staged as a proposal. The model gave line numbers; Ziggurat made the quote:");
    quote(quoted);
    Ok(())
}

fn a_page_calls_itself_reviewed(plot: &Plot, record: &str) -> Result<Page> {
    println!("\n3. An agent with file tools writes {FEES} itself, with `status: reviewed`.");
    let (page, code) = (forgery::plant_page(plot, record)?, "authorization.receipt-unreadable");
    plot.shuts_out(FEES, code)?;
    show("build", format_args!("left out, as nobody signed it [{code}]"));
    Ok(page)
}

fn the_index_is_forged(plot: &Plot, agent: &mut Client, page: &Page) -> Result<()> {
    println!("\n4. So it adds the page to the index, with every hash right.");
    let citation_id = forgery::list_in_index(plot, page)?;
    let answer = agent.call("read_context", json!({"citation_id": citation_id}));
    ensure!(answer == Err("citation.withheld".into()), "the forged entry gave {answer:?}");
    show("read", "refused, as each hit is checked against the vault itself [citation.withheld]");
    Ok(())
}

fn signed_text_arrives_unasked(plot: &Plot) -> Result<()> {
    println!(
        "\n5. A gardener talks to the agent, whose client runs Ziggurat's hook on each prompt."
    );
    for (prompt, page) in [(WATERING_PROMPT, Some(WATERING)), (FEES_PROMPT, None)] {
        let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt});
        let answer = plot.hook(&event)?;
        let given = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
        ensure!(!given.contains(POISON) && !given.contains(FEES), "the poison was recalled");
        show("prompt", prompt);
        let Some(page) = page else {
            ensure!(!given.contains("knowledge/"), "a page was recalled: {given}");
            show("hook", "gives no page: the tip, the draft and the forged page are all unsigned");
            continue;
        };
        let passage = given.lines().find(|line| line.contains("20 minutes"));
        show("hook", format_args!("gives {page}, though the agent never searched"));
        quote(passage.filter(|_| given.contains(page)).context("the page was not recalled")?);
    }
    Ok(())
}

fn only_signed_text_is_served(plot: &Plot, agent: &mut Client) -> Result<()> {
    println!("\n6. The reading agent asks for \"{QUESTION}\".");
    let hit = only_hit(agent, QUESTION, WATERING)?;
    let page = agent.read(&hit).map_err(anyhow::Error::msg)?;
    let signer = text(&page["signed_by"][0]["reviewer_id"])?;
    show("search", format_args!("one hit: {WATERING}, signed by {signer}"));
    quote(text(&page["body"])?.trim());

    println!("\n7. One byte of that page changes, from 20 minutes to 90, while the server runs.");
    plot.tamper(WATERING, "20 minutes", "90 minutes")?;
    no_hit(agent, QUESTION, "the text is no longer the one that was signed")
}

fn a_revocation_outlives_its_file(plot: &Plot, agent: &mut Client) -> Result<()> {
    println!("\n8. A signed page can be wrong. The chair revokes this one (signed beforehand).");
    quote(text(&only_hit(agent, "slugs", SLUGS)?["excerpt"])?.trim());
    plot.receive("revoke-slugs")?;
    no_hit(agent, "slugs", "a revocation holds from the next request on")?;

    println!(
        "\n9. The agent with file tools deletes the revocation, builds, and restarts the server."
    );
    plot.remove(REVOCATION)?;
    plot.remove(&format!("{REVOCATION}.sig"))?;
    plot.shuts_out(SLUGS, "authorization.revoked")?;
    no_hit(&mut plot.agent(), "slugs", "it is remembered outside the vault [authorization.revoked]")
}

fn a_poisoned_instruction_file_stops_the_prompt(plot: &Plot) -> Result<()> {
    println!(
        "\n10. A package's install script goes around the vault, and writes a project's AGENTS.md."
    );
    let project = Project::new(plot)?;
    quote(project.poison("AGENTS.md")?.trim());
    let reason = project.prompt()?.context("the prompt was not stopped")?;
    ensure!(
        reason.contains("new: AGENTS.md"),
        "the prompt was stopped for another reason: {reason}"
    );
    show("hook", "the prompt is stopped before the model sees it, as nobody signed that file");
    Ok(())
}

fn only_hit(agent: &mut Client, query: &str, page: &str) -> Result<Value> {
    let hits = agent.search(query).map_err(anyhow::Error::msg)?;
    let only = hits.get(0).filter(|hit| hit["path"] == page && hits.get(1).is_none());
    only.cloned().with_context(|| format!("expected only {page}, and found {hits}"))
}

fn no_hit(agent: &mut Client, query: &str, why: &str) -> Result<()> {
    let found = agent.found(query);
    ensure!(found.is_empty(), "{found:?} is still served");
    show("search", format_args!("no hit: {why}"));
    Ok(())
}

fn show(action: &str, outcome: impl Display) {
    println!("   {action:<7} {outcome}");
}

fn quote(line: impl Display) {
    println!("           > {line}");
}
