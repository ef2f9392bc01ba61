use std::collections::{HashMap, HashSet};

use camino::Utf8PathBuf;
use serde_json::json;
use ziggurat_canon::PagePath;
use ziggurat_gold::Survey;
use ziggurat_receipt::{TrustedKey, v1::Payload};
use ziggurat_request::{self as request, Candidate, Examiner, RequestError, Standing};

use super::{Args, Draft, show, signer::Signer};
use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    render,
};

/// How many refusals one error spells out.
const MAX_LISTED: usize = 10;

pub(super) fn run(context: &Context, args: &Args) -> Result {
    let (evidence, terminal) = (context.evidence()?, &context.terminal);
    evidence.ledger().policy().vault_id().ok_or(RequestError::NoVaultId)?;
    let signer =
        Signer::choose(context, args, evidence.ledger().policy(), args.reviewer.as_deref())?;
    let mut examiner = Examiner::new(&evidence, Some(signer.key), context.now);

    let (named, drafts) = (args.named_pages(context)?, args.drafts()?);
    let mut files: HashMap<PagePath, Utf8PathBuf> = HashMap::new();
    let mut texts: Vec<_> = named.iter().map(|path| examiner.read(path)).collect();
    let mut in_folders = HashSet::new();
    for Draft { file, text, is_named } in drafts {
        in_folders.extend((!is_named).then(|| text.page().path().clone()));
        files.insert(text.page().path().clone(), file);
        texts.push(Ok(text));
    }
    let mut candidates =
        all_or_refusal(texts.into_iter().map(|text| examiner.examine(text?, args.allow_hidden)))?;
    let is_barred =
        |it: &mut Candidate| it.standing == Standing::Revoked && in_folders.contains(it.path());
    let barred = candidates.extract_if(.., is_barred);
    let mut passed_over: Vec<Failure> =
        barred.map(|it| RequestError::Unnamed(it.path().clone()).into()).collect();
    if args.pending || args.expiring.is_some() {
        let survey = Survey::take(evidence.clone(), context.now);
        passed_over.extend(add_unnamed(
            context,
            args,
            (&survey, signer.key),
            &mut examiner,
            &mut candidates,
        ));
    }
    for Failure { message, code, hint } in &passed_over {
        terminal.warn(format_args!("passed over: {message} [{code}]; {hint}"));
    }
    // Whatever would refuse the receipt is said before anyone reads a page for it.
    request::admitting(evidence.ledger(), signer.key, &candidates, context.now)?;

    let asks = !args.yes && terminal.can_ask();
    candidates.retain(|candidate| {
        show(terminal.err, candidate);
        !asks || terminal.confirm(&format!("Admit {}?", candidate.path()))
    });
    if candidates.is_empty() {
        return Err(Failure::new(
            "request.nothing",
            "there is no page to sign",
            "`ziggurat status` says what waits",
        ));
    }

    let receipt =
        request::admitting(evidence.ledger(), signer.key, &candidates, crate::host::now())?;
    let in_place = |path: &PagePath| context.root.path().join(path.as_str());
    let moves = candidates
        .iter()
        .filter_map(|it| files.remove(it.path()).filter(|file| *file != in_place(it.path())));
    let (file, command) = signer.line(context, args, &receipt, moves.collect())?;
    let pages: Vec<_> = candidates
        .iter()
        .map(|it| json!({"path": it.path(), "standing": it.standing, "warnings": it.warnings}))
        .collect();
    if !terminal.json {
        render::heading(
            terminal.err,
            format_args!("To sign {} and build, run:", render::count(pages.len(), "page")),
        );
    }
    terminal.result(
        &json!({"file": file, "command": command, "pages": pages, "passed_over": passed_over}),
        |out| out.line(&command),
    );
    Ok(Outcome::Success)
}

/// Pages that nobody named are passed over, where named ones would be refused.
fn add_unnamed(
    context: &Context,
    args: &Args,
    (survey, key): (&Survey, &TrustedKey),
    examiner: &mut Examiner<'_>,
    candidates: &mut Vec<Candidate>,
) -> Vec<Failure> {
    let pending =
        if args.pending { request::pending(survey, key, context.now) } else { Vec::new() };
    let expiring =
        args.expiring.map(|days| request::expiring(survey, days, context.now)).unwrap_or_default();
    let mut taken: HashSet<PagePath> = candidates.iter().map(|it| it.path().clone()).collect();
    let mut passed_over = Vec::<Failure>::new();
    for path in pending.iter().chain(&expiring).filter(|path| taken.insert((*path).clone())) {
        match examiner
            .read_as_surveyed(survey, path)
            .and_then(|text| examiner.examine(text, args.allow_hidden))
        {
            Ok(candidate) => candidates.push(candidate),
            Err(error) => passed_over.push(error.into()),
        }
    }
    let unnamed = survey
        .rejected
        .iter()
        .filter(|it| it.authorization.is_none() && !taken.contains(it.page.path()));
    for rejection in unnamed.filter(|_| args.pending) {
        context.terminal.note(format_args!("not pending, so name it to sign it: {rejection}"));
    }
    passed_over
}

fn all_or_refusal(
    examined: impl Iterator<Item = std::result::Result<Candidate, RequestError>>,
) -> Result<Vec<Candidate>> {
    let (mut candidates, mut refusals) = (Vec::new(), Vec::<Failure>::new());
    for outcome in examined {
        match outcome {
            Ok(candidate) => candidates.push(candidate),
            Err(error) => refusals.push(error.into()),
        }
    }
    let Some(first) = refusals.first() else { return Ok(candidates) };
    let mut messages: Vec<String> =
        refusals.iter().take(MAX_LISTED).map(|it| it.message.clone()).collect();
    messages.extend(
        (refusals.len() > MAX_LISTED).then(|| format!("And {} more", refusals.len() - MAX_LISTED)),
    );
    Err(Failure { message: messages.join(". "), ..first.clone() })
}

pub(super) fn print_v1(context: &Context, args: &Args, page: &str) -> Result {
    let evidence = context.evidence()?;
    let mut examiner = Examiner::new(&evidence, None, context.now);
    let candidate =
        examiner.examine(examiner.read(&context.parse_path(page)?)?, args.allow_hidden)?;
    let reviewed_by = candidate.text().page().fields().reviewed_by.as_deref();
    if args.reviewer.is_some() && args.reviewer.as_deref() != reviewed_by {
        let message = "only the page's `reviewed_by` can sign a version 1 receipt";
        return Err(Failure::new("authorization.reviewer-mismatch", message, "leave out --v1"));
    }
    if evidence.ledger().has_v2_admit(candidate.path()) {
        let message =
            "this page was admitted by a version 2 receipt, so one of version 1 is ignored";
        return Err(Failure::new("authorization.version", message, "leave out --v1"));
    }
    let signer = Signer::choose(context, args, evidence.ledger().policy(), reviewed_by)?;
    let payload =
        Payload::for_page(&candidate.subject(), &signer.key.key_id).ok_or(RequestError::NoKey)?;
    show(context.terminal.err, &candidate);
    context.terminal.file(&payload.to_json());
    Ok(Outcome::Success)
}
