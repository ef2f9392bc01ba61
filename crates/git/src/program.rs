//! Which `git` is started, and in which environment.

use std::{collections::BTreeMap, env};

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_vault::host;

use crate::Error;

const SSH_AGENT: &str = "SSH_AUTH_SOCK";

/// What Git, SSH and credential helpers need to find a person's own settings and keys. A name that
/// ends in `_` stands for all that start with it. Others may hold secrets, so they are not saved.
const KEPT_VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "XDG_",
    "DBUS_SESSION_BUS_ADDRESS",
    "KRB5CCNAME",
    "GNUPGHOME",
    "GH_CONFIG_DIR",
    SSH_AGENT,
    "GIT_SSH",
    "GIT_SSH_",
    "GIT_SSL_",
    "GIT_CONFIG_",
    "GIT_EXEC_PATH",
    "SSL_CERT_",
    "CURL_CA_BUNDLE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SYSTEMROOT",
    "USERPROFILE",
    "USERNAME",
    "HOMEDRIVE",
    "HOMEPATH",
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
];

/// The `git` program with its whole environment, as they were when a person set them up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// Its absolute path.
    pub path: Utf8PathBuf,
    /// Every variable that it is given.
    pub environment: BTreeMap<String, String>,
}

impl Program {
    /// The `git` on this process's path. Call it only where a person typed the command, since a
    /// project's settings can change the environment of a hook.
    ///
    /// # Errors
    ///
    /// Fails if there is none.
    pub fn find() -> Result<Self, Error> {
        let is_kept = |name: &str| {
            let name = name.to_ascii_uppercase();
            KEPT_VARIABLES.iter().any(|it| name == *it || it.ends_with('_') && name.starts_with(it))
        };
        let texts = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let mut environment: BTreeMap<_, _> = texts.filter(|(name, _)| is_kept(name)).collect();

        // A relative folder would mean another one wherever a hook is started.
        let path = env::var_os("PATH").unwrap_or_default();
        let folders: Vec<_> = env::split_paths(&path).filter(|it| it.is_absolute()).collect();
        environment.retain(|name, _| !name.eq_ignore_ascii_case("PATH"));
        let joined = env::join_paths(&folders).ok().and_then(|it| it.into_string().ok());
        environment.insert("PATH".into(), joined.unwrap_or_default());

        let name = format!("git{}", env::consts::EXE_SUFFIX);
        let mut files = folders.iter().flat_map(|it| Utf8PathBuf::try_from(it.join(&name)));
        let missing = || Error::NoProgram("there is none on the path".into());
        Ok(Self { path: files.find(|it| it.is_file()).ok_or_else(missing)?, environment })
    }

    /// The variables for one run. An SSH agent's socket moves at each login, and an agent can only
    /// answer a challenge, so the current one is used once the saved one is gone.
    pub(crate) fn variables(&self) -> BTreeMap<String, String> {
        let mut variables = self.environment.clone();
        if !variables.get(SSH_AGENT).is_some_and(|socket| Utf8Path::new(socket).exists()) {
            variables.extend(host::variable(SSH_AGENT).map(|socket| (SSH_AGENT.into(), socket)));
        }
        variables
    }
}
