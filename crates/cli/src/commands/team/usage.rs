use serde_json::json;
use ziggurat::{
    recall::{Extent, GivenText, Why},
    sync::{Occasion, Period, Usage},
};

use super::sync_soon;
use crate::{
    context::Context,
    failure::{Outcome, Result},
    render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How far back to count, such as 7d; counts are kept for 90 days
    #[arg(long, default_value = "30d", value_name = "TIME")]
    since: Period,
    /// Show what the last conversation on this machine was given, and why
    #[arg(long, conflicts_with = "since")]
    last: bool,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    if args.last { last(context) } else { counts(context, args.since.min(Usage::LONGEST)) }
}

fn counts(Context { vault, terminal }: &Context, period: Period) -> Result {
    sync_soon(vault, Occasion::Start);
    let (usage, survey) = (vault.usage(period), vault.survey()?);
    let mut pages = Vec::from_iter(survey.gold.iter().map(|it| usage.of_page(it.page().path())));
    pages.sort_by_key(|page| std::cmp::Reverse(page.given));
    terminal.result(&json!({"pages": pages, "machines": usage.machines}), |out| {
        let (given, never) = pages.split_at(pages.partition_point(|page| page.given > 0));
        let whose = if usage.machines == 1 {
            "this machine".into()
        } else {
            render::count(usage.machines, "machine")
        };
        out.line(format_args!(
            "In the last {period}, agents on {whose} were given {} of {}.",
            given.len(),
            render::count(pages.len(), "page")
        ));
        if !given.is_empty() {
            let rows = given.iter().map(|it| {
                [
                    it.given.to_string(),
                    it.people.to_string(),
                    it.last_given.clone().unwrap_or_default(),
                    it.path.to_string(),
                ]
            });
            out.line("");
            render::table(out, ["given", "people", "last", "page"], rows);
        }
        if !never.is_empty() {
            render::heading(out, format_args!("Never given: {}", never.len()));
            never.iter().for_each(|page| out.line(format_args!("  {}", page.path)));
        }
    });
    Ok(Outcome::Success)
}

fn last(Context { vault, terminal }: &Context) -> Result {
    let given = vault.last_conversation();
    terminal.result(&given.clone().unwrap_or_default(), |out| {
        let Some(given) = &given else {
            return out.line("No hook has answered a conversation yet.");
        };
        let place = given.folder.as_ref().map(|it| format!(", in {it},")).unwrap_or_default();
        let (texts, titles) =
            (render::count(given.pages.len(), "text"), render::count(given.titles, "title"));
        out.line(format_args!("The last conversation{place} was given {texts} and {titles}."));
        for GivenText { path, given, why, at, .. } in &given.pages {
            let part = if *given == Extent::Passage { " (part)" } else { "" };
            let why = match why {
                Why::Always => "it is loaded at every start".into(),
                _ => format!("it matched a prompt {} ago", Period::since(*at, vault.now())),
            };
            out.line(format_args!("  {path}{part}: {why}"));
        }
    });
    Ok(Outcome::Success)
}
