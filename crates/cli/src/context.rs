use ziggurat::Vault;

use crate::{failure::Result, options::Global, steps, terminal::Terminal};

/// The vault that a command works on, and where it prints.
pub(crate) struct Context {
    pub(crate) vault: Vault,
    pub(crate) terminal: Terminal,
}

impl Context {
    /// Finds the vault and reads nothing in it, for commands that must work in a broken vault.
    pub(crate) fn find(global: &Global, terminal: &Terminal) -> Result<Self> {
        let builder = global.builder().defer_checks();
        let vault = match &global.root {
            Some(path) => builder.open(path)?,
            None => builder.discover(".")?,
        };
        steps::aim_at(&vault);
        Ok(Self { vault, terminal: *terminal })
    }

    /// Finds the vault, and refuses it if its configuration is invalid or not the pinned one.
    pub(crate) fn open(global: &Global, terminal: &Terminal) -> Result<Self> {
        let context = Self::find(global, terminal)?;
        context.vault.require_valid_config()?;
        Ok(context)
    }
}
