//! The signed text that an agent is given without asking for it.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault, recall::{Conversation, Request, projects_of}};
//!
//! let (vault, mut conversation) = (Vault::open("memory", Trust::remembered())?, Conversation::default());
//! let (mut request, projects) = (Request::default(), projects_of(".".as_ref()));
//! request.folder_projects = &projects;
//! print!("{}", vault.recall(&request, &mut conversation)?.text);
//! request.prompt = Some("When may we deploy?");
//! print!("{}", vault.recall(&request, &mut conversation)?.text);
//! # Ok::<(), ziggurat::Error>(())
//! ```

pub use ziggurat_canon::project::{Scope, stands_for};
pub use ziggurat_recall::{
    Conversation, Extent, Given, GivenPage, GivenText, Notice, Recall, Request, Why,
};

use crate::{Result, Vault};
pub use ziggurat_checkout::{project_of, projects_of};

impl Vault {
    /// With no prompt, the `always` pages and the titles of the others. With one, at most three
    /// relevant passages. Each is verified for this call, and none is given twice in a conversation.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, or with `index.missing` if the vault was never built.
    pub fn recall(&self, request: &Request<'_>, conversation: &mut Conversation) -> Result<Recall> {
        Ok(Recall::gather(self.gold_reader(), request, conversation, self.now())?)
    }

    /// What the hook gave in the last conversation on this machine, and why.
    pub fn last_conversation(&self) -> Option<Given> {
        ziggurat_recall::last_conversation(self.site())
    }
}
