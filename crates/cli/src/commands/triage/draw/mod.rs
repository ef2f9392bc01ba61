//! The screen's layout. It uses the terminal's own palette, so it suits light and dark
//! backgrounds, and whatever colour says is also said by a word or a sign.

mod card;
mod dialogs;
mod footer;
mod queue;
mod summary;

use ratatui::{
    Frame,
    layout::{Constraint::*, Layout, Rect},
    style::{Style, Stylize},
    text::Line,
    widgets::{Block, BorderType, Padding, Paragraph, Wrap},
};
use ziggurat::triage::Choice;

use super::{
    app::{App, Mode},
    rows::clip,
};

const MIN_WIDTH: u16 = 40;
const MIN_HEIGHT: u16 = 16;
/// In a narrower window, the card takes the queue's place too.
const TWO_PANES_FROM: u16 = 72;
const PROGRESS_CELLS: usize = 12;

pub(super) fn screen(frame: &mut Frame<'_>, app: &mut App<'_>) {
    let area = frame.area();
    app.fits = area.width >= MIN_WIDTH && area.height >= MIN_HEIGHT;
    if !app.fits {
        let advice = format!("Too small: triage needs {MIN_WIDTH}×{MIN_HEIGHT}. Ctrl-C stops.");
        return frame.render_widget(Paragraph::new(advice).wrap(Wrap { trim: true }), area);
    }
    if app.triage.shown().is_none() {
        app.text.open(app.triage.cursor());
        app.triage.card();
    }
    let footer = |app: &App<'_>| footer::lines(app, area.width.into());
    let [top, middle, bottom] =
        area.layout(&Layout::vertical([Length(1), Fill(1), Length(footer(app).len() as u16)]));
    header(frame, top, app);
    if matches!(app.mode, Mode::Summary(..)) {
        frame.render_widget(Paragraph::new(footer(app)), bottom);
        return summary::draw(frame, middle, app);
    }

    let queue_width = if area.width >= TWO_PANES_FROM { (area.width * 3 / 10).min(44) } else { 0 };
    let [left, right] = middle.layout(&Layout::horizontal([Length(queue_width), Fill(1)]));
    queue::draw(frame, left, &app.triage);
    card::draw(frame, right, app);
    // After the card, as the footer says how much of it is yet to be shown.
    frame.render_widget(Paragraph::new(footer(app)), bottom);
    match &app.mode {
        Mode::Help => dialogs::help(frame, area),
        Mode::Projects(typed) => dialogs::projects(frame, middle, typed),
        Mode::Reason(typed) => dialogs::reason(frame, middle, typed),
        Mode::ProjectsOfImport(_, others) => dialogs::projects_of_import(frame, middle, *others),
        Mode::Finder(finder) => dialogs::finder(frame, middle, finder),
        Mode::Queue | Mode::Summary(..) => {}
    }
}

fn header(frame: &mut Frame<'_>, area: Rect, app: &App<'_>) {
    let total = app.triage.entries().len();
    let done = total - app.triage.count(Choice::Open);
    let filled = (done * PROGRESS_CELLS).checked_div(total).unwrap_or(PROGRESS_CELLS);
    let progress = Line::from(vec![
        format!("{done} of {total} done ").into(),
        "━".repeat(filled).green(),
        "─".repeat(PROGRESS_CELLS - filled).dim(),
        " ".into(),
    ]);
    let who = format!(" {} · as {}", app.vault_name, app.triage.settings().key.reviewer_id);
    let room = usize::from(area.width).saturating_sub(progress.width() + 10);
    frame.render_widget(
        Line::from(vec![" Triage ".bold().reversed(), clip(&who, room).into()]),
        area,
    );
    frame.render_widget(progress.right_aligned(), area);
}

/// A box with a title. Its border is faint unless it has a colour.
fn pane(title: &str, border: Style) -> Block<'static> {
    let title = format!(" {title} ").bold().not_dim();
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(border)
        .title(title)
        .padding(Padding::horizontal(1))
}
