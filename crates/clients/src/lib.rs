//! What Ziggurat knows about agent clients: where their settings are, and how their hooks talk.
//!
//! All that differs between clients is one table of data, behind [`Client`]. A [`Setup`] turns it
//! into settings, which a [`Connector`] merges into a person's own files. [`hook`] reads a client's
//! events and writes answers to them, and a [`ConversationStore`] remembers between events.
//!
//! ```
//! use ziggurat_clients::{Client, hook::{Answer, Event}};
//!
//! let event = Event::parse(Client::Gemini, br#"{"hook_event_name": "BeforeAgent"}"#)?;
//! let answer = Answer { for_agent: "Water at sunrise.".into(), ..Answer::default() };
//! let json = answer.to_json(Client::Gemini, event.moment());
//! assert_eq!(json["hookSpecificOutput"]["additionalContext"], "Water at sunrise.");
//! # Ok::<(), ziggurat_clients::Error>(())
//! ```

mod additions;
mod answer;
mod connection;
mod connector;
mod conversations;
mod disk;
mod document;
mod entries;
mod error;
mod history;
pub mod hook;
mod hooks_off;
mod install;
mod installed;
mod own_memory;
mod reinstall;
mod settings_file;
mod setup;
mod surrogates;
mod table;
mod tool_call;
mod transaction;
mod transcript;
mod turn;
mod user;
mod vaults;

pub use additions::Additions;
pub use connection::Connection;
pub use connector::Connector;
pub use conversations::ConversationStore;
pub use error::Error;
pub use hooks_off::HooksOff;
pub use install::SettingsChange;
pub use installed::Installed;
pub use setup::{GuardMode, Parts, Setup};
pub use surrogates::without_lone_surrogates;
pub use table::Client;
pub use user::User;
pub use vaults::pin_site;
