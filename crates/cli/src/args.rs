use clap::{Parser, Subcommand};

use crate::commands::{
    audit, build, connect, eval, import, ingest, meta, page, query, refine, request, review, serve,
    trust,
};
use crate::options::Global;

/// A human-gated memory firewall for AI agents: only pages that a reviewer signed are served.
#[derive(Parser)]
#[command(name = "ziggurat", version)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) global: Global,
    #[command(subcommand)]
    pub(crate) command: Command,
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
    /// Print or install a client's configuration, with the trust pin
    Connect(connect::Args),
    /// Print completions for a shell
    Completions(meta::CompletionArgs),
    /// Print the manual page
    Man,
    /// Convert one document from standard input; `import` runs this in a child process
    #[command(name = import::CHILD_COMMAND, hide = true)]
    Convert { format: String },
}
