//! A bounded HTTP client for a model that runs on this machine.
//!
//! It speaks the OpenAI shapes of [`chat`] and [`embed`], as llama-server, Ollama and LM Studio
//! serve them. The server is not trusted: every exchange has one deadline and a size limit, no
//! redirect or proxy is followed, and no [`Error`] repeats what the server said.
//!
//! ```
//! use ziggurat_loopback::{ChatRequest, LoopbackUrl};
//!
//! assert!("http://localhost:8080/v1/chat/completions".parse::<LoopbackUrl>().is_ok());
//! let remote = "http://example.com/v1/chat/completions".parse::<LoopbackUrl>();
//! assert_eq!(remote.unwrap_err().code(), "invalid_endpoint");
//!
//! let request = ChatRequest {
//!     model: "local".into(),
//!     system: "Answer in JSON.".into(),
//!     user: "Name a colour.".into(),
//!     schema_name: "colour".into(),
//!     schema: serde_json::json!({"type": "object"}),
//!     max_tokens: 64,
//! };
//! assert_eq!(request.body()?["temperature"], 0);
//! # Ok::<(), ziggurat_loopback::Error>(())
//! ```

mod chat;
mod embed;
mod endpoint;
mod error;
mod exchange;
mod tokens;

pub use chat::{ChatRequest, chat};
pub use embed::embed;
pub use endpoint::LoopbackUrl;
pub use error::Error;

/// The most bytes in any request, and in the answer to a chat.
pub const MAX_BODY_BYTES: usize = 1 << 20;
