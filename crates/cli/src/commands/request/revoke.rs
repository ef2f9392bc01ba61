use serde_json::json;
use ziggurat_gold::Trust;
use ziggurat_receipt::Ledger;
use ziggurat_request::{self as request, Revocation};

use super::{Args, signer::Signer};
use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    render,
    terminal::BAD,
};

/// Needs only the policy: no fault elsewhere in the vault may stand in the way of a revocation.
pub(super) fn run(context: &Context, args: &Args) -> Result {
    let (site, terminal) = (&context.site, &context.terminal);
    let policy = site.vault().policy(site.pins())?;
    let signer = Signer::choose(context, args, &policy, args.reviewer.as_deref())?;
    let trust = Trust::load(site)
        .inspect_err(|fault| terminal.warn(format_args!("earlier decisions are unknown: {fault}")));
    let no_decisions = Ledger::new(policy.clone());
    let ledger = trust.as_ref().map_or(&no_decisions, |trust| trust.ledger());

    let mut revocation = Revocation::new(
        site.vault(),
        args.named_pages(context)?,
        args.reason.clone().unwrap_or_default(),
    );
    if !args.source.is_empty() {
        let typed: Vec<String> = args.source.iter().map(|typed| context.in_vault(typed)).collect();
        let survey = context.survey().ok();
        revocation.add_sources(site, (trust.as_deref().ok(), survey.as_ref()), &typed)?;
    }
    let Revocation { falling, warnings, .. } = &revocation;

    revocation.pages.iter().for_each(|page| terminal.err.labelled(BAD, "revokes", page));
    revocation.sources.iter().for_each(|source| {
        terminal.err.labelled(BAD, "revokes for good", format_args!("the source {source}"))
    });
    falling.iter().for_each(|page| terminal.err.labelled(BAD, "falls with it", page));
    warnings.iter().for_each(|warning| terminal.warn(warning));
    if !args.yes && terminal.can_ask() && !terminal.confirm("Prepare this revocation?") {
        return Err(Failure::new(
            "request.nothing",
            "there is nothing to sign",
            "nothing was saved",
        ));
    }

    let receipt = request::revoking((site, ledger), signer.key, &revocation, crate::host::now())?;
    let (file, command) = signer.line(context, args, &receipt, Vec::new())?;
    if !terminal.json {
        render::heading(terminal.err, "To sign the revocation, run:");
    }
    terminal.result(
        &json!({"file": file, "command": command, "falling": falling, "warnings": warnings}),
        |out| out.line(&command),
    );
    Ok(Outcome::Success)
}
