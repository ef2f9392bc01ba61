//! The terminal itself. The caller's shell runs whatever reaches stdout, so the screen and the
//! editor never use it.
#![expect(clippy::disallowed_methods, reason = "opens the terminal, and runs the person's editor")]

use std::{
    fs::File,
    io::{self, BufWriter, IsTerminal, Write},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use camino::Utf8Path;
use ratatui::{
    Frame, Terminal,
    backend::CrosstermBackend,
    crossterm::{
        cursor::Show,
        event::{self, DisableBracketedPaste, EnableBracketedPaste, Event},
        execute,
        terminal::{self, EnterAlternateScreen, LeaveAlternateScreen},
    },
    style::Color,
};

/// Waits for a line from us. If we die without sending one, even by `kill -9`, it restores the
/// terminal, says so, and makes the caller's `eval` fail.
const RESCUE: &str = r#"trap '' INT QUIT TERM
read -r _ || { printf '\033[?2004l\033[?1049l\033[?25h' >/dev/tty; stty "$1" </dev/tty
echo 'error: triage ended abruptly; your answers are kept, so start again' >/dev/tty; echo false; }"#;

pub(super) struct Tty {
    device: File,
    /// Nothing while the screen is not ours.
    screen: Option<Terminal<CrosstermBackend<BufWriter<File>>>>,
    rescuer: Option<Child>,
    has_colour: bool,
}

impl Tty {
    /// The terminal, if a person is at one.
    pub(super) fn open() -> Option<Self> {
        let name = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
        let open = |name: &str| File::options().read(true).write(true).open(name).ok();
        let device = open(name)?;
        // On macOS some editors refuse that alias, so they are given the device that it stands for.
        #[cfg(unix)]
        let device = {
            use rustix::termios::ttyname;
            let real = ttyname(io::stdin(), []).or_else(|_| ttyname(io::stderr(), [])).ok();
            real.and_then(|name| open(name.to_str().ok()?)).unwrap_or(device)
        };
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
        let is_attended = io::stdin().is_terminal() || io::stderr().is_terminal();
        is_attended.then_some(Self { device, screen: None, rescuer: None, has_colour })
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        let has_colour = self.has_colour;
        let drawn = self.screen()?.draw(|frame| {
            draw(frame);
            for cell in frame.buffer_mut().content.iter_mut().filter(|_| !has_colour) {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        });
        drawn.map(drop)
    }

    pub(super) fn next_event(&self) -> io::Result<Event> {
        event::read()
    }

    /// Runs the person's editor on a file, and says how long that took if it succeeded.
    pub(super) fn edit(&mut self, file: &Utf8Path) -> io::Result<Option<Duration>> {
        self.leave()?;
        let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
        let editor = named.into_iter().find(|editor| !editor.trim().is_empty());
        let mut command;
        if cfg!(windows) {
            let editor = editor.unwrap_or("notepad".into());
            command = Command::new("cmd");
            command.arg("/C").args(editor.split_whitespace());
        } else {
            // As in Git, the variable is a piece of shell, and may have arguments.
            command = Command::new("sh");
            command.args(["-c", &format!("{} \"$1\"", editor.as_deref().unwrap_or("vi")), "sh"]);
            command.stdin(self.device.try_clone()?);
        }
        command.arg(file).stdout(self.device.try_clone()?).stderr(self.device.try_clone()?);
        let started = Instant::now();
        Ok(command.status().is_ok_and(|status| status.success()).then(|| started.elapsed()))
    }

    fn screen(&mut self) -> io::Result<&mut Terminal<CrosstermBackend<BufWriter<File>>>> {
        if let Some(screen) = self.screen.take() {
            return Ok(self.screen.insert(screen));
        }
        if self.rescuer.is_none() && cfg!(unix) {
            self.rescuer = self.start_rescuer();
        }
        let screen =
            Terminal::new(CrosstermBackend::new(BufWriter::new(self.device.try_clone()?)))?;
        let screen = self.screen.insert(screen);
        terminal::enable_raw_mode()?;
        // Pasted text then arrives as one event, so its letters cannot act as keys.
        execute!(self.device, EnterAlternateScreen, terminal::Clear(terminal::ClearType::All))?;
        let _ = execute!(self.device, EnableBracketedPaste);
        Ok(screen)
    }

    fn leave(&mut self) -> io::Result<()> {
        if self.screen.take().is_none() {
            return Ok(());
        }
        let _ = execute!(self.device, DisableBracketedPaste);
        execute!(self.device, LeaveAlternateScreen, Show).and(terminal::disable_raw_mode())
    }

    fn start_rescuer(&self) -> Option<Child> {
        let modes =
            Command::new("stty").arg("-g").stdin(self.device.try_clone().ok()?).output().ok()?;
        let mut rescuer = Command::new("sh");
        rescuer.args(["-c", RESCUE, "sh", String::from_utf8(modes.stdout).ok()?.trim()]);
        rescuer.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        let _ = self.leave();
        if let Some(mut rescuer) = self.rescuer.take() {
            if let Some(mut input) = rescuer.stdin.take().filter(|_| !std::thread::panicking()) {
                let _ = input.write_all(b"\n");
            }
            let _ = rescuer.wait();
        }
    }
}
