//! The read-only MCP surface over Gold.
//!
//! A [`MemoryServer`] has two tools and holds only a [`GoldReader`](ziggurat_index::GoldReader),
//! so it can neither write the vault nor reach Bronze or Silver text. Serve it with
//! [`stdio::serve`] or [`http::serve`].
//!
//! ```
//! use ziggurat_mcp::MemoryServer;
//!
//! let tools = MemoryServer::tools();
//! let names: Vec<_> = tools.iter().map(|tool| tool.name.as_ref()).collect();
//! assert_eq!(names, ["search_context", "read_context"]);
//! ```

pub mod http;
mod metrics;
mod rate;
mod server;
pub mod stdio;
pub mod tool;
mod tools;

pub use rate::{DEFAULT_CALLS_PER_SECOND, RateLimit};
pub use server::{Clock, Event, MemoryServer};
