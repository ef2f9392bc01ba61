//! What a person should do next, and the command that does it.
//!
//! An error gives [`Advice`] with a [`Step`], and a [`CommandLine`] writes that step as a command.
//! This is the only library that knows the names of Ziggurat's commands and flags.
//!
//! ```
//! use ziggurat_cmdline::{CommandLine, Shell, Step};
//!
//! let commands = CommandLine::new(Shell::Posix).in_vault("/team notes".as_ref());
//! assert_eq!(commands.render(&Step::Build), "ziggurat build --root '/team notes'");
//! ```

mod advice;
pub mod launch;
mod names;
pub mod own_arguments;
mod shell;
mod step;

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::Sha256;

use crate::names::Word;
pub use crate::{
    advice::{Advice, Diagnostic},
    shell::Shell,
    step::{DraftStyle, Setting, Step},
};

/// The variable that names the state folder.
pub const STATE_VARIABLE: &str = "ZIGGURAT_STATE_DIR";
/// The variable that names the cache folder.
pub const CACHE_VARIABLE: &str = "ZIGGURAT_CACHE_DIR";
/// The variable that names the folder of the embedded model.
pub const MODEL_VARIABLE: &str = "ZIGGURAT_MODEL_DIR";
/// The variable that names the reviewer who is at the keyboard.
pub const REVIEWER_VARIABLE: &str = "ZIGGURAT_REVIEWER";
/// The variable that names the reviewer's private key.
pub const KEY_FILE_VARIABLE: &str = "ZIGGURAT_KEY_FILE";
/// The variable that shortens the time between two syncs in the background.
pub const SYNC_VARIABLE: &str = "ZIGGURAT_SYNC_SECONDS";

const ASK_A_REVIEWER: &str = "ask a reviewer";

/// How commands are written for one person, one shell and one vault.
#[derive(Clone, Debug)]
pub struct CommandLine {
    shell: Shell,
    program: Option<Utf8PathBuf>,
    root: Option<Utf8PathBuf>,
    names_root: bool,
    reviewer: Option<String>,
    can_review: bool,
    /// Flags and values that end every command.
    trailing: Vec<String>,
    variables: Vec<String>,
}

impl Default for CommandLine {
    fn default() -> Self {
        Self::new(Shell::NATIVE)
    }
}

impl CommandLine {
    /// Commands for the vault that the working folder is in.
    pub fn new(shell: Shell) -> Self {
        let (trailing, variables) = (Vec::new(), Vec::new());
        Self {
            shell,
            program: None,
            root: None,
            names_root: false,
            reviewer: None,
            can_review: true,
            trailing,
            variables,
        }
    }

    /// The same, with commands that find this vault from any folder.
    pub fn in_vault(self, root: &Utf8Path) -> Self {
        Self { root: Some(root.into()), names_root: true, ..self }
    }

    /// The same, for a working folder inside the vault, from which a command finds it unaided.
    pub fn run_inside(self) -> Self {
        Self { names_root: false, ..self }
    }

    /// The same, for this reviewer. With none, a command takes the reviewer from
    /// [`REVIEWER_VARIABLE`], and stops if that is not set.
    pub fn for_reviewer(self, reviewer: Option<&str>) -> Self {
        Self { reviewer: reviewer.map(Into::into), ..self }
    }

    /// The same, for a person who cannot sign. A reviewer's step becomes the advice to ask one.
    pub fn for_non_reviewer(self) -> Self {
        Self { can_review: false, ..self }
    }

    /// Whether the person can take this step themselves.
    pub fn can_take(&self, step: &Step) -> bool {
        self.can_review || !step.is_for_reviewers()
    }

    /// The same, running this file instead of the `ziggurat` on the path.
    pub fn with_program(self, program: &Utf8Path) -> Self {
        Self { program: Some(program.into()), ..self }
    }

    /// The same, with commands that accept only these trust policies.
    pub fn with_pins(mut self, pins: &[Sha256]) -> Self {
        self.trailing.extend(pins.iter().flat_map(|pin| ["--trust-pin".into(), pin.to_string()]));
        self
    }

    /// The same, with commands that refuse a vault without these receipts.
    pub fn with_floors(mut self, floors: &[Sha256]) -> Self {
        let words = floors.iter().flat_map(|hash| ["--history-floor".into(), hash.to_string()]);
        self.trailing.extend(words);
        self
    }

    /// The same, with a variable set for each command. PowerShell has no way to do that, so its
    /// commands rely on the session's own variables.
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.extend((self.shell == Shell::Posix).then(|| format!("{name}={value}")));
        self
    }

    /// The shell that commands are quoted for.
    pub fn shell(&self) -> Shell {
        self.shell
    }

    /// The command that takes a step. For [`Step::Retry`] it is only the flag or the variable.
    pub fn render(&self, step: &Step) -> String {
        if let Step::Retry(setting) = step {
            return names::of_setting(*setting).into();
        }
        if !self.can_take(step) {
            return ASK_A_REVIEWER.into();
        }
        let mut words = Vec::new();
        if !self.variables.is_empty() {
            words.push("env".into());
            words.extend(self.variables.iter().map(|variable| self.shell.quote(variable)));
        }
        words.push(match (&self.program, self.shell) {
            (None, _) => "ziggurat".into(),
            (Some(program), Shell::Posix) => self.shell.quote(program.as_str()),
            (Some(program), _) => format!("& {}", self.shell.quote(program.as_str())),
        });
        words.extend(names::of_step(step).into_iter().map(|word| self.write(word)));

        if *step == Step::AddReviewer {
            // The shell writes this file, so `--root` would not decide which vault gets the key.
            let policy = self.root.clone().unwrap_or_default().join("config/trust.yaml");
            words.push(format!(">> {}", self.shell.quote(policy.as_str())));
        } else {
            let root = self
                .root
                .iter()
                .filter(|_| self.names_root)
                .flat_map(|root| ["--root", root.as_str()]);
            let ending = root.chain(self.trailing.iter().map(String::as_str));
            words.extend(ending.map(|word| self.shell.quote(word)));
        }
        words.join(" ")
    }

    /// An error's hint, followed by the command or flag that acts on it.
    pub fn hint(&self, hint: &str, step: Option<&Step>) -> String {
        match step {
            None => hint.into(),
            Some(retry @ Step::Retry(_)) => format!("{hint} ({})", self.render(retry)),
            Some(step) if !self.can_take(step) => format!("{hint}: {ASK_A_REVIEWER}"),
            Some(step) => format!("{hint}: `{}`", self.render(step)),
        }
    }

    /// A word that expands to a variable, or stops the command with `advice` if it is not set.
    pub fn required_variable(&self, name: &str, advice: &str) -> String {
        match self.shell {
            Shell::Posix => format!("\"${{{name}:?{advice}}}\""),
            _ => format!("$($env:{name} ?? $(throw '{name}: {advice}'))"),
        }
    }

    fn write(&self, word: Word) -> String {
        let flag = match word {
            Word::Fixed(words) => return words.into(),
            Word::Value(value) => return self.shell.quote(&value),
            Word::Reviewer => "--reviewer",
            Word::Signer => "--as",
        };
        match &self.reviewer {
            Some(reviewer) => {
                // Joined by `=` only where the ID could be taken for a flag.
                let joint = if reviewer.starts_with('-') { '=' } else { ' ' };
                format!("{flag}{joint}{}", self.shell.quote(reviewer))
            }
            None => {
                let id = self.required_variable(REVIEWER_VARIABLE, "set it to your reviewer ID");
                format!("{flag} {id}")
            }
        }
    }
}
