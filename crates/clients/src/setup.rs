//! The settings that connect a client to a vault.

use serde::Serialize;
use serde_json::{Map, Value, json};
use ziggurat_cmdline::{Shell, launch::Launch};

use crate::{
    Client, document,
    hook::Moment,
    table::{Dialect, Quirk},
};

pub(crate) const SERVER: &str = "ziggurat";
pub(crate) const INTAKE: &str = "ziggurat-intake";
/// With this key, Cursor stops when a hook crashes or is late. Without it, it goes on.
pub(crate) const FAIL_CLOSED: &str = "failClosed";

ziggurat_canon::words! {
    /// What a hook does about an instruction file that is neither signed nor approved. `Strict`
    /// stops too, and takes no approval for a file of the project.
    pub enum GuardMode { Stop = "stop", Warn = "warn", Strict = "strict" }
}

impl GuardMode {
    /// The hook's flag for this mode.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Stop => "--guard",
            Self::Warn => "--guard=warn",
            Self::Strict => "--guard=strict",
        }
    }

    /// Whether it holds a prompt or a tool call back.
    pub fn stops(self) -> bool {
        self != Self::Warn
    }
}

/// What a client gets besides the memory server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Parts {
    /// The server through which the agent suggests notes.
    pub intake: bool,
    /// The hooks that give the agent signed pages without being asked.
    pub hooks: bool,
    /// Whether the hooks also check instruction files. The client's own memory is then off.
    pub guard: Option<GuardMode>,
}

/// Everything that goes into one client's settings.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The client.
    pub client: Client,
    /// What it gets.
    pub parts: Parts,
    /// How its servers are started.
    pub launch: Launch,
    /// How its hook is started. This outlasts a new install, which can raise the servers' floor.
    pub hook_launch: Launch,
}

impl Parts {
    /// The parts that either has. Of two modes for the guard, this one's wins.
    pub(crate) fn union(self, other: Self) -> Self {
        let guard = self.guard.or(other.guard);
        Self { intake: self.intake || other.intake, hooks: self.hooks || other.hooks, guard }
    }

    /// Whether any part needs the client's hooks.
    pub(crate) fn has_hooks(self) -> bool {
        self.hooks || self.guard.is_some()
    }

    /// A hook is a new process each time, so it is installed only where it has something to do.
    pub(crate) fn need(self, client: Client, moment: Moment) -> bool {
        self.guard.is_some() && moment.is_guarded()
            || matches!(moment, Moment::Compaction | Moment::End)
            || client.room_for_text(moment) > 0
    }
}

impl Setup {
    /// Each MCP server's entry, by its name.
    pub fn servers(&self) -> Map<String, Value> {
        let facts = self.client.facts();
        let entry = |arguments: Vec<String>| {
            let program = self.launch.program.to_string();
            let mut entry = match facts.has_arguments_key {
                true => json!({"command": program, "args": arguments}),
                false => json!({"command": ([vec![program], arguments].concat())}),
            };
            for (key, value) in (facts.server_keys)().as_object().into_iter().flatten() {
                entry[key] = value.clone();
            }
            entry
        };
        let memory = (SERVER.into(), entry(self.launch.server(facts.max_result_bytes)));
        let intake = || (INTAKE.into(), entry(self.launch.intake(self.client.as_str())));
        [memory].into_iter().chain(self.parts.intake.then(intake)).collect()
    }

    /// The settings for the client's file of servers.
    pub fn server_settings(&self) -> Value {
        json!({self.client.facts().servers_key: self.servers()})
    }

    /// [`server_settings`](Self::server_settings) as TOML, for the client that reads TOML.
    pub fn server_settings_as_toml(&self) -> Option<String> {
        (self.client == Client::Codex).then(|| document::toml_text(&self.server_settings()))
    }

    /// The settings for the client's file of hooks, if it gets hooks.
    pub fn hook_settings(&self) -> Option<Value> {
        let hooks = self.client.facts().hooks.as_ref().filter(|_| self.parts.has_hooks())?;
        let shell = if hooks.uses_powershell_on_windows { Shell::NATIVE } else { Shell::Posix };
        let stops = self.parts.guard.is_some_and(GuardMode::stops);

        let events = hooks.events.iter().filter(|event| self.parts.need(self.client, event.moment));
        let events = events.map(|event| {
            // With the flag, an event that is too large to read would be answered with a stop.
            let guard = self.parts.guard.filter(|_| event.moment.is_guarded());
            let mut command = self.hook_launch.hook(self.client.as_str(), shell);
            command.extend(guard.map(|mode| format!(" {}", mode.flag())));
            let mut entry = match hooks.dialect {
                Dialect::Cursor if stops && event.moment != Moment::Start => {
                    json!({"command": command, FAIL_CLOSED: true})
                }
                Dialect::Cursor => json!({"command": command}),
                _ if shell == Shell::PowerShell && self.client.has(Quirk::NamesShell) => {
                    json!({"hooks": [{"type": "command", "command": command, "shell": "powershell"}]})
                }
                _ => json!({"hooks": [{"type": "command", "command": command}]}),
            };
            if let Some(matcher) = event.matcher {
                entry["matcher"] = matcher.into();
            }
            (event.name.to_owned(), json!([entry]))
        });
        let events: Map<_, _> = events.collect();
        Some(match hooks.dialect {
            Dialect::Claude | Dialect::Copilot => json!({"hooks": events}),
            Dialect::Cursor => json!({"version": 1, "hooks": events}),
        })
    }
}
