use camino::Utf8Path;
use serde_json::json;
use ziggurat::{Finding, files};

use crate::{
    context::Context,
    failure::{Outcome, Result},
    render,
};

#[derive(clap::Args)]
pub(crate) struct CheckArgs {
    /// `github` prints annotations, which appear on the lines of a pull request
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Github,
}

pub(crate) fn check(context: &Context, args: &CheckArgs) -> Result {
    let findings = context.vault.check();
    // GitHub wants paths from the top of the repository, where the vault may be a folder.
    let workspace = std::env::var("GITHUB_WORKSPACE").ok().filter(|path| !path.is_empty());
    let checkout = files::resolve(workspace.unwrap_or(".".into()))?;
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
                    Format::Github => out.line(annotation(folder, finding)),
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

/// A workflow command, escaped so that no file name can end it or start another.
fn annotation(folder: &Utf8Path, Finding { path, code, line, detail, .. }: &Finding) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = folder.iter().chain([path.as_str()]).collect::<Vec<_>>().join("/");
    let file = data(&file).replace(':', "%3A").replace(',', "%2C");
    format!("::error file={file},line={},title={code}::{}", line.unwrap_or(1), data(detail))
}
