//! The local model servers that this machine lets a vault use.

use ziggurat_index::check_endpoint;
use ziggurat_state::Endpoints;
pub use ziggurat_state::{Endpoint, EndpointChoice, Purpose};

use crate::{Error, Result, Vault};

impl Vault {
    /// The server that is used for a purpose, or the one that the vault suggests in vain.
    ///
    /// # Errors
    ///
    /// Fails if the vault's settings or the state folder cannot be read.
    pub fn endpoint(&self, purpose: Purpose) -> Result<EndpointChoice> {
        Ok(Endpoints::load(self.site())?.choose(&self.config()?.adapters, purpose))
    }

    /// Uses this server on this machine or, given none, forgets the one that was accepted. One
    /// that the vault suggests is used for as long as it does. Any other overrides the vault's.
    ///
    /// # Errors
    ///
    /// Fails with `invalid_endpoint` unless the URL is plain HTTP on loopback, and as
    /// [`endpoint`](Self::endpoint) does.
    pub fn set_endpoint(&self, purpose: Purpose, endpoint: Option<Endpoint>) -> Result<()> {
        let invalid = |rule| Error::new("invalid_endpoint", rule, "name a server on this machine");
        endpoint.iter().try_for_each(|it| check_endpoint(&it.url)).map_err(invalid)?;
        Ok(Endpoints::set(self.site(), &self.config()?.adapters, purpose, endpoint)?)
    }
}
