//! The read-only MCP server over Gold.
//!
//! An [`McpServer`] holds only a [`GoldReader`](ziggurat_index::GoldReader), so it can neither
//! write the vault nor reach Bronze or Silver text. Run it with [`stdio::serve`] or
//! [`http::serve`], or mount an [`http::McpService`] in your own router.
//!
//! ```
//! use ziggurat_mcp::McpServer;
//!
//! let tools = McpServer::tools();
//! let names: Vec<_> = tools.iter().map(|tool| tool.name.as_ref()).collect();
//! assert_eq!(names, ["search_context", "read_context", "list_context"]);
//! ```
//!
//! Without the default feature `memory`, the crate has only what another server needs: [`tool`],
//! [`stdio`] and [`RateLimit`]. It then links no search engine.

#[cfg(feature = "memory")]
mod event;
#[cfg(feature = "memory")]
pub mod http;
#[cfg(feature = "memory")]
mod metrics;
#[cfg(feature = "memory")]
mod options;
mod rate;
#[cfg(feature = "memory")]
mod server;
pub mod stdio;
pub mod tool;
#[cfg(feature = "memory")]
mod tools;

pub use rate::{DEFAULT_CALLS_PER_SECOND, RateLimit};
#[cfg(feature = "memory")]
pub use {
    event::Event,
    options::{MIN_RESULT_BYTES, Options},
    server::McpServer,
};

/// Tells the time of each request.
pub type Clock = std::sync::Arc<dyn Fn() -> ziggurat_canon::Timestamp + Send + Sync>;

/// The earlier name of [`McpServer`].
#[cfg(feature = "memory")]
#[deprecated(note = "renamed to `McpServer`")]
pub type MemoryServer = McpServer;
