//! What the screen is showing, and the loop that runs it.

use std::io;

use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use ziggurat::{
    Sha256,
    triage::{MergeTarget, Plan, Sitting, Triage},
};

use super::{draw, text_pane::TextPane, tty::Tty};

pub(super) struct App<'a> {
    pub(super) sitting: &'a Sitting,
    pub(super) triage: Triage<'a>,
    pub(super) vault_name: &'a str,
    pub(super) mode: Mode,
    /// What the last key did, or why it did nothing.
    pub(super) notice: Option<String>,
    pub(super) text: TextPane,
    /// False while the window is too small to show a card, when no key may answer one.
    pub(super) fits: bool,
    /// Whether a contradiction was confirmed, and so must be sent.
    pub(super) has_confirmed: bool,
}

pub(super) enum Mode {
    Queue,
    Help,
    /// Typing the names of a page's projects.
    Projects(String),
    /// Asking whether the typed projects are for this many other notes of the import too.
    ProjectsOfImport(Vec<String>, usize),
    /// Typing why the card is rejected.
    Reason(String),
    Finder(Finder),
    /// The last screen, with how many of its lines are scrolled away.
    Summary(Box<Plan>, usize),
}

/// Choosing a page.
pub(super) struct Finder {
    pub(super) purpose: Purpose,
    pub(super) query: String,
    pub(super) found: Vec<MergeTarget>,
    pub(super) selected: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Open,
    Replace,
    Merge,
}

pub(super) enum Exit {
    Confirmed(Box<Plan>),
    Stopped,
    /// The vault has a new note with this hash, so the triage must be opened again.
    Redacted(Sha256),
}

impl<'a> App<'a> {
    pub(super) fn new(
        sitting: &'a Sitting,
        triage: Triage<'a>,
        vault_name: &'a str,
        notice: Option<String>,
    ) -> Self {
        Self {
            sitting,
            triage,
            vault_name,
            mode: Mode::Queue,
            notice,
            text: TextPane::default(),
            fits: false,
            has_confirmed: false,
        }
    }

    /// Draws before it reads each key, so even a key that was typed ahead answers a drawn card.
    pub(super) fn run(&mut self, tty: &mut Tty) -> io::Result<Exit> {
        loop {
            tty.draw(|frame| draw::screen(frame, self))?;
            match tty.next_event()? {
                Event::Key(key) if key.kind != KeyEventKind::Release => {
                    let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
                    let code = match key.code {
                        KeyCode::Char('c') if is_control => return Ok(Exit::Stopped),
                        KeyCode::Char('d' | 'f') if is_control => KeyCode::PageDown,
                        KeyCode::Char('u' | 'b') if is_control => KeyCode::PageUp,
                        KeyCode::Char('j') if is_control => KeyCode::Enter,
                        KeyCode::Char('h') if is_control => KeyCode::Backspace,
                        KeyCode::Char(_)
                            if is_control || key.modifiers.contains(KeyModifiers::ALT) =>
                        {
                            continue;
                        }
                        code => code,
                    };
                    if self.fits
                        && let Some(exit) = self.press(code, tty)?
                    {
                        return Ok(exit);
                    }
                }
                Event::Paste(text) => text
                    .chars()
                    .filter(|it| !it.is_control())
                    .for_each(|it| self.type_in(KeyCode::Char(it))),
                _ => {}
            }
        }
    }
}
