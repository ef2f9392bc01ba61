//! The read-only MCP server over Gold.
//!
//! An [`McpServer`] holds only a [`GoldReader`](ziggurat_index::GoldReader), so it can neither
//! write the vault nor reach Bronze or Silver text. Run it with [`stdio::serve`] or
//! [`http::serve`], or mount an [`http::McpService`] in your own router. The separate server
//! that takes notes is in [`intake`].
//!
//! ```
//! use ziggurat_mcp::McpServer;
//!
//! let tools = McpServer::tools();
//! let names: Vec<_> = tools.iter().map(|tool| tool.name.as_ref()).collect();
//! assert_eq!(names, ["search_context", "read_context", "list_context", "recall_context"]);
//! ```

mod event;
pub mod http;
pub mod intake;
mod metrics;
mod options;
mod rate;
mod served_log;
mod server;
pub mod stdio;
pub mod tool;
mod toolbox;
mod tools;

pub use rate::{DEFAULT_CALLS_PER_SECOND, RateLimit};
pub use served_log::ServedLog;
pub use {
    event::ServerEvent,
    options::{MIN_RESULT_BYTES, Options},
    server::{McpServer, refusal_for_agent},
    toolbox::{ToolDefinition, Toolbox},
};
