use ziggurat_bronze::AGENT_NOTE;
use ziggurat_canon::Shell;
use ziggurat_gold::Survey;
use ziggurat_review::{Item, NoteView, ProposalView, QuoteView};
use ziggurat_silver::Operation;

use super::review::draft_command;
use crate::{
    context::Context,
    failure::Result,
    render,
    terminal::{FAINT, PLAIN, STRONG, Stream, WARN},
};

pub(super) fn show(context: &Context, survey: &Survey, item: Item<'_>) -> Result<()> {
    let from = match item {
        Item::Proposal(proposal) => {
            let view = ProposalView::new(proposal, &survey.evidence)?;
            context.terminal.result(&view, |out| print_proposal(out, &view));
            let resolve =
                if view.entry.operation == Operation::Contradict { " --resolve" } else { "" };
            format!("--proposal {:.13}{resolve}", item.id())
        }
        Item::Note(record) => {
            let view = NoteView::new(record, &survey.evidence)?;
            context.terminal.result(&view, |out| {
                print_source(out, record.path().as_str(), Some(record.kind()));
                render::listing(out, &view.body, &view.concealed);
            });
            format!("--source {}", Shell::NATIVE.quote(record.path().as_str()))
        }
    };
    context.terminal.next(draft_command(context, &from));
    Ok(())
}

fn print_proposal(out: Stream, view: &ProposalView<'_>) {
    let entry = &view.entry;
    out.styled(&[(STRONG, &format_args!("{} {}", entry.operation, entry.target_path))]);
    out.styled(&[(
        FAINT,
        &format_args!(
            "{}, {} confidence, staged {}",
            entry.proposal_id, entry.confidence, entry.staged_at
        ),
    )]);
    render::warnings(out, &view.warnings());

    render::heading(out, "The model's draft");
    out.styled(&[(FAINT, &"title │ "), (PLAIN, &view.candidate.title)]);
    out.styled(&[(FAINT, &" type │ "), (PLAIN, &view.candidate.page_type)]);
    render::listing(out, &view.candidate.body, &view.concealed);
    if let Some(diff) = &view.diff {
        render::heading(out, "Against the live page");
        render::diff(out, diff);
    }
    render::heading(out, "Evidence");
    view.evidence.iter().for_each(|quote| print_quote(out, quote));
    for contradiction in &view.contradictions {
        render::heading(out, "Contradiction");
        render::listing(out, &contradiction.summary, &[]);
        contradiction.evidence.iter().for_each(|quote| print_quote(out, quote));
    }
    if !view.unresolved_questions.is_empty() {
        render::heading(out, "Open questions");
        render::listing(out, &view.unresolved_questions.join("\n"), &[]);
    }
}

fn print_quote(out: Stream, quote: &QuoteView) {
    print_source(out, &quote.source_path, quote.source_kind.as_deref());
    render::numbered(
        out,
        quote.lines.iter().map(|it| (it.number, &*it.text, it.quoted)),
        &quote.concealed,
    );
}

fn print_source(out: Stream, path: &str, kind: Option<&str>) {
    let style = if kind.is_none_or(|kind| kind == AGENT_NOTE) { WARN } else { FAINT };
    out.styled(&[
        (PLAIN, &path),
        (style, &format_args!(" ({})", kind.unwrap_or("does not bear the quote out"))),
    ]);
}
