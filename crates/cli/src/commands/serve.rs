use std::{
    io,
    net::{SocketAddr, TcpListener},
    num::NonZeroU32,
    time::Duration,
};

use camino::Utf8PathBuf;
use clap::builder::RangedU64ValueParser;
use parking_lot::Mutex;
use ziggurat::{
    Diagnostic, Limit, Step, Vault, files,
    recall::projects_of,
    serve::{
        DEFAULT_CALLS_PER_SECOND, IntakeOptions, MIN_RESULT_BYTES, Options, ServedLog, ServerEvent,
        http, stdio,
    },
    sync::{Background, Occasion},
    text,
};

use super::team::sync_starter;
use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    options::is_stdout,
    steps,
    terminal::Terminal,
};

/// How many different warnings are printed. Each is printed only once.
const MAX_WARNINGS: usize = 64;
/// How often a server looks whether a sync is due.
const LONGEST_PAUSE_SECONDS: u64 = 30;

#[derive(clap::Args)]
pub(crate) struct McpArgs {
    /// Serve stateless streamable HTTP at this address, such as 127.0.0.1:8765, instead of stdio
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// The file with the bearer token, which any address but loopback needs
    #[arg(long, requires = "http", value_name = "FILE")]
    token_file: Option<Utf8PathBuf>,
    /// Also accept this name in the Host header; may be repeated
    #[arg(long, requires = "http", value_name = "NAME")]
    allow_host: Vec<String>,
    /// Append a JSON line for each page served, with no query or text; with --http, - is stdout
    #[arg(long, value_name = "FILE")]
    log: Option<Utf8PathBuf>,
    /// Give five short hits, with only a path, a title, an excerpt and the date signed
    #[arg(long)]
    compact: bool,
    /// Give this project's pages beside the shared ones, unless a call names another
    /// [default: the project of this folder, or none over HTTP]
    #[arg(long, env = "ZIGGURAT_PROJECT", hide_env_values = true, value_name = "NAME")]
    project: Option<String>,
    /// Keep each result within this size, for a client that cuts longer ones
    #[arg(long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(MIN_RESULT_BYTES as u64..))]
    max_result_bytes: Option<usize>,
    /// The most calls a second
    #[arg(long, default_value_t = DEFAULT_CALLS_PER_SECOND, value_name = "N")]
    rate_limit: NonZeroU32,
}

#[derive(clap::Args)]
pub(crate) struct IntakeArgs {
    /// Who the notes say wrote them; nothing verifies it
    #[arg(long, default_value = "agent", value_name = "NAME")]
    label: String,
    /// The project that every note is for [default: the project of this folder]
    #[arg(long, env = "ZIGGURAT_PROJECT", hide_env_values = true, value_name = "NAME")]
    project: Option<String>,
    /// Changes nothing, since notes are always screened. Installed settings pass it.
    #[arg(long = "screen", hide = true)]
    _screen: bool,
    /// The most notes a minute
    #[arg(long, default_value = "60", value_name = "N")]
    rate_limit: NonZeroU32,
}

pub(crate) fn mcp(context: &Context, args: McpArgs) -> Result {
    let log = match &args.log {
        None => None,
        Some(file) if !is_stdout(file) => Some(context.vault.served_log(file)?),
        Some(_) if args.http.is_some() => Some(ServedLog::new(io::stdout(), "stdout".into())),
        Some(_) => return Err(Failure::usage("stdout carries the protocol: give --log a file")),
    };
    // Over HTTP it serves many people, and has its log for that.
    let counted_in = args.http.is_none().then(|| context.vault.clone());
    let observer =
        Observer { terminal: Terminal::new(false), log, counted_in, warned: Mutex::default() };
    keep_synced(&context.vault);
    let mut options = Options::default();
    (options.compact, options.project) = (args.compact, args.project);
    options.max_result_bytes = args.max_result_bytes;
    // Over HTTP, the server's folder says nothing about where its agents work.
    if args.http.is_none() {
        options.folder_projects = projects_of(".".as_ref());
        options.workplace = ziggurat::recall::Workplace::around(".".as_ref());
    }
    let server = context.vault.mcp_server(move |event| observer.on(event)).with_options(options);
    let warm_up = || {
        // Loads while the client shakes hands. An error is reported, and the server stays up.
        let server = server.clone();
        std::thread::spawn(move || server.check());
    };

    let Some(address) = args.http else {
        warm_up();
        return ended(stdio::serve(server, args.rate_limit));
    };
    let token =
        args.token_file.map(|file| files::read_text(&file, Limit::KEY_MATERIAL)).transpose()?;
    let access = http::Access::new(address, token.as_deref())?.allowing_hosts(args.allow_host);
    let unusable = |error| {
        Failure::new(
            "http.listen",
            format!("cannot listen at {address}: {error}"),
            "choose another address",
        )
    };
    let listener = TcpListener::bind(address).map_err(unusable)?;
    context
        .terminal
        .err
        .line(format_args!("listening at http://{}/mcp", listener.local_addr().map_err(unusable)?));
    warm_up();
    ended(http::serve(server, listener, access, args.rate_limit))
}

pub(crate) fn intake(context: &Context, args: IntakeArgs) -> Result {
    let mut options = IntakeOptions::default();
    (options.label, options.notes_per_minute) = (args.label, args.rate_limit);
    options.project = args.project.filter(|name| !name.is_empty());
    let sync = sync_starter(&context.vault);
    let server = context.vault.observed_intake_server(&options, move || sync(Occasion::Note))?;
    ended(stdio::serve(server, DEFAULT_CALLS_PER_SECOND))
}

/// Some clients have no hooks, and a replica has no client, so a server starts syncs too.
fn keep_synced(vault: &Vault) {
    let sync = sync_starter(vault);
    let pause = Duration::from_secs(Background::interval().0.clamp(1, LONGEST_PAUSE_SECONDS));
    std::thread::spawn(move || {
        loop {
            sync(Occasion::Routine);
            std::thread::sleep(pause);
        }
    });
}

fn ended(served: io::Result<()>) -> Result {
    served.map(|()| Outcome::Success).map_err(|error| {
        Failure::new("mcp.failed", format!("the server stopped: {error}"), "start it again")
    })
}

fn address(typed: &str) -> std::result::Result<SocketAddr, &'static str> {
    let numeric =
        typed.strip_prefix("localhost:").map_or(typed.into(), |port| format!("127.0.0.1:{port}"));
    numeric.parse().map_err(|_| "expected an IP address and a port, such as 127.0.0.1:8765")
}

struct Observer {
    terminal: Terminal,
    log: Option<ServedLog>,
    counted_in: Option<Vault>,
    warned: Mutex<Vec<String>>,
}

impl Observer {
    fn on(&self, event: ServerEvent<'_>) {
        if let (ServerEvent::Given { paths }, Some(vault)) = (event, &self.counted_in) {
            vault.count_given(paths);
        }
        let logged = self.log.as_ref().map_or(Ok(()), |log| log.record(event));
        let warning = match (event, logged) {
            (_, Err(error)) => format!("the log was not written: {error}"),
            (ServerEvent::Withheld { path }, _) => {
                let explain = steps::render(&Step::Explain { page: path.to_string() });
                format!("withheld {path}: `{explain}` says why")
            }
            (ServerEvent::Refused { error }, _) => {
                let advice = error.advice();
                let hint = steps::hint(&advice.hint, advice.step.as_ref());
                format!("{error} [{}]; {hint}", error.code())
            }
            (ServerEvent::Notice { text }, _) => text.into(),
            _ => return,
        };
        // A client may never read stderr, and a full pipe would stop the server.
        let mut warned = self.warned.lock();
        if warned.len() < MAX_WARNINGS && !warned.contains(&warning) {
            self.terminal.warn(text::first_chars(&warning, 400));
            warned.push(warning);
        }
    }
}
