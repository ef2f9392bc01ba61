//! The commands that a client starts: the two servers and the hook.

use camino::Utf8PathBuf;
use ziggurat_canon::{Sha256, Shell};

/// What every such command needs to find and check its vault, wherever it is started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The `ziggurat` binary.
    pub program: Utf8PathBuf,
    /// The vault.
    pub root: Utf8PathBuf,
    /// The accepted trust policies.
    pub pins: Vec<Sha256>,
    /// The receipts that the vault must hold.
    pub floors: Vec<Sha256>,
}

impl Launch {
    /// The arguments of the memory server, for a client that takes results of this size.
    pub fn server(&self, max_result_bytes: usize) -> Vec<String> {
        self.arguments(&["mcp", "--compact", "--max-result-bytes", &max_result_bytes.to_string()])
    }

    /// The arguments of the intake server, whose notes name `label` as their author.
    pub fn intake(&self, label: &str) -> Vec<String> {
        self.arguments(&["intake", "--screen", "--label", label])
    }

    /// The hook's command. It takes nothing from the environment, which a project's settings can
    /// change.
    pub fn hook(&self, client: &str, state: &str, cache: &str, shell: Shell) -> String {
        let arguments =
            self.arguments(&["hook", client, "--state-dir", state, "--cache-dir", cache]);
        let words = [self.program.to_string()].into_iter().chain(arguments);
        let command = words.map(|word| shell.quote(&word)).collect::<Vec<_>>().join(" ");
        if shell == Shell::PowerShell { format!("& {command}") } else { command }
    }

    /// The command that checks the working folder's instruction files against this vault.
    pub fn guard(&self) -> String {
        let words = self.arguments(&["ziggurat", "guard"]);
        words.iter().map(|word| Shell::NATIVE.quote(word)).collect::<Vec<_>>().join(" ")
    }

    /// Reads back a program and its arguments. With no `--root`, the root is empty.
    pub fn parse(words: &[String]) -> Option<Self> {
        let hashes = |flag| {
            let listed = values(words, flag).flat_map(|list| list.split(','));
            listed.filter_map(|hash| hash.to_ascii_lowercase().parse().ok()).collect()
        };
        Some(Self {
            program: words.first()?.into(),
            root: values(words, "--root").next().unwrap_or_default().into(),
            pins: hashes("--trust-pin"),
            floors: hashes("--history-floor"),
        })
    }

    fn arguments(&self, job: &[&str]) -> Vec<String> {
        let fixed = job.iter().copied().chain(["--root", self.root.as_str()]).map(String::from);
        let pins = self.pins.iter().flat_map(|pin| ["--trust-pin".into(), pin.to_string()]);
        let floors = self.floors.iter().flat_map(|it| ["--history-floor".into(), it.to_string()]);
        fixed.chain(pins).chain(floors).collect()
    }
}

/// The flag that makes a hook check instruction files.
pub fn guard_flag(only_warns: bool) -> &'static str {
    if only_warns { "--guard=warn" } else { "--guard" }
}

/// The words of a shell command, if it runs Ziggurat's hook and nothing else.
pub fn hook_words(command: &str) -> Option<Vec<String>> {
    let words = shlex::split(command.strip_prefix("& ").unwrap_or(command))?;
    let [program, job, ..] = &words[..] else { return None };
    let is_ours = program.trim_end_matches(".exe").ends_with("ziggurat")
        || values(&words, "--trust-pin").next().is_some();
    let is_alone = !words.iter().any(|word| matches!(&**word, "|" | "||" | "&&" | ";"));
    (job == "hook" && is_ours && is_alone).then_some(words)
}

fn values<'a>(words: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
}
