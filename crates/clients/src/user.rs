use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use ziggurat_vault::host;

use crate::{Client, Error, disk, table::Place};

/// The person whose clients are set up: the folders in which their settings are.
#[derive(Clone, Debug)]
pub struct User {
    home: Utf8PathBuf,
    settings: Utf8PathBuf,
    /// Where Windows keeps the folders of packaged programs.
    packages: Option<Utf8PathBuf>,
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
            packages: variable("LOCALAPPDATA").map(|it| Utf8Path::new(&it).join("Packages")),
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

    /// The script that runs a client's hooks, and the text that it should have.
    pub(crate) fn plugin(&self, client: Client) -> Option<(Utf8PathBuf, &'static str)> {
        Some((self.hooks_file(client)?.with_extension("js"), client.plugin()?))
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
            let mut folders = hooks.iter().chain([&servers]).filter_map(|file| file.parent());
            servers.exists()
                || folders.any(|folder| folder != self.home && folder.is_dir())
                || self.path.iter().any(is_in)
        };
        Client::ALL.iter().copied().filter(is_used).collect()
    }

    /// Whether a variable names the folder of this client's settings.
    pub(crate) fn is_moved(&self, client: Client) -> bool {
        let place = client.facts().servers_file;
        matches!(place, Place::Movable { variable, .. } if self.moved.contains_key(variable))
    }

    pub(crate) fn locate(&self, place: Place) -> Utf8PathBuf {
        match place {
            Place::Home(path) => self.home.join(path),
            Place::Settings(path) => self.settings.join(path),
            Place::Packaged { family, path } => {
                let is_its =
                    |it: &Utf8PathBuf| it.file_name().is_some_and(|it| it.starts_with(family));
                let packages = self.packages.iter().flat_map(|it| disk::entries(it)).filter(is_its);
                let mut files = packages.map(|it| it.join("LocalCache/Roaming").join(path));
                // Windows shows it the system's file for as long as the package has none.
                let usual = self.settings.join(path);
                files.find(|own| own.exists() || !usual.exists()).unwrap_or(usual)
            }
            Place::Movable { variable, path, usual } => {
                self.moved.get(variable).map_or_else(|| self.home.join(usual), |it| it.join(path))
            }
        }
    }
}
