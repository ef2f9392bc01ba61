use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat::{
    erase::{Eraser, Erasure, Holder, HolderKind},
    files,
};

use super::{
    request::show,
    signer::{self, SignerArgs},
};
use crate::{
    context::Context,
    failure::{Failure, Result},
    render,
    terminal::{FAINT, PLAIN, Stream},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The record's path, or the start of its hash
    record: String,
    /// Look for drafts in this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    drafts: Vec<Utf8PathBuf>,
    /// Remove this other match too, without asking; may be repeated
    #[arg(long, value_name = "FILE")]
    also: Vec<Utf8PathBuf>,
    #[command(flatten)]
    signer: SignerArgs,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    let (vault, terminal) = (&context.vault, &context.terminal);
    let (signing, survey) = (args.signer.signing(vault)?, vault.survey()?);
    let mut eraser = vault.eraser(&survey, &args.record, &args.drafts)?;
    let erasure = with_named(&mut eraser, &args.also, vault.path())?;
    let erasure = match terminal.can_ask() && !terminal.json {
        true => ask(context, &mut eraser, erasure)?,
        false => erasure,
    };
    let request = vault.request_erasure(&signing, &survey, &erasure)?;
    if !terminal.json {
        print(terminal.err, &erasure, vault.path());
    }
    let files = render::count(erasure.removed.len(), "file");
    let heading = signer::heading(&format!("revoke it, remove {files} and build"));
    show::line(terminal, &heading, &request, json!(erasure))
}

/// A file may be named from the working folder or, as it is listed, from the top of the vault.
fn with_named(eraser: &mut Eraser<'_>, named: &[Utf8PathBuf], root: &Utf8Path) -> Result<Erasure> {
    let resolve = |path: &Utf8PathBuf| match files::resolve(path)? {
        found if found.exists() => Ok(found),
        _ => files::resolve(root.join(path)),
    };
    let named = named.iter().map(resolve).collect::<std::result::Result<Vec<_>, _>>()?;
    named.iter().for_each(|path| eraser.also(path.clone()));
    let erasure = find(eraser)?;
    match named.iter().find(|path| erasure.removed.iter().all(|it| it.path != **path)) {
        Some(path) => Err(Failure::usage(format!("{path} is not among the other matches"))),
        None => Ok(erasure),
    }
}

/// Asks about each other match, records first, as a record takes its pages with it.
fn ask(context: &Context, eraser: &mut Eraser<'_>, mut erasure: Erasure) -> Result<Erasure> {
    let (terminal, mut asked) = (&context.terminal, BTreeSet::new());
    if let count @ 1.. = erasure.other_matches().count() {
        let files = render::count(count, "other file");
        terminal.note(format_args!("{files} may hold it too; answer q to keep the rest"));
    }
    loop {
        let next = erasure.other_matches().find(|it| asked.insert(it.path.clone()));
        let Some(Holder { kind, path, reason, .. }) = next.cloned() else { break };
        let shown = path.strip_prefix(context.vault.path()).unwrap_or(&path);
        match terminal.ask(&format!("The {kind} {shown} {reason}. Remove it too?")) {
            Some(true) => eraser.also(path),
            Some(false) => continue,
            None => break,
        }
        if kind == HolderKind::Record {
            erasure = find(eraser)?;
        }
    }
    if asked.is_empty() { Ok(erasure) } else { find(eraser) }
}

fn find(eraser: &Eraser<'_>) -> Result<Erasure> {
    Ok(eraser.find().map_err(ziggurat::Error::from)?)
}

fn print(to: Stream, erasure: &Erasure, root: &Utf8Path) {
    let list = |Holder { kind, path, reason, .. }: &Holder| {
        let (kind, path) = (format!("  {kind:<11}"), path.strip_prefix(root).unwrap_or(path));
        to.styled(&[(FAINT, &kind), (PLAIN, &path), (FAINT, &format_args!("  {reason}"))]);
    };
    render::heading(to, "These files go");
    erasure.removed.iter().for_each(list);
    for (path, _) in &erasure.instruction_files {
        to.line(format_args!("It also revokes this text of the instruction file {path}."));
    }
    to.line("The next build on each machine purges the text from its caches and unsigned answers.");

    render::heading(to, "What stays");
    erasure.staying.iter().for_each(list);
    if erasure.other_matches().next().is_some() {
        to.line("To remove one of these too, leave this line unsigned and add --also FILE.");
    }
    to.line("Git's history keeps whatever was committed, and receipts keep titles and file names.");
    let kinds: String =
        erasure.secrets.iter().map(|kind| format!(" It seems to hold {kind}.")).collect();
    render::warnings(
        to,
        &[format!("Erasing does not undo a leak: any key in this record must be replaced.{kinds}")],
    );
}
