use ziggurat::{
    Hit, Step,
    search::{Profile, Search, Tier},
    sync::Occasion,
};

use super::team::sync_soon;
use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    options::one_of,
    terminal::{FAINT, PLAIN, STRONG, WARN},
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("question").required(true))]
pub(crate) struct Args {
    /// What to look for
    #[arg(group = "question")]
    words: Vec<String>,
    /// The same, as one argument
    #[arg(short, long, group = "question", allow_hyphen_values = true)]
    query: Option<String>,
    /// The most hits to give
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: u16,
    /// Signed pages alone; or with proposals; or with policy-safe evidence
    #[arg(long, default_value = "gold", value_parser = one_of!(Profile))]
    profile: Profile,
    /// Leave out the pages that are only for other projects
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Leave out weak matches, which only share a word or two with the query
    #[arg(long)]
    relevant: bool,
}

pub(crate) fn run(context: &Context, args: Args) -> Result {
    let (query, terminal) = (args.query.unwrap_or_else(|| args.words.join(" ")), &context.terminal);
    if query.is_empty() {
        return Err(Failure::usage("the query is empty"));
    }
    sync_soon(&context.vault, Occasion::Start);
    let search = Search::new(&query).limit(args.limit.into()).project(args.project.as_deref());
    let search = if args.relevant { search.relevant_only() } else { search };
    let answer = context.vault.find_including_unsigned(args.profile, &search)?;
    terminal.result(&answer.hits, |out| {
        for hit in &answer.hits {
            let (style, unsigned) =
                if hit.tier == Tier::Gold { (FAINT, "") } else { (WARN, ", unsigned") };
            out.styled(&[
                (STRONG, &hit.path),
                (style, &format_args!(" ({}{unsigned}) ", hit.tier)),
                (PLAIN, &hit.heading),
            ]);
            let lines = hit.excerpt.lines().filter(|line| !line.trim().is_empty());
            lines.for_each(|line| out.styled(&[(FAINT, &"  │ "), (PLAIN, &line)]));
        }
    });
    if answer.hits.is_empty() {
        terminal.note("nothing matches");
    } else if !terminal.json && !answer.hits.iter().any(Hit::is_relevant) {
        terminal.note("these are weak matches, so an agent would not be given them unasked");
    }
    for path in &answer.withheld {
        terminal.warn(format_args!(
            "{path} matches, and is withheld: it no longer verifies as it was built"
        ));
    }
    if !answer.withheld.is_empty() {
        terminal.suggest(&Step::Status);
    }
    answer.notice.iter().for_each(|notice| terminal.warn(notice));
    context.vault.let_model_load(&|| {
        terminal.note("waiting for the model server to load its model, for the next search");
    });
    Ok(Outcome::Success)
}
