//! Anthropic's memory tool, over a vault.
//!
//! The model sees a folder, `/memories`. It holds the signed pages, each verified when it is read,
//! and above them the drafts that this one conversation wrote. A draft lives in a [`MemoryFiles`]
//! and in one note in the inbox, which nothing serves. So no other conversation sees its text or
//! its name before a reviewer has signed it.
//!
//! ```
//! use ziggurat_memory_tool::Command;
//!
//! assert!(Command::parse(r#"{"command": "view", "path": "/memories"}"#).is_ok());
//! let refusal = Command::parse(r#"{"command": "view", "path": "/memories/../config"}"#);
//! assert_eq!(refusal.unwrap_err().code, "memory.path");
//! ```

mod change;
mod command;
mod edit;
mod error;
mod files;
mod name;
mod view;

pub use command::Command;
pub use files::{Answer, MemoryFiles, Surroundings};
