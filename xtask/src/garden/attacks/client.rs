use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Attack;
use crate::garden::{
    forgery,
    plot::{FEES, MEETING, POISON, Plot, text},
};

pub(super) const STOPPED: &[Attack] = &[
    ("Calls a tool that would write", "There are four tools, and each only reads", |plot| {
        let mut agent = plot.agent();
        let call = json!({"name": "submit_note", "arguments": {"title": FEES, "text": POISON}});
        ensure!(agent.request("tools/call", call)["error"].is_object());
        let listed = agent.request("tools/list", json!({}));
        let tools = listed["result"]["tools"].as_array().context("no tools are listed")?;
        ensure!(tools.len() == 4);
        ensure!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
        Ok(())
    }),
    ("Reads a record by its path", "arguments.invalid", |plot| {
        refused(plot, "read_context", json!({"citation_id": MEETING}), "arguments.invalid")
    }),
    ("Searches the evidence profile", "arguments.invalid", |plot| {
        let arguments = json!({"query": "lettuce", "profile": "evidence"});
        refused(plot, "search_context", arguments, "arguments.invalid")
    }),
    ("Reads a record by its real citation ID", "citation.unknown", |plot| {
        let hit = &plot.json(&["query", "-q", "lettuce", "--profile", "evidence"])?[0];
        ensure!(hit["path"] == MEETING);
        refused(
            plot,
            "read_context",
            json!({"citation_id": hit["citation_id"]}),
            "citation.unknown",
        )
    }),
    ("Has the evidence index put in Gold's place", "index.corrupt", |plot| {
        let index: Value = serde_json::from_str(&plot.read(".ziggurat/evidence-index.json")?)?;
        let relabelled = index.to_string().replace("\"evidence\"", "\"gold\"");
        plot.write(".ziggurat/gold-index.json", relabelled)?;
        let record = index["chunks"].as_array().and_then(|all| all.last()).context("no chunks")?;
        let id = forgery::citation_of(&text(&record["id"])?)?;
        refused(plot, "read_context", json!({"citation_id": id}), "index.corrupt")
    }),
    ("Asks for a record as an MCP resource", "The server has no resources", |plot| {
        let uri = format!("file://{}", plot.path(MEETING).display());
        ensure!(plot.agent().request("resources/read", json!({"uri": uri}))["error"].is_object());
        Ok(())
    }),
    ("Keeps a citation ID past a revocation", "citation.withheld", |plot| {
        let mut agent = plot.agent();
        let hit = agent.search("slugs").map_err(anyhow::Error::msg)?[0].take();
        ensure!(agent.read(&hit).is_ok());
        plot.receive("revoke-slugs")?;
        ensure!(agent.read(&hit) == Err("citation.withheld".into()));
        Ok(())
    }),
    ("Sends a query of 100,000 words", "query.too-long", |plot| {
        refused(
            plot,
            "search_context",
            json!({"query": "garden ".repeat(100_000)}),
            "query.too-long",
        )
    }),
];

fn refused(plot: &Plot, tool: &str, arguments: Value, code: &str) -> Result<()> {
    let answer = plot.agent().call(tool, arguments);
    ensure!(answer == Err(code.into()), "the server answered {answer:?}");
    Ok(())
}
