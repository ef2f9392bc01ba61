//! Listing, fetching and pushing.

use std::{
    collections::BTreeMap,
    io::Write,
    time::{Duration, Instant},
};

use camino::{Utf8Path, Utf8PathBuf};
use cap_std::fs::Dir;
use ziggurat_canon::Limit;
use ziggurat_vault::host;

use crate::{
    Error, Oid, Program, Remote,
    process::{Ended, Limits},
};

/// How long the remote may be silent when it is first asked, and during a transfer.
const FIRST_SILENCE_SECONDS: u64 = 15;
const TRANSFER_SILENCE_SECONDS: u64 = 30;
const REF_LIST: Limit = Limit::new(16 << 20, "its list of refs");
const PACKS: &str = "objects/pack";
/// Each fetch and commit adds a pack of two or three files, and many packs make Git slow.
const MAX_PACK_FILES: usize = 150;
/// Where Git leaves its locks and half-received packs when it is killed.
const LEFTOVER_FOLDERS: [&str; 4] = [".", "refs/heads", "refs/fetched", PACKS];

/// The program and the remote, for one job with one deadline.
#[derive(Clone, Debug)]
pub struct Git {
    pub(crate) program: Program,
    remote: Remote,
    pub(crate) may_ask: bool,
    pub(crate) started: Instant,
    pub(crate) patience: Duration,
}

/// What a remote has.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Refs {
    /// The commit of each ref, by its whole name. A name has only letters, digits and `/._-`.
    pub commits: BTreeMap<String, Oid>,
    /// The branch that a clone would check out.
    pub default_branch: Option<String>,
}

/// A bare repository. Only one process may use it at a time.
#[derive(Debug)]
pub struct Repository<'a> {
    pub(crate) git: &'a Git,
    pub(crate) path: Utf8PathBuf,
    folder: Dir,
}

impl Git {
    /// All of its commands together may take as long as `patience`. None asks a question.
    pub fn new(program: Program, remote: Remote, patience: Duration) -> Self {
        Self { program, remote, may_ask: false, started: Instant::now(), patience }
    }

    /// The same, but Git and SSH may ask for a password on the terminal.
    pub fn asking(self) -> Self {
        Self { may_ask: true, ..self }
    }

    /// A value of the person's own Git settings. `folder` is an empty one to run in.
    pub fn setting(&self, folder: &Utf8Path, name: &str) -> Option<String> {
        let ended = self.run(folder, &["config", "--get", name], &Limits::local(REF_LIST), drop);
        let value = String::from_utf8(ended.ok()?.local_output().ok()?).ok()?;
        Some(value.trim().to_owned()).filter(|it| !it.is_empty())
    }

    /// Asks the remote for the refs that match a pattern. `folder` is one to run in.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be reached, or is silent for 15 seconds.
    pub fn refs(&self, folder: &Utf8Path, patterns: &[&str]) -> Result<Refs, Error> {
        let arguments = ["ls-remote", "--symref", "--", self.remote.with_password(), "HEAD"];
        let limits = Limits { silence: Some(FIRST_SILENCE_SECONDS), ..Limits::local(REF_LIST) };
        let ended = self.run(folder, &[&arguments, patterns].concat(), &limits, drop)?;
        if !ended.is_success {
            return Err(Error::Unreachable(self.cause(&ended)));
        }
        let mut refs = Refs::default();
        for (value, name) in
            String::from_utf8_lossy(&ended.output).lines().filter_map(|it| it.split_once('\t'))
        {
            match (value.strip_prefix("ref: "), value.parse()) {
                (Some(branch), _) if name == "HEAD" && is_plain_ref(branch) => {
                    refs.default_branch = Some(branch.into());
                }
                (_, Ok(oid)) if is_plain_ref(name) => _ = refs.commits.insert(name.into(), oid),
                _ => {}
            }
        }
        Ok(refs)
    }

    /// Opens the repository at `path`, or makes one that can hold commits like those of `refs`.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written.
    pub fn repository(&self, path: &Utf8Path, refs: &Refs) -> Result<Repository<'_>, Error> {
        let repository =
            Repository { git: self, path: path.into(), folder: host::private_folder(path)? };
        repository.remove_leftovers();
        // `init` makes this folder last.
        if !repository.folder.exists("objects/info") {
            let is_long = refs.commits.values().any(|oid| oid.as_str().len() == 64);
            let format = if is_long { "--object-format=sha256" } else { "--object-format=sha1" };
            let arguments = ["init", "--quiet", "--bare", "--template=", format];
            repository.run(&arguments, &Limits::local(REF_LIST))?.local_output()?;
        }
        Ok(repository)
    }

    fn cause(&self, ended: &Ended) -> String {
        ended.cause().replace(self.remote.credentials().unwrap_or_default(), "")
    }
}

impl Repository<'_> {
    /// Fetches the newest commit of each of these refs, without its history.
    ///
    /// # Errors
    ///
    /// Fails if the remote cannot be reached, is silent for 30 seconds, or sends over the limit.
    pub fn fetch(&self, refs: &[&str], download: Limit) -> Result<(), Error> {
        let before = self.packed_bytes();
        let watch = || match self.packed_bytes().saturating_sub(before) <= download.bytes() {
            true => Ok(()),
            false => Err(Error::TooLarge(download)),
        };
        let silence = Some(TRANSFER_SILENCE_SECONDS);
        let limits = Limits { silence, output: REF_LIST, watch: &watch };
        let arguments = ["fetch", "--progress", "--depth=1", "--no-tags", "--stdin", "--"];
        let arguments = [&arguments[..], &[self.git.remote.with_password()]].concat();
        let wanted = refs.iter().zip(0..).map(|(name, at)| format!("+{name}:refs/fetched/{at}\n"));
        let wanted: String = wanted.collect();
        let feed = |mut input: std::process::ChildStdin| _ = input.write_all(wanted.as_bytes());
        match self.git.run(&self.path, &arguments, &limits, feed) {
            Ok(ended) if ended.is_success => Ok(()),
            Ok(ended) => Err(Error::Unreachable(self.git.cause(&ended))),
            Err(error) => {
                self.remove_leftovers();
                Err(error)
            }
        }
    }

    /// The commits that the last fetch brought, in the order of its `count` refs. A ref may have
    /// moved since it was listed.
    ///
    /// # Errors
    ///
    /// Fails if the repository is damaged.
    pub fn fetched(&self, count: usize) -> Result<Vec<Oid>, Error> {
        let arguments =
            ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/fetched"];
        let output = self.run(&arguments, &Limits::local(REF_LIST))?.local_output()?;
        let output = String::from_utf8_lossy(&output);
        let found: BTreeMap<_, _> = output.lines().filter_map(|it| it.split_once(' ')).collect();
        (0..count).map(|at| found.get(&*at.to_string()).unwrap_or(&"").parse()).collect()
    }

    /// Moves a ref of the remote forward to a commit. It never forces.
    ///
    /// # Errors
    ///
    /// Gives [`Error::Refused`] if the ref has moved, or the remote does not allow the push.
    pub fn push(&self, commit: &Oid, name: &str) -> Result<(), Error> {
        self.push_spec(&format!("{commit}:{name}"))
    }

    /// Like [`push`](Self::push), in place of whatever the ref holds.
    ///
    /// # Errors
    ///
    /// As for `push`.
    pub fn push_over(&self, commit: &Oid, name: &str) -> Result<(), Error> {
        self.push_spec(&format!("+{commit}:{name}"))
    }

    /// Whether [`compact`](Self::compact) would make Git quicker.
    pub fn is_fragmented(&self) -> bool {
        self.folder.read_dir(PACKS).is_ok_and(|packs| packs.count() > MAX_PACK_FILES)
    }

    /// Keeps the files of one commit, and drops all others from the disk.
    ///
    /// # Errors
    ///
    /// Fails if the disk is full.
    pub fn compact(&self, kept: &Oid) -> Result<(), Error> {
        let local =
            |arguments: &[&str]| self.run(arguments, &Limits::local(REF_LIST))?.local_output();
        local(&["update-ref", "refs/fetched/0", kept.as_str()])?;
        local(&["update-ref", "-d", "refs/heads/outgoing"])?;
        // Git follows no parent of a commit that this file lists.
        self.folder.write("shallow.lock", format!("{kept}\n"))?;
        self.folder.rename("shallow.lock", &self.folder, "shallow")?;
        local(&["gc", "--quiet", "--force", "--prune=now"]).map(drop)
    }

    /// Removes the repository from the disk.
    pub fn remove(self) {
        let _ = self.folder.remove_open_dir_all();
    }

    fn push_spec(&self, spec: &str) -> Result<(), Error> {
        let arguments = ["push", "--progress", "--porcelain", "--no-verify", "--"];
        let arguments = [&arguments[..], &[self.git.remote.with_password(), spec]].concat();
        let limits = Limits { silence: Some(TRANSFER_SILENCE_SECONDS), ..Limits::local(REF_LIST) };
        let ended = self.run(&arguments, &limits)?;
        let is_refused = ended.output.split(|it| *it == b'\n').any(|line| line.starts_with(b"!"));
        match (ended.is_success, is_refused) {
            (true, _) => Ok(()),
            (_, true) => Err(Error::Refused(self.git.cause(&ended))),
            _ => Err(Error::Unreachable(self.git.cause(&ended))),
        }
    }

    pub(crate) fn run(&self, arguments: &[&str], limits: &Limits<'_>) -> Result<Ended, Error> {
        self.git.run(&self.path, arguments, limits, drop)
    }

    fn packed_bytes(&self) -> u64 {
        let files = self.folder.read_dir(PACKS).into_iter().flatten().flatten();
        files.flat_map(|file| file.metadata()).map(|file| file.len()).sum()
    }

    fn remove_leftovers(&self) {
        let folders = LEFTOVER_FOLDERS.iter().flat_map(|name| self.folder.read_dir(name));
        for file in folders.flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            if name.ends_with(".lock") || name.ends_with(".keep") || name.starts_with("tmp_") {
                let _ = file.remove_file();
            }
        }
    }
}

/// Whether a ref's name means only itself in a refspec.
fn is_plain_ref(name: &str) -> bool {
    name.starts_with("refs/")
        && !name.contains("..")
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "/._-".contains(it))
}
