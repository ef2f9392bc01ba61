use std::{ops::ControlFlow, sync::mpsc, thread};

use serde::Serialize;
use ziggurat::{
    Built, Expiry, PagePath, Reason, Rejection, Sha256, Step, Survey, endpoint::Purpose,
};

use super::trust::offer_endpoint;
use crate::{
    context::Context,
    failure::{Outcome, Result},
    render,
    terminal::{Stream, WARN},
};

/// How many of the files that are left out are spelled out for a person.
const MAX_LISTED: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Exit 1 if any page is revoked, or any page or file is left out
    #[arg(long)]
    strict: bool,
    /// Keep running, and build again whenever the vault changes
    #[arg(long, conflicts_with = "strict")]
    watch: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    gold_chunks: usize,
    review_chunks: usize,
    evidence_chunks: usize,
    corpus_fingerprint: Sha256,
    rejected_corpus_entries: Vec<Rejected<'a>>,
    gold_decisions: Vec<Decision<'a>>,
    expired: usize,
    expiring_soon: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'a str>,
}

#[derive(Serialize)]
struct Rejected<'a> {
    path: &'a str,
    reason: &'a str,
    detail: &'a str,
}

#[derive(Serialize)]
struct Decision<'a> {
    path: &'a PagePath,
    eligible: bool,
    reasons: Vec<&'static str>,
    reason_details: &'a [Reason],
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    offer_endpoint(context, Purpose::Embedding)?;
    if args.watch {
        return watch(context);
    }
    let built = build_and_embed(context)?;
    show(context, &built);
    let complete = built.survey.rejected.is_empty() && built.survey.findings.is_empty();
    // Freeing a large survey piece by piece takes longer than exiting does.
    std::mem::forget(built);
    Ok(Outcome::of(complete || !args.strict))
}

/// Embedding has a thread of its own, so that a slow model never delays the next build.
fn watch(context: &Context) -> Result {
    let (vault, terminal) = (context.vault.clone(), context.terminal);
    let (built_again, builds) = mpsc::sync_channel(1);
    thread::spawn(move || {
        for () in builds {
            vault.embed(&|_, _| ControlFlow::Continue(())).iter().for_each(|it| terminal.warn(it));
        }
    });
    super::watch::run(context, || {
        show(context, &context.vault.build_indexes()?);
        let _ = built_again.try_send(());
        Ok(())
    })
}

fn build_and_embed(context: &Context) -> Result<Built> {
    let progress = context.terminal.progress("{spinner} {msg}");
    progress.set_message("building");
    let built = context.vault.build_with_progress(&|done, total| {
        progress.set_message(format!(
            "embedded {done} of {total} passages; search by words already works, and Ctrl-C \
             keeps what is done"
        ));
    });
    Ok(built?)
}

fn show(context: &Context, built: &Built) {
    let terminal = &context.terminal;
    let expiry = built.survey.expiry(context.vault.now());
    // Every signing line ends in a build, which must not list each revocation ever made.
    let is_news = |it: &&Rejection| !it.is_revoked() || it.is_dated_ahead();
    let left_out = Vec::from_iter(built.survey.rejected.iter().filter(is_news));
    if terminal.json {
        terminal.json_result(&report(built, expiry));
    } else {
        print(terminal.out, built, &left_out);
    }
    built.notice.iter().for_each(|notice| terminal.warn(notice));
    let days = Survey::NEAR_EXPIRY_DAYS;
    if expiry.expired + expiry.expiring_soon > 0 && !terminal.json {
        let (expired, soon) = (render::count(expiry.expired, "page"), expiry.expiring_soon);
        terminal.out.line(format_args!("Expired: {expired}. Expiring within {days} days: {soon}."));
        terminal.suggest(&Step::Renew { days });
    }
    if left_out.len() > expiry.expired {
        terminal.suggest(&Step::Status);
    }
}

fn report(built: &Built, expiry: Expiry) -> Report<'_> {
    let Survey { gold, rejected, findings, .. } = &built.survey;
    let admitted = gold.iter().map(|it| Decision {
        path: it.page().path(),
        eligible: true,
        reasons: Vec::new(),
        reason_details: &[],
    });
    let refused = (rejected.iter()).map(|it| Decision {
        path: it.page.path(),
        eligible: false,
        reasons: it.reasons.codes(),
        reason_details: &it.reasons,
    });
    let mut gold_decisions: Vec<_> = admitted.chain(refused).collect();
    gold_decisions.sort_by_key(|decision| decision.path);
    Report {
        gold_chunks: built.gold_chunks,
        review_chunks: built.review_chunks,
        evidence_chunks: built.evidence_chunks,
        corpus_fingerprint: built.corpus_fingerprint,
        rejected_corpus_entries: findings
            .iter()
            .map(|it| Rejected { path: &it.path, reason: it.code, detail: &it.detail })
            .collect(),
        gold_decisions,
        expired: expiry.expired,
        expiring_soon: expiry.expiring_soon,
        notice: built.notice.as_deref(),
    }
}

fn print(out: Stream, built: &Built, left_out: &[&Rejection]) {
    let Survey { rejected, findings, .. } = &built.survey;
    findings.iter().take(MAX_LISTED).for_each(|finding| render::finding(out, finding));
    for rejection in left_out.iter().take(MAX_LISTED) {
        out.labelled(WARN, "left out", rejection.page.path());
        rejection
            .reasons
            .iter()
            .for_each(|reason| render::reason(out, rejection.page.path().as_str(), reason));
    }
    if left_out.len().max(findings.len()) > MAX_LISTED {
        out.line("… and more, which --json lists.");
    }
    let revoked = match rejected.len() - left_out.len() {
        0 => String::new(),
        count => format!("{count} revoked, "),
    };
    out.line(format_args!(
        "Built: {} admitted, {revoked}{} left out, {} rejected.",
        render::count(built.gold_chunks, "page"),
        left_out.len(),
        render::count(findings.len(), "file"),
    ));
}
