use ziggurat_index::{Profile, Reader, Tier};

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
}

pub(crate) fn run(context: &Context, args: Args) -> Result {
    let (query, terminal) = (args.query.unwrap_or_else(|| args.words.join(" ")), &context.terminal);
    if query.is_empty() {
        return Err(Failure::usage("the query is empty"));
    }
    let answer = Reader::new(context.site.clone(), args.profile).search(
        &query,
        args.limit.into(),
        context.now,
    )?;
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
    }
    for path in &answer.withheld {
        terminal.warn(format_args!(
            "{path} matches, and is withheld: it no longer verifies as it was built"
        ));
    }
    if !answer.withheld.is_empty() {
        terminal.next(context.command("status"));
    }
    answer.notice.iter().for_each(|notice| terminal.warn(notice));
    Ok(Outcome::Success)
}
