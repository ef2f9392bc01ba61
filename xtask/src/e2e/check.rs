use std::fmt;

use super::Tool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Check {
    /// ruff and mypy over xtask/scripts
    Lint,
    /// Real READMEs, signed with openssl, and read by the Python SDK
    Readmes,
    /// Receipts that two other implementations wrote
    Receipts,
    /// The standard workload builds whole
    Workload,
    /// Other tools' exports import as expected
    Exports,
    /// The guards, metrics, log and shutdown of the HTTP server
    Guards,
    /// The official SDKs, over both transports and every revision
    Sdks,
    /// The MCP conformance scenarios for a server that has only tools
    Conformance,
    /// Two replicas behind nginx, and the pull-request check, from the files in config/
    Replicas,
    /// The review report in Chromium, full of hostile text
    Report,
    /// A draft from the real llama-server
    Refine,
    /// On request: binaries from `cargo install --git` and from the package archives
    Install,
    /// On request: the HTTP server under wrk
    Load,
}

impl Check {
    pub(super) fn is_opt_in(self) -> bool {
        matches!(self, Self::Install | Self::Load)
    }

    pub(super) fn needs_shared(self) -> bool {
        matches!(self, Self::Receipts | Self::Workload | Self::Exports | Self::Refine | Self::Load)
    }

    /// What it needs besides Python.
    pub(super) fn tools(self) -> &'static [Tool] {
        match self {
            Self::Sdks | Self::Conformance => &[Tool::Node, Tool::NodePackages],
            Self::Replicas => &[Tool::Nginx],
            Self::Report => &[Tool::Chromium],
            Self::Refine => &[Tool::LlamaServer, Tool::Model],
            Self::Load => &[Tool::Wrk],
            _ => &[],
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[test]
fn every_check_has_its_script() {
    for check in <Check as clap::ValueEnum>::value_variants() {
        assert!(super::scripts().join(format!("e2e/{check}.py")).is_file(), "{check}");
    }
}
