use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{PathError, Shell, Timestamp};
use ziggurat_gold::{Survey, VaultSnapshot};
use ziggurat_state::{Home, Site};
use ziggurat_vault::{Config, Root};

use crate::{
    failure::{Failure, Result},
    host,
    options::Global,
    terminal::Terminal,
};

/// The vault that a command works on.
pub(crate) struct Context {
    pub(crate) vault: ziggurat::Vault,
    pub(crate) root: Root,
    pub(crate) site: Site,
    pub(crate) terminal: Terminal,
    pub(crate) now: Timestamp,
    /// Whether a command that is printed needs `--root` to find this vault.
    root_was_given: bool,
}

impl Context {
    /// Finds the vault and reads nothing in it, for commands that must outlive its faults.
    pub(crate) fn find(global: &Global, terminal: &Terminal) -> Result<Self> {
        let builder = global.builder().defer_checks();
        let vault = match &global.root {
            Some(path) => builder.open(path)?,
            None => builder.discover(".")?,
        };
        crate::steps::aim_at(&vault);
        let root = Root::open(global.root.as_deref().unwrap_or(vault.path()))?;
        let [(_, state), (_, cache)] = host::folders()?;
        let site = Site::new(root.reader(), Home::new(&state, &cache))
            .pinned(&global.trust_pin)
            .with_floors(&global.history_floor);
        Ok(Self {
            vault,
            root,
            site,
            terminal: *terminal,
            now: host::now(),
            root_was_given: global.root.is_some(),
        })
    }

    /// Finds the vault, and refuses it if its configuration is invalid or not the pinned one.
    pub(crate) fn open(global: &Global, terminal: &Terminal) -> Result<Self> {
        let context = Self::find(global, terminal)?;
        context.vault.require_valid_config()?;
        Ok(context)
    }

    pub(crate) fn config(&self) -> Result<Config> {
        Ok(self.site.vault().config()?)
    }

    pub(crate) fn evidence(&self) -> Result<VaultSnapshot> {
        Ok(VaultSnapshot::take(&self.site.clone().with_saved_file_cache())?)
    }

    pub(crate) fn survey(&self) -> Result<Survey> {
        Ok(Survey::take(self.evidence()?, self.now))
    }

    /// The reviewer to put into a printed command.
    pub(crate) fn reviewer(&self) -> String {
        let policy = self.site.vault().policy(&[]).ok();
        Shell::NATIVE
            .quote(policy.as_ref().and_then(|policy| policy.sole_reviewer()).unwrap_or("NAME"))
    }

    /// A command on this vault, as a person would type it.
    pub(crate) fn command(&self, arguments: impl std::fmt::Display) -> String {
        let mut command = format!("ziggurat {arguments}");
        self.aim(&mut command);
        command
    }

    /// Makes sure that a printed command finds this vault.
    pub(crate) fn aim(&self, command: &mut String) {
        if self.root_was_given {
            command.extend([" --root ", &Shell::NATIVE.quote(self.root.path().as_str())]);
        }
    }

    /// A path from the top of the vault, for one that was typed that way, from the working
    /// folder, or in full. Links are resolved only on the way to the vault, never inside it.
    pub(crate) fn in_vault(&self, typed: &str) -> String {
        let parts =
            |path: &Utf8Path| path.iter().filter(|part| *part != ".").collect::<Vec<_>>().join("/");
        let from_here = camino::absolute_utf8(typed).ok().and_then(|full| {
            let is_root = |folder: &&Utf8Path| {
                host::resolve(folder).is_ok_and(|real| real == self.root.path())
            };
            let inside = full.strip_prefix(full.ancestors().filter(is_root).last()?).ok()?;
            (Utf8Path::new(typed).is_absolute() || full.is_symlink() || full.exists())
                .then(|| parts(inside))
        });
        from_here.unwrap_or_else(|| parts(Utf8Path::new(typed)))
    }

    pub(crate) fn parse_path<P: std::str::FromStr<Err = PathError>>(
        &self,
        typed: &str,
    ) -> Result<P> {
        let invalid = |rule| {
            Failure::new("path.invalid", format!("{typed}: {rule}"), "give a path inside the vault")
        };
        self.in_vault(typed).parse().map_err(invalid)
    }

    /// A file that is to be written, once its folder is known to be none of the vault's own.
    pub(crate) fn output_file(
        &self,
        path: &Utf8Path,
    ) -> Result<(ziggurat_vault::OutputFolder, String)> {
        let path: Utf8PathBuf = host::resolve(path)?;
        let (folder, name) =
            path.parent().zip(path.file_name()).ok_or_else(|| Failure::usage("name a file"))?;
        Ok((self.root.output_folder(folder)?, name.into()))
    }
}
