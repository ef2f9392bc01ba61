use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat::{
    Finding, Step, files,
    guard::{FileStanding, FileVerdict, FileView, Guarded},
    sync::Occasion,
};

use super::team::sync_soon;
use crate::{
    context::Context,
    failure::{Outcome, Result},
    github::{self, Format},
    render, steps,
    terminal::{BAD, FAINT, GOOD, STRONG, Stream, WARN},
};

/// With more signed files than this, only their number is printed.
const MOST_SIGNED: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder in which the client starts
    #[arg(default_value = ".", value_name = "DIR")]
    pub(crate) folder: Utf8PathBuf,
    /// Show each unsigned file, or what changed since it was signed
    #[arg(long, conflicts_with_all = ["json", "format", "submit"])]
    diff: bool,
    /// Send the project's unsigned files to the vault's inbox, for a reviewer to sign in triage
    #[arg(long, conflicts_with = "format")]
    submit: bool,
    /// `github` prints annotations, which appear on the files of a pull request
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    let (guarded, terminal) = (context.vault.guard(&args.folder)?, &context.terminal);
    if args.submit {
        return submit(context, &guarded);
    }
    let (report, checkout) = (&guarded.report, github::checkout()?);
    let unsigned = report.unsigned().count();
    let lists_signed = !args.diff && report.files.len() - unsigned <= MOST_SIGNED;
    terminal.result(report, |out| {
        for verdict in
            report.files.iter().filter(|it| it.status != FileStanding::Signed || lists_signed)
        {
            match args.format {
                Format::Text => print(out, verdict),
                Format::Github if verdict.status == FileStanding::Signed => {}
                Format::Github => out.line(annotation(&checkout, verdict)),
            }
            if let Some(file) = verdict.file.as_ref().filter(|it| args.diff && it.bytes().is_ok()) {
                show_changes(out, &guarded.view(file));
            }
        }
        let files = render::count(report.files.len(), "file");
        match unsigned {
            0 => out.line(format_args!("A client would load {files} here. None is unsigned.")),
            _ => out.line(format_args!("A client would load {files} here, {unsigned} unsigned.")),
        }
    });
    if !report.pass && !terminal.json {
        advise(terminal.err, &guarded, args);
    }
    Ok(Outcome::of(report.pass))
}

fn print(out: Stream, FileVerdict { path, status, detail, .. }: &FileVerdict) {
    let style = match status {
        FileStanding::Signed => GOOD,
        FileStanding::New | FileStanding::Changed => WARN,
        _ => BAD,
    };
    let detail = detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    out.labelled(style, &format!("{:<10}", status.as_str()), format_args!("{path}{detail}"));
}

fn show_changes(out: Stream, view: &FileView) {
    match (&view.diff, &view.text) {
        (Some(diff), _) => render::diff(out, diff),
        (None, Some(text)) => {
            out.styled(&[(FAINT, &"This machine has seen no signed version. The whole file:")]);
            render::listing(out, text, &view.concealed);
        }
        (None, None) => {}
    }
    render::warnings(out, &view.warnings);
    out.line("");
}

fn annotation(
    checkout: &Utf8Path,
    FileVerdict { path, status, detail, file, .. }: &FileVerdict,
) -> String {
    let inside = file.as_ref().and_then(|file| file.location().strip_prefix(checkout).ok());
    let file = inside.unwrap_or(Path::new(path)).iter().map(|part| part.to_string_lossy());
    let unsigned =
        format!("Agents obey this file, and no signature holds for this text ({status}).");
    let finding = Finding::new(
        file.collect::<Vec<_>>().join("/"),
        "guard.unsigned",
        detail.clone().unwrap_or(unsigned),
    );
    github::annotation(Utf8Path::new(""), &finding)
}

fn advise(err: Stream, guarded: &Guarded, args: &Args) {
    let folder = || files::resolve(&args.folder).unwrap_or(args.folder.clone()).into_string();
    let can_be_signed =
        |it: &FileVerdict| matches!(it.status, FileStanding::New | FileStanding::Changed);
    if !guarded.report.files.iter().any(can_be_signed) {
        return;
    }
    let advice = [
        ("see what changed:", (!args.diff).then(|| Step::CompareFiles { folder: folder() })),
        ("a reviewer must first run:", guarded.first_step()),
        ("ask a reviewer to sign:", Some(Step::SubmitFiles { folder: folder() })),
        ("sign, if you are one:", Some(Step::SignFiles { folder: folder() })),
    ];
    for (purpose, step) in advice.into_iter().filter_map(|(purpose, it)| Some((purpose, it?))) {
        err.labelled(STRONG, purpose, steps::render(&step));
    }
}

fn submit(Context { vault, terminal }: &Context, guarded: &Guarded) -> Result {
    let result = guarded.submit()?;
    (!result.submitted.is_empty()).then(|| sync_soon(vault, Occasion::Note));
    terminal.result(&result, |out| {
        result.submitted.iter().for_each(|path| out.labelled(GOOD, "submitted", path));
        result.withheld.iter().for_each(|finding| render::finding(out, finding));
        if guarded.report.pass {
            out.line("Every file is signed, so there is nothing to submit.");
        } else if !result.submitted.is_empty() {
            out.line(match vault.link() {
                Some(link) if link.in_background => {
                    "They are on their way. A reviewer signs these in triage."
                }
                Some(_) => "Your next sync sends them. A reviewer signs these in triage.",
                None => "Commit and push the vault's inbox. A reviewer signs these in triage.",
            });
        }
    });
    if let Some(step) = guarded.first_step().filter(|_| !result.submitted.is_empty()) {
        terminal.note(format_args!("a reviewer must first run: {}", steps::render(&step)));
    }
    Ok(Outcome::of(result.withheld.is_empty()))
}
