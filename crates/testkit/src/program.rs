use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;

use crate::{Client, ScriptedModel, Vault};

/// The real binary, run inside one vault with a home, state and cache of its own.
#[derive(Clone, Debug)]
pub struct Program {
    binary: PathBuf,
    root: PathBuf,
    variables: [(&'static str, PathBuf); 3],
}

/// How a run ended.
#[derive(Clone, Debug)]
pub struct Output {
    /// The exit code, or nothing after a signal.
    pub code: Option<i32>,
    /// The results.
    pub stdout: String,
    /// Everything else.
    pub stderr: String,
}

impl Program {
    /// The binary at `binary`, for this vault.
    pub fn new(binary: impl Into<PathBuf>, vault: &Vault) -> Self {
        let folders =
            [("HOME", "home"), ("ZIGGURAT_STATE_DIR", "state"), ("ZIGGURAT_CACHE_DIR", "cache")];
        let variables = folders.map(|(name, folder)| (name, vault.outside(folder)));
        Self { binary: binary.into(), root: vault.root.clone(), variables }
    }

    /// A command that has not started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.other(&self.binary);
        command.args(arguments);
        command
    }

    /// Another program, such as a shell, in the same surroundings.
    pub fn other(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for inherited in [
            "ZIGGURAT_ROOT",
            "ZIGGURAT_TRUST_PIN",
            "ZIGGURAT_HISTORY_FLOOR",
            "ZIGGURAT_KEY_FILE",
            // With one of these, the binary would read the settings of the tester's own clients.
            "CLAUDE_CONFIG_DIR",
            "CODEX_HOME",
            "GEMINI_CLI_HOME",
            "COPILOT_HOME",
            "QWEN_HOME",
            "LOCALAPPDATA",
            "XDG_CONFIG_HOME",
            "SSH_AUTH_SOCK",
            "CLICOLOR_FORCE",
            "GITHUB_WORKSPACE",
        ] {
            command.env_remove(inherited);
        }
        command.current_dir(&self.root).envs(self.variables.clone()).stdin(Stdio::null());
        command
    }

    /// Runs to the end, however it goes.
    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// Runs with `--json`, and returns the result of a success.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).ok().json()
    }

    /// Runs with `--json`, and returns the code of the error that must stop it.
    #[track_caller]
    pub fn error_code(&self, arguments: &[&str]) -> String {
        let output = self.run(&[arguments, &["--json"]].concat());
        assert_eq!((output.code, &*output.stdout), (Some(1), ""), "{output:?}");
        let error: Value =
            serde_json::from_str(&output.stderr).unwrap_or_else(|_| panic!("{output:?}"));
        error["error"]["code"].as_str().unwrap().into()
    }

    /// Has this machine accept the policy that the vault holds, as after an edit by hand.
    #[track_caller]
    pub fn accept_policy(&self) {
        let shown = self.json(&["trust", "show"]);
        self.json(&["trust", "accept", shown["fingerprint"].as_str().unwrap()]);
    }

    /// Has this machine draft with this model.
    #[track_caller]
    pub fn use_model(&self, model: &ScriptedModel) {
        self.json(&model.accepting().each_ref().map(String::as_str));
    }

    /// Builds, and returns the codes that keep a page out.
    #[track_caller]
    pub fn reasons(&self, page: &str) -> Vec<String> {
        let built = self.json(&["build"]);
        let decision =
            built["gold_decisions"].as_array().unwrap().iter().find(|it| it["path"] == page);
        serde_json::from_value(decision.unwrap_or_else(|| panic!("{built:#}"))["reasons"].clone())
            .unwrap()
    }

    /// The paths that `query` finds, best first.
    #[track_caller]
    pub fn query(&self, words: &str) -> Vec<String> {
        crate::mcp::paths(&self.json(&["query", "-q", words]))
    }

    /// Starts an MCP server, such as `["mcp"]`, and shakes hands.
    pub fn serve(&self, arguments: &[&str]) -> Client {
        Client::start(self.command(arguments))
    }
}

impl Output {
    /// Runs any command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Insists on success.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    /// The results, as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }
}
