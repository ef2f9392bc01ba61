use camino::Utf8Path;
use serde_json::json;

use crate::{
    context::Context,
    failure::{Outcome, Result},
    github::{self, Format},
    render,
};

#[derive(clap::Args)]
pub(crate) struct CheckArgs {
    /// `github` prints annotations, which appear on the lines of a pull request
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
}

pub(crate) fn check(context: &Context, args: &CheckArgs) -> Result {
    let findings = context.vault.check();
    // GitHub wants paths from the top of the repository, where the vault may be a folder.
    let checkout = github::checkout()?;
    let folder = context.vault.path().strip_prefix(checkout).unwrap_or(Utf8Path::new(""));

    let listed = findings.iter().map(
        |it| json!({"path": it.path, "category": it.code, "line": it.line, "detail": it.detail}),
    );
    context.terminal.result(
        &json!({"pass": findings.is_empty(), "findings": listed.collect::<Vec<_>>()}),
        |out| {
            for finding in &findings {
                match args.format {
                    Format::Text => render::finding(out, finding),
                    Format::Github => out.line(github::annotation(folder, finding)),
                }
            }
            out.line(format_args!(
                "Checked everything from scratch: {}.",
                render::count(findings.len(), "finding")
            ));
        },
    );
    Ok(Outcome::of(findings.is_empty()))
}
