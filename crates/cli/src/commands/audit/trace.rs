use ziggurat::audit::{PageTrace, ProposalTrace, Trace, TracedSource};

use super::subject::Subject;
use crate::{
    context::Context,
    failure::{Outcome, Result},
    terminal::{FAINT, STRONG, Stream, WARN},
};

pub(crate) fn trace(context: &Context, subject: &Subject) -> Result {
    let trace = context.vault.trace(&subject.path)?;
    context.terminal.result(&trace, |out| match &trace {
        Trace::Page(page) => {
            out.styled(&[(STRONG, &describe_page(page))]);
            out.labelled(FAINT, "  digest", page.content_sha256);
            for (signer, receipt) in page.signers.iter().zip(&page.receipts) {
                let signed = format!(
                    "{} with {} at {}, in {receipt}",
                    signer.reviewer_id, signer.key_id, signer.decided_at
                );
                out.labelled(FAINT, "  signed by", signed);
            }
            for it in &page.withdrawals {
                let label =
                    if it.decision == "revoke" { "  revoked by" } else { "  text replaced by" };
                let receipt =
                    it.receipt.as_deref().unwrap_or("a receipt that only this machine remembers");
                out.labelled(
                    FAINT,
                    label,
                    format_args!("{} at {}, in {receipt}", it.reviewer_id, it.decided_at),
                );
            }
            page.undone_revocation
                .iter()
                .for_each(|undone| out.labelled(WARN, "  warning:", undone));
            page.sources
                .iter()
                .for_each(|source| out.labelled(FAINT, "  rests on", describe_source(source)));
            print_proposals(out, &page.proposals);
        }
        Trace::Source(traced) => {
            out.styled(&[(STRONG, &describe_source(&traced.source))]);
            traced.pages.iter().for_each(|page| out.labelled(FAINT, "  page", describe_page(page)));
            print_proposals(out, &traced.proposals);
            if traced.pages.is_empty() && traced.proposals.is_empty() {
                out.line("  Nothing rests on it.");
            }
            if !traced.source.revoked {
                context.terminal.note(format_args!(
                    "to shut it out for good, with its pages: {}",
                    traced.revoke
                ));
            }
        }
    });
    Ok(Outcome::Success)
}

fn describe_page(page: &PageTrace) -> String {
    match &page.reasons[..] {
        [] => format!("{} (admitted)", page.path),
        reasons => format!("{} (out: {})", page.path, reasons.join(", ")),
    }
}

fn describe_source(
    TracedSource { path, sha256, source_kind, revoked, .. }: &TracedSource,
) -> String {
    match sha256.zip(source_kind.as_ref()) {
        Some((sha256, kind)) => format!(
            "{path} ({kind}, {}{})",
            sha256.short(),
            if *revoked { ", revoked" } else { "" }
        ),
        None => format!("{path} (does not verify)"),
    }
}

fn print_proposals(out: Stream, proposals: &[ProposalTrace]) {
    for ProposalTrace { proposal_id, operation, target_path, .. } in proposals {
        out.labelled(
            FAINT,
            "  proposal",
            format_args!("{proposal_id} ({operation} {target_path})"),
        );
    }
}
