//! The left pane. Only the entries on screen are looked at, so a long queue is no slower.

use ratatui::{
    Frame,
    layout::Rect,
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::Paragraph,
};
use unicode_width::UnicodeWidthStr;
use ziggurat::triage::{Choice, Triage};

use super::{super::rows::clip, pane};
use crate::render::count;

pub(super) fn draw(frame: &mut Frame<'_>, area: Rect, triage: &Triage<'_>) {
    let tally = [Choice::Accepted, Choice::Rejected, Choice::Skipped].map(|verdict| {
        let mark = mark(verdict);
        Span::styled(format!(" {}{} ", mark.content, triage.count(verdict)), mark.style).not_dim()
    });
    let block = pane("Queue", Style::new().dim()).title_bottom(Line::from(tally.to_vec()));
    let (inner, entries, cursor) = (block.inner(area), triage.entries(), triage.cursor());
    let (width, height) = (usize::from(inner.width), usize::from(inner.height));

    let first = cursor.saturating_sub(height / 3).min(entries.len().saturating_sub(height / 2));
    let (mut lines, mut cursor_row) = (Vec::new(), 0);
    for (number, entry) in entries.iter().enumerate().skip(first).take(height) {
        if number == first || entries[number - 1].kind != entry.kind {
            let of_kind = entries.partition_point(|it| it.kind <= entry.kind)
                - entries.partition_point(|it| it.kind < entry.kind);
            lines.push(Line::from(clip(&count(of_kind, entry.kind.as_str()), width).bold().cyan()));
        }
        let copies =
            if entry.copies() > 1 { format!(" ×{}", entry.copies()) } else { String::new() };
        let title = clip(&entry.title(), width.saturating_sub(2 + copies.width())) + &copies;
        let verdict = triage.verdict(number);
        lines.push(if number == cursor {
            cursor_row = lines.len();
            let mark = if verdict == Choice::Open { "▸".into() } else { mark(verdict).content };
            let padding = " ".repeat(width.saturating_sub(2 + title.width()));
            Line::from(format!("{mark} {title}{padding}").bold().reversed())
        } else {
            let style = if verdict == Choice::Open { Style::new() } else { Style::new().dim() };
            Line::from(vec![mark(verdict), " ".into(), Span::styled(title, style)])
        });
    }
    let hidden_above = (cursor_row + 1).saturating_sub(height) as u16;
    frame.render_widget(Paragraph::new(lines).scroll((hidden_above, 0)).block(block), area);
}

pub(super) fn mark(verdict: Choice) -> Span<'static> {
    match verdict {
        Choice::Open => "·".dim(),
        Choice::Accepted => "✓".green(),
        Choice::Rejected => "✗".red(),
        Choice::Skipped => "»".into(),
    }
}
