use super::subject::Subject;
use crate::{
    context::Context,
    failure::{Outcome, Result},
    render,
    terminal::{BAD, GOOD, STRONG},
};

pub(crate) fn explain(context: &Context, subject: &Subject) -> Result {
    let explanation = context.vault.explain(&subject.path)?;
    context.terminal.result(&explanation, |out| {
        let verdict = match (explanation.eligible, explanation.served) {
            (true, true) => "is served",
            (true, false) => "passes every rule, and awaits a build",
            (false, _) => "is out",
        };
        out.styled(&[(STRONG, &format_args!("{} {verdict}.", explanation.path))]);
        explanation.unparsed.iter().for_each(|finding| render::finding(out, finding));
        for outcome in &explanation.rules {
            let (style, word) = if outcome.passed { (GOOD, "pass") } else { (BAD, "FAIL") };
            out.labelled(style, word, outcome.rule);
            outcome
                .reasons
                .iter()
                .for_each(|reason| render::reason(out, &explanation.path, reason));
        }
        explanation
            .expires_at
            .iter()
            .for_each(|at| out.line(format_args!("It expires on {}.", at.date())));
        explanation.advice.iter().for_each(|advice| out.line(advice));
    });
    explanation.next.iter().for_each(|next| context.terminal.next(next));
    Ok(Outcome::Success)
}
