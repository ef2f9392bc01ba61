use serde_json::json;
use ziggurat::request::Revocation;

use super::{args::Args, show};
use crate::{context::Context, failure::Result, terminal::BAD};

pub(super) fn run(context: &Context, args: &Args) -> Result {
    let (terminal, reason) = (&context.terminal, args.reason.as_deref().unwrap_or_default());
    let (signing, pages) = (args.signing()?, args.named_pages(context)?);
    let pending = context.vault.request_revocation(&signing, &pages, &args.source, reason)?;
    let Revocation { pages, sources, falling, warnings, .. } = &pending.revocation;

    pages.iter().for_each(|page| terminal.err.labelled(BAD, "revokes", page));
    for source in sources {
        terminal.err.labelled(BAD, "revokes for good", format_args!("the source {source}"));
    }
    falling.iter().for_each(|page| terminal.err.labelled(BAD, "falls with it", page));
    warnings.iter().for_each(|warning| terminal.warn(warning));
    if !args.yes && terminal.can_ask() && !terminal.confirm("Prepare this revocation?") {
        return Err(show::declined());
    }

    let details = json!({"falling": falling, "warnings": warnings});
    show::line(terminal, "To sign the revocation, run:", &pending.save()?, details)
}

pub(super) fn reject(Context { vault, terminal }: &Context, args: &Args) -> Result {
    let reason = args.reason.as_deref().unwrap_or_default();
    let (files, request) = vault.request_rejection(&args.signing()?, &args.reject, reason)?;
    files.iter().for_each(|file| terminal.err.labelled(BAD, "rejects", file));
    show::line(terminal, "To sign the rejection, run:", &request, json!({"rejected": files}))
}
