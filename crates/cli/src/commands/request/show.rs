//! What `request` shows of a page, and how it prints its line.

use serde_json::Value;
use ziggurat::{
    request::{Candidate, ChangeEffect, PendingChange, SigningRequest},
    review::DiffLine,
    sync::Usage,
    text::hidden,
};

use crate::{
    failure::{Failure, Outcome, Result},
    render,
    terminal::{PLAIN, STRONG, Stream, Terminal, WARN},
};

/// How many of the pages that a change of policy affects are spelled out.
const MAX_LISTED: usize = 20;

/// Shows the exact text that was hashed, then what it changes. Given the unusual lines of its
/// frontmatter, it leaves out the others.
pub(super) fn candidate(to: Stream, candidate: &Candidate, unusual: Option<&[DiffLine]>) {
    to.line("");
    let standing = format!("({})", candidate.standing);
    to.styled(&[(STRONG, candidate.path()), (PLAIN, &" "), (WARN, &standing)]);
    let (signed, body) = (candidate.text().signed_text(), candidate.text().body());
    let left_out = unusual.map_or(0, |_| signed[..signed.len() - body.len()].lines().count());
    render::diff(to, unusual.unwrap_or_default());
    render::listing_after(to, &signed, left_out, &candidate.concealed);
    for (title, diff) in [
        ("Against the last verified text", &candidate.diff),
        ("Against the file that it replaces", &candidate.replaced),
    ] {
        if let Some(diff) = diff {
            to.styled(&[(STRONG, &title)]);
            render::diff(to, diff);
        }
    }
    render::warnings(to, &candidate.warnings);
    if candidate.will_wait() {
        to.line(
            "It will wait in the vault for a co-signature. Until then the page stays as it is.",
        );
    }
}

/// Asks the question. After a yes, it shows the lines that were masked as they are, and asks again.
pub(super) fn ask_to_admit(
    terminal: &Terminal,
    question: &str,
    lines_with_masks: &[(usize, String)],
) -> Option<bool> {
    let answer = terminal.ask(question)?;
    if !answer || lines_with_masks.is_empty() {
        return Some(answer);
    }
    render::heading(terminal.err, "Agents would be given these lines unmasked");
    render::unmasked(terminal.err, lines_with_masks);
    terminal.ask("Admit it with them?")
}

/// Lists pages whose signed text is unchanged, instead of printing them.
pub(super) fn renewals(to: Stream, pages: &[&Candidate], usage: &Usage) {
    render::heading(to, format_args!("Unchanged since they were signed: {}", pages.len()));
    let rows = pages.iter().map(|it| {
        let last = it
            .signers
            .first()
            .map(|last| format!("{} by {}", last.decided_at.date(), last.reviewer_id));
        let (title, used) = (it.text().page().fields().title.clone(), usage.of_page(it.path()));
        [title, it.path().to_string(), last.unwrap_or_default(), used.to_string()]
    });
    render::table(to, ["TITLE", "PAGE", "LAST SIGNED", "IN 90 DAYS"], rows);
}

/// Shows a change of policy, and what it does to the pages.
pub(crate) fn change(to: Stream, change: &PendingChange) {
    render::heading(to, "This change of the trust policy");
    change.differences.iter().for_each(|line| to.line(format_args!("  {line}")));
    let ChangeEffect { goes_offline, comes_back, .. } = &change.effect;
    for (label, pages) in [("  takes offline", goes_offline), ("  serves again", comes_back)] {
        pages.iter().take(MAX_LISTED).for_each(|page| to.labelled(WARN, label, page));
        if pages.len() > MAX_LISTED {
            to.labelled(
                WARN,
                label,
                format_args!("{} more, which --json lists", pages.len() - MAX_LISTED),
            );
        }
    }
    if goes_offline.is_empty() {
        to.line("  takes no page offline");
    }
    change
        .signed_by
        .iter()
        .for_each(|reviewer| to.line(format_args!("  was signed by {reviewer}")));
    if !change.completes {
        to.line(
            "It needs another reviewer's signature after yours. Until then the old policy holds.",
        );
    }
    render::warnings(to, &change.warnings);
}

/// Prints the line under a heading or, for `--json`, with the fields of `details`.
pub(crate) fn line(
    terminal: &Terminal,
    heading: &str,
    request: &SigningRequest,
    details: Value,
) -> Result {
    let SigningRequest { file, command, advice, .. } = request;
    advice.iter().for_each(|advice| terminal.note(advice));
    if terminal.json {
        let mut result = serde_json::json!({"file": file, "command": command});
        details.as_object().into_iter().flatten().for_each(|(key, it)| result[key] = it.clone());
        terminal.json_result(&result);
    } else if hidden::reveal(command).replace('\n', "") == *command {
        render::heading(terminal.err, heading);
        terminal.out.line(command);
    } else {
        return Err(Failure::new(
            "request.unprintable",
            "a path in the line has a line break or an invisible character, so it cannot be shown",
            "rename that folder, or take `command` from --json",
        ));
    }
    Ok(Outcome::Success)
}

pub(crate) fn declined() -> Failure {
    Failure::new("request.nothing", "there is nothing to sign", "nothing was saved")
}
