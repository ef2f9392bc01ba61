use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use ziggurat_vault::host;

use crate::{Client, Error, table::Place};

/// The person whose clients are set up: the folders in which their settings are.
#[derive(Clone, Debug)]
pub struct User {
    home: Utf8PathBuf,
    settings: Utf8PathBuf,
    /// The folders that variables such as `CODEX_HOME` name.
    moved: BTreeMap<&'static str, Utf8PathBuf>,
    /// The folders in which their shell looks for a command.
    path: Vec<Utf8PathBuf>,
}

impl User {
    /// The person who runs this process.
    ///
    /// # Errors
    ///
    /// Fails if they have no home folder.
    pub fn current() -> Result<Self, Error> {
        let settings = dirs::config_dir().and_then(|folder| Utf8PathBuf::try_from(folder).ok());
        let (home, settings) = host::home().zip(settings).ok_or(Error::NoHome)?;
        Ok(Self::new(&home, &settings, host::variable))
    }

    /// A user with this home folder, and this folder for settings, such as `~/.config`.
    /// `variable` reads their environment, where some clients can be told to look elsewhere.
    pub fn new(
        home: &Utf8Path,
        settings: &Utf8Path,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let moved = Client::ALL.iter().filter_map(|client| match client.facts().servers_file {
            Place::Movable { variable: name, .. } => Some((name, variable(name)?.into())),
            _ => None,
        });
        let path = variable("PATH").unwrap_or_default();
        let path = std::env::split_paths(&path)
            .filter(|it| it.is_absolute())
            .flat_map(Utf8PathBuf::try_from);
        Self {
            home: home.into(),
            settings: settings.into(),
            moved: moved.collect(),
            path: path.collect(),
        }
    }

    /// The file in which a client lists its MCP servers.
    pub fn servers_file(&self, client: Client) -> Utf8PathBuf {
        self.locate(client.facts().servers_file)
    }

    /// The file in which a client lists its hooks, if it has any.
    pub fn hooks_file(&self, client: Client) -> Option<Utf8PathBuf> {
        client.facts().hooks.as_ref().map(|hooks| self.locate(hooks.file))
    }

    /// The clients that they seem to use: those with a folder of settings, or a command on the path.
    pub fn clients(&self) -> Vec<Client> {
        let is_used = |client: &Client| {
            let (servers, hooks) = (self.servers_file(*client), self.hooks_file(*client));
            let is_in = |folder: &Utf8PathBuf| {
                let mut names =
                    client.facts().program.into_iter().flat_map(|name| {
                        [name.into(), format!("{name}.exe"), format!("{name}.cmd")]
                    });
                names.any(|name: String| folder.join(name).is_file())
            };
            servers.exists()
                || hooks.unwrap_or(servers).parent().is_some_and(Utf8Path::is_dir)
                || self.path.iter().any(is_in)
        };
        Client::ALL.iter().copied().filter(is_used).collect()
    }

    /// Whether a variable names the folder of this client's settings.
    pub(crate) fn is_moved(&self, client: Client) -> bool {
        let place = client.facts().servers_file;
        matches!(place, Place::Movable { variable, .. } if self.moved.contains_key(variable))
    }

    fn locate(&self, place: Place) -> Utf8PathBuf {
        match place {
            Place::Home(path) => self.home.join(path),
            Place::Settings(path) => self.settings.join(path),
            Place::Movable { variable, path, usual } => {
                self.moved.get(variable).map_or_else(|| self.home.join(usual), |it| it.join(path))
            }
        }
    }
}
