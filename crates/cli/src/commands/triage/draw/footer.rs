//! The bottom of the screen: what just happened or what accepting asserts, and the keys that apply.

use ratatui::{
    style::Stylize,
    text::{Line, Span},
};
use ziggurat::{
    review::WarningKind,
    triage::{AgendaKind, Card, Choice, Triage},
};

use super::super::{
    app::{App, Mode},
    rows::{clip, wrap},
};
use crate::render::count;

const KEY_ROWS: usize = 2;
const MAX_NOTICE_ROWS: usize = 3;

type Keys = Vec<(&'static str, &'static str)>;

pub(super) fn lines(app: &App<'_>, width: usize) -> Vec<Line<'static>> {
    let triage = &app.triage;
    let is_through = !triage.entries().is_empty() && triage.count(Choice::Open) == 0;
    let mut lines: Vec<Line<'_>> = match (&app.notice, &app.mode) {
        (Some(notice), _) => {
            let rows = wrap(notice, width - 2).into_iter().take(MAX_NOTICE_ROWS);
            rows.map(|row| format!(" {row}").bold().into()).collect()
        }
        (None, Mode::Queue) if is_through => {
            vec![" That was the last one. Press q to finish.".bold().green().into()]
        }
        (None, Mode::Queue) if is_reading_on(app) => {
            let unseen = count(app.text.undrawn(), "line");
            let sentence = format!(" {unseen} not shown yet: y reads on, and then accepts.");
            vec![clip(&sentence, width).bold().into()]
        }
        _ => vec![clip(&format!(" {}", assertion(triage)), width).dim().into()],
    };
    lines.extend(key_rows(keys(app), width));
    lines
}

/// Whether the key that accepts would first show more of the card.
fn is_reading_on(app: &App<'_>) -> bool {
    app.text.undrawn() > 0 && app.triage.shown().is_some_and(|card| card.problem.is_none())
}

fn assertion(triage: &Triage<'_>) -> String {
    if triage.shown().is_some_and(|card| card.kind == AgendaKind::InstructionFile) {
        return "Accepting lets the whole team's agents load this as instructions.".into();
    }
    if triage.shown().is_some_and(|card| card.kind == AgendaKind::DeletedPage) {
        return "Revoking keeps the page out, even if its file comes back.".into();
    }
    let fields = triage.shown().and_then(|card| card.page.as_ref()).map(|page| page.fields());
    let share = fields.map_or(triage.settings().share, |fields| fields.sensitivity);
    format!("Accepting says: reviewed, no personal data, {share}, fit for cloud models.")
}

fn keys(app: &App<'_>) -> Keys {
    match (&app.mode, app.triage.shown()) {
        (Mode::Summary(plan, _), _) if plan.is_empty() => vec![("y", "quit"), ("Esc", "go back")],
        (Mode::Summary(plan, _), _) => {
            let erase = (plan.erasable() > 0).then_some(("E", "erase"));
            let revoke = (!plan.older_files.is_empty()).then_some(("R", "revoke older"));
            let others =
                [("Esc", "go back"), ("↑↓", "scroll"), ("Ctrl-C", "stop, keeping answers")];
            [("y", "confirm and sign")]
                .into_iter()
                .chain(erase)
                .chain(revoke)
                .chain(others)
                .collect()
        }
        (Mode::Help, _) => vec![("any key", "go back")],
        (Mode::Projects(_), _) => vec![("Enter", "set"), ("Esc", "cancel")],
        (Mode::Reason(_), _) => vec![("Enter", "reject"), ("Esc", "cancel")],
        (Mode::ProjectsOfImport(..), _) => {
            vec![("y", "all of them"), ("n", "only this note"), ("Esc", "cancel")]
        }
        (Mode::Finder(_), _) => {
            vec![("↑↓", "choose"), ("Enter", "take this page"), ("Esc", "cancel")]
        }
        (Mode::Queue, None) => vec![("/", "find a page, to edit or revoke it"), ("q", "quit")],
        (Mode::Queue, Some(card)) => card_keys(card, is_reading_on(app)),
    }
}

/// The most useful first, as a narrow window drops the last.
fn card_keys(card: &Card, is_reading_on: bool) -> Keys {
    let warns = |kind| card.warnings.iter().any(|warning| warning.kind == kind);
    let accept = match (card.kind, card.warnings.is_empty()) {
        _ if is_reading_on => ("y", "read on"),
        (AgendaKind::Contradiction, true) => ("y", "take this text"),
        (AgendaKind::Contradiction, false) => ("Y", "take this text"),
        (AgendaKind::StalePage | AgendaKind::ReportedPage, true) => ("y", "confirm"),
        (_, true) => ("y", "accept"),
        (_, false) => ("Y", "accept anyway"),
    };
    let reject = match card.kind {
        AgendaKind::Contradiction => "keep the page",
        AgendaKind::SavedEdit => "discard",
        kind if kind.is_page() => "revoke",
        _ => "reject",
    };
    let batch = match card.kind {
        AgendaKind::Renewal => "accept all renewals",
        AgendaKind::Cues => "accept all cues",
        _ => "accept whole import",
    };
    let has_page = card.page.is_some();
    let is_sensitive = warns(WarningKind::Secret) || warns(WarningKind::PersonalData);
    let into_page = has_page && card.kind.is_new_text();
    let leads_with_merge = into_page && card.target.as_ref().is_some_and(|it| it.is_much_longer);
    let is_correction = into_page && card.claims.about.is_some() && card.target.is_some();
    let leads_with_replace = is_correction && !leads_with_merge;
    let offered = [
        (leads_with_replace, ("r", "replace")),
        (leads_with_merge, ("m", "merge")),
        (card.problem.is_none(), accept),
        (card.can_redact, ("d", "redact")),
        (true, ("n", reject)),
        (card.can_confirm, ("c", "confirm")),
        (
            is_sensitive && matches!(card.kind, AgendaKind::Note | AgendaKind::InstructionFile),
            ("E", "erase"),
        ),
        (card.has_listed_files, ("o", "other files")),
        (true, ("s", "skip")),
        (card.is_in_batch, ("a", batch)),
        (true, ("u", "undo")),
        (true, ("q", "finish")),
        (true, ("?", "help")),
        (card.has_invisible_characters(), ("x", "strip invisible")),
        (has_page, ("e", "edit")),
        (into_page && !leads_with_replace, ("r", "replace")),
        (into_page && !leads_with_merge, ("m", "merge")),
        (card.kind.is_new_text() || card.kind == AgendaKind::InstructionFile, ("N", "say why not")),
        (warns(WarningKind::Secret), ("v", "unmask")),
        (true, ("↑↓", "move")),
        (true, ("/", "find")),
        (has_page, ("p", "projects")),
        (has_page, ("l", "load always")),
    ];
    offered.into_iter().filter(|(applies, _)| *applies).map(|(_, key)| key).collect()
}

fn key_rows(keys: Keys, width: usize) -> Vec<Line<'static>> {
    let (mut rows, mut row) = (vec![Line::default(); KEY_ROWS], 0);
    for (key, action) in keys {
        let spans = [Span::from(format!(" {key}")).bold().cyan(), format!(" {action} ").into()];
        if rows[row].width() + spans.iter().map(Span::width).sum::<usize>() > width + 1 {
            row += 1;
        }
        let Some(line) = rows.get_mut(row) else { break };
        line.extend(spans);
    }
    rows
}
