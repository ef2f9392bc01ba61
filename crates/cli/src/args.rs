use camino::Utf8PathBuf;
use clap::{Args, Parser, Subcommand};
use ziggurat_canon::{InvalidHash, Sha256};

use crate::commands::{
    audit, build, connect, eval, import, ingest, meta, page, query, refine, request, review, serve,
    trust,
};

/// A human-gated memory firewall for AI agents: only pages that a reviewer signed are served.
#[derive(Parser)]
#[command(name = "ziggurat", version)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) global: Global,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Global {
    /// The vault [default: the nearest at or above the working folder]
    #[arg(long, global = true, env = "ZIGGURAT_ROOT", hide_env_values = true, value_name = "DIR")]
    pub(crate) root: Option<Utf8PathBuf>,
    /// Print results and errors as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Refuse a trust policy with any other fingerprint; may be repeated
    #[arg(
        long,
        global = true,
        env = "ZIGGURAT_TRUST_PIN",
        hide_env_values = true,
        value_name = "HEX"
    )]
    #[arg(value_delimiter = ',', value_parser = pin)]
    pub(crate) trust_pin: Vec<Sha256>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Create what a vault lacks, with an empty trust policy
    Init,
    /// Convert notes, documents and other tools' exports into inbox files
    Import(import::Args),
    /// Capture inbox files as Bronze evidence
    Ingest(ingest::Args),
    /// Ask a local model for a draft, and stage it as a Silver proposal
    Refine(refine::Args),
    /// List, show or dismiss what waits for a reviewer
    Review(review::Args),
    /// Draft a page from a proposal or from records
    Page(page::Args),
    /// Prepare a receipt, and print the line with which you sign it
    Request(request::Args),
    /// Show the trust policy, write an entry for it, or clear this machine's memory
    #[command(subcommand)]
    Trust(trust::Command),
    /// Apply the admission rules and write the indexes
    Build(build::Args),
    /// Search, verifying every hit
    Query(query::Args),
    /// Say what needs attention, each with the next command
    Status,
    /// Show every rule that a page passes or fails
    Explain(audit::Subject),
    /// Show who signed a page on which evidence, or what rests on a source
    Trace(audit::Subject),
    /// Verify everything from scratch; exit 1 on a finding
    Check(audit::CheckArgs),
    /// Check the indexes against the tier rules, and score search
    Eval(eval::Args),
    /// Serve Gold, read-only, over MCP
    Mcp(serve::McpArgs),
    /// Run the separate MCP server that only adds notes to the inbox
    Intake(serve::IntakeArgs),
    /// Print an MCP client's configuration, with the trust pin
    Connect(connect::Args),
    /// Print completions for a shell
    Completions(meta::CompletionArgs),
    /// Print the manual page
    Man,
    /// Convert one document from standard input; `import` runs this in a child process
    #[command(name = import::CHILD_COMMAND, hide = true)]
    Convert { format: String },
}

fn pin(typed: &str) -> Result<Sha256, InvalidHash> {
    typed.trim().to_ascii_lowercase().parse()
}

/// Parses one of a type's fixed words, and lists them in help and completions.
macro_rules! one_of {
    ($words:ty) => {
        clap::builder::TypedValueParser::try_map(
            clap::builder::PossibleValuesParser::new(
                <$words>::ALL.iter().map(|word| word.as_str()),
            ),
            |word| word.parse::<$words>(),
        )
    };
}
pub(crate) use one_of;
