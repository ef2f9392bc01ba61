use std::{
    fs::File,
    io::{self, Write},
    net::{SocketAddr, TcpListener},
    num::NonZeroU32,
    sync::Arc,
};

use camino::Utf8PathBuf;
use parking_lot::Mutex;
use serde_json::json;
use ziggurat_canon::{Diagnostic, Limit};
use ziggurat_index::GoldReader;
use ziggurat_intake::{Intake, IntakeServer};
use ziggurat_mcp::{DEFAULT_CALLS_PER_SECOND, Event, MemoryServer, http, stdio};

use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    host,
    terminal::Terminal,
};

/// How many different warnings are kept, so that a lasting fault is reported once.
const MAX_WARNINGS: usize = 64;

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
    /// Append a JSON line for each page served, with no query or text
    #[arg(long, value_name = "FILE")]
    log: Option<Utf8PathBuf>,
    /// The most calls a second
    #[arg(long, default_value_t = DEFAULT_CALLS_PER_SECOND, value_name = "N")]
    rate_limit: NonZeroU32,
}

#[derive(clap::Args)]
pub(crate) struct IntakeArgs {
    /// Who the notes say wrote them; nothing verifies it
    #[arg(long, default_value = "agent", value_name = "NAME")]
    label: String,
    /// The most notes a minute
    #[arg(long, default_value = "60", value_name = "N")]
    rate_limit: NonZeroU32,
}

pub(crate) fn mcp(context: &Context, args: McpArgs) -> Result {
    let log = args.log.map(|path| {
        context
            .output_file(&path)
            .and_then(|(folder, name)| host::append_to(&folder.path().join(name)))
    });
    let observer = Observer {
        terminal: Terminal::new(false),
        log: log.transpose()?,
        warned: Mutex::default(),
    };
    let server = MemoryServer::new(
        GoldReader::new(context.site.clone()),
        Arc::new(host::now),
        move |event| observer.on(event),
    );
    let warm_up = || {
        // Loads while the client shakes hands. A fault is reported, and the server stays up.
        let server = server.clone();
        std::thread::spawn(move || server.check());
    };

    let Some(address) = args.http else {
        warm_up();
        return ended(stdio::serve(server, args.rate_limit));
    };
    let token =
        args.token_file.map(|file| host::read_text(&file, Limit::KEY_MATERIAL)).transpose()?;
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
    let intake = Intake::new(context.root.reader(), context.root.inbox_writer(), args.label);
    ended(stdio::serve(
        IntakeServer::new(intake, Arc::new(host::now), args.rate_limit),
        DEFAULT_CALLS_PER_SECOND,
    ))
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
    log: Option<File>,
    warned: Mutex<Vec<String>>,
}

impl Observer {
    fn on(&self, event: Event<'_>) {
        let warning = match (event, self.log.as_ref()) {
            (Event::Served { at, tool, path, content_sha256 }, Some(mut log)) => {
                let line =
                    json!({"at": at, "tool": tool, "path": path, "content_sha256": content_sha256});
                let Err(error) = log.write_all(format!("{line}\n").as_bytes()) else { return };
                format!("the log was not written: {error}")
            }
            (Event::Withheld { path }, _) => {
                format!("withheld {path}: `ziggurat explain` says why")
            }
            (Event::Refused { error }, _) => {
                format!("{error} [{}]; {}", error.code(), error.hint())
            }
            (Event::Notice { text }, _) => text.into(),
            _ => return,
        };
        // A client may never read stderr, and a full pipe would stop the server.
        let mut warned = self.warned.lock();
        if warned.len() < MAX_WARNINGS && !warned.contains(&warning) {
            self.terminal.warn(ziggurat_canon::text::first_chars(&warning, 400));
            warned.push(warning);
        }
    }
}
