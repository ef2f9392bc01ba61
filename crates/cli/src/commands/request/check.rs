use camino::Utf8Path;
use serde_json::{Value, json};
use ziggurat::request::{CheckedDecision, CheckedReceipt};

use super::{args::Args, show};
use crate::{
    context::Context,
    failure::{Outcome, Result},
    terminal::{BAD, GOOD, Stream, WARN},
};

pub(super) fn run(context: &Context, args: &Args, file: &Utf8Path) -> Result {
    let receipt = context.vault.check_request(file, &args.from, args.allow_hidden)?;
    let checked = &receipt;
    let problems =
        checked.problems.iter().map(|it| json!({"code": it.kind(), "detail": it.to_string()}));
    let result = json!({
        "pass": checked.passes(), "reviewer_id": receipt.reviewer_id, "key_id": receipt.key_id,
        "decided_at": receipt.decided_at, "problems": problems.collect::<Vec<_>>(),
        "decisions": checked.decisions.iter().map(to_json).collect::<Vec<_>>(),
        "other_effects": checked.other_effects,
    });
    context.terminal.result(&result, |out| print(out, &receipt));
    Ok(Outcome::of(checked.passes()))
}

fn to_json(decision: &CheckedDecision) -> Value {
    match decision {
        CheckedDecision::Admit(page) => {
            json!({"decision": "admit", "path": page.path(), "standing": page.standing, "text": page.text().signed_text()})
        }
        CheckedDecision::Mismatch { page, code, detail } => {
            json!({"decision": "admit", "path": page, "mismatch": {"code": code, "detail": detail}})
        }
        CheckedDecision::Revoke { page, reason } => {
            json!({"decision": "revoke", "path": page, "reason": reason})
        }
        CheckedDecision::RevokeSource { body_sha256, reason, falling } => {
            json!({"decision": "revoke-source", "body_sha256": body_sha256, "reason": reason, "falling": falling})
        }
    }
}

fn print(out: Stream, receipt: &CheckedReceipt) {
    let checked = &receipt;
    out.line(format_args!(
        "A receipt for {} to sign with {}, dated {}.",
        receipt.reviewer_id, receipt.key_id, receipt.decided_at
    ));
    for decision in &checked.decisions {
        match decision {
            CheckedDecision::Admit(page) => show::candidate(out, page, None),
            CheckedDecision::Mismatch { page, code, detail } => {
                let named = if detail.starts_with(page.as_str()) {
                    String::new()
                } else {
                    format!("{page}: ")
                };
                out.labelled(BAD, "mismatch", format_args!("{named}{detail} [{code}]"))
            }
            CheckedDecision::Revoke { page, reason } => {
                out.labelled(WARN, "revokes", format_args!("{page}: {reason}"))
            }
            CheckedDecision::RevokeSource { body_sha256, reason, falling } => {
                out.labelled(
                    WARN,
                    "revokes for good",
                    format_args!("the source {body_sha256}: {reason}"),
                );
                falling.iter().for_each(|page| out.labelled(WARN, "falls with it", page));
            }
        }
    }
    checked.other_effects.iter().for_each(|effect| out.labelled(WARN, "it also", effect));
    checked
        .problems
        .iter()
        .for_each(|it| out.labelled(BAD, "mismatch", format_args!("{it} [{}]", it.kind())));
    match checked.passes() {
        true => out.styled(&[(GOOD, &"The receipt matches this clone.")]),
        false => out.styled(&[(BAD, &"The receipt does not match this clone. Do not sign it.")]),
    }
}
