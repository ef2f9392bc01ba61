use std::io::Read;

use camino::{Utf8Path, Utf8PathBuf};
use cap_std::fs::Dir;
use ziggurat_atomic::Staged;
use ziggurat_canon::Limit;
use ziggurat_cmdline::{Advice, Diagnostic};

use crate::{Cause, FileError, Root, folder, layout, reader, resolve, root};

const RESERVED: [&str; 6] = [
    layout::KNOWLEDGE,
    layout::AUTHORIZATIONS,
    layout::CONFIG,
    layout::BRONZE,
    layout::DERIVED,
    layout::INBOX,
];

/// How much of a file is read to tell whose it is.
const START_BYTES: u64 = 256 << 10;

/// What Ziggurat writes where a person tells it to. Each replaces only a file of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// A page that waits to be signed.
    Draft,
    /// The HTML report. It stays private even in a shared folder, as it quotes private records.
    Report,
    /// The log of served pages.
    Log,
}

impl OutputKind {
    /// These marks are in the files of every release, and outlast a person's edit of a draft.
    fn is_start_of_one(self, start: &str) -> bool {
        let (opening, mark) = match self {
            Self::Draft => ("---", "\nretrieval_eligible:"),
            Self::Report => ("<!DOCTYPE html><html lang=\"en\"><head>", "<title>Ziggurat review"),
            Self::Log => ("{\"at\":", "\"content_sha256\":"),
        };
        start.trim_start_matches('\u{feff}').starts_with(opening) && start.contains(mark)
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Report => "report",
            Self::Log => "log",
        }
    }
}

/// A folder that a person named for drafts or a report, known to be none of a vault's own.
#[derive(Debug)]
pub struct OutputFolder {
    path: Utf8PathBuf,
    dir: Dir,
}

/// Why output cannot go where it was asked to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum OutputError {
    #[error("{0} is one of a vault's own folders, where Ziggurat writes no draft or report")]
    Reserved(Utf8PathBuf),
    #[error("{path} is {found}, not a {} that Ziggurat wrote, so it was left as it is", kind.noun())]
    Foreign { path: Utf8PathBuf, found: &'static str, kind: OutputKind },
    #[error(transparent)]
    File(#[from] FileError),
}

impl Root {
    /// Opens or makes an output folder, following any links on the way to it.
    ///
    /// # Errors
    ///
    /// Refuses a folder that any vault reads from, such as its `knowledge/`.
    pub fn output_folder(&self, path: &Utf8Path) -> Result<OutputFolder, OutputError> {
        let path = resolve(path).map_err(|error| FileError::new(path, error))?;
        // File systems may ignore letter case, and Windows ignores a trailing dot.
        let is_reserved = |name: &str| {
            RESERVED
                .contains(&name.trim_end_matches(['.', ' ']).to_uppercase().to_lowercase().as_str())
        };
        let in_a_vault =
            |folder: &Utf8Path| folder.parent().is_some_and(|top| Root::open(top).is_ok());
        if path
            .ancestors()
            .any(|folder| folder.file_name().is_some_and(is_reserved) && in_a_vault(folder))
        {
            return Err(OutputError::Reserved(path));
        }
        let dir = match path.strip_prefix(&self.path) {
            // The vault's writers could swap a link in after the check above.
            Ok(inside) => folder::create(&self.dir, &inside.iter().collect::<Vec<_>>().join("/"))
                .map_err(|cause| FileError::new(&path, cause))?,
            Err(_) => root::create_private_folder(&path)?,
        };
        ziggurat_atomic::sweep(&dir);
        Ok(OutputFolder { path, dir })
    }
}

impl OutputFolder {
    /// The folder's absolute path.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Reads a file directly in the folder.
    ///
    /// # Errors
    ///
    /// As for [`Vault::read`](crate::VaultReader::read).
    pub fn read(&self, name: &str, limit: Limit) -> Result<Vec<u8>, FileError> {
        let contents = reader::read(&self.dir, name, limit);
        contents
            .map(|contents| contents.bytes)
            .map_err(|cause| FileError::new(self.path.join(name), cause))
    }

    /// The path of a file directly in the folder, if writing there would destroy nothing but
    /// earlier output of this kind. An empty file, as `mktemp` makes one, holds nothing to destroy.
    ///
    /// # Errors
    ///
    /// Refuses a link, a pipe, a folder and any other file, and a name with more than one part.
    pub fn place_for(&self, kind: OutputKind, name: &str) -> Result<Utf8PathBuf, OutputError> {
        let path = self.path.join(name);
        if path.file_name() != Some(name) {
            return Err(FileError::new(path, Cause::BadName).into());
        }
        let found = match self.start_of(name) {
            Err(Cause::Missing) => return Ok(path),
            Ok(start) if start.is_empty() || kind.is_start_of_one(&start) => return Ok(path),
            Ok(_) => "another file",
            Err(Cause::Link) => "a link",
            Err(Cause::NotRegular) => "a folder, a pipe or a device",
            Err(cause) => return Err(FileError::new(path, cause).into()),
        };
        Err(OutputError::Foreign { path, found, kind })
    }

    /// Writes a private file directly in the folder, whole or not at all.
    ///
    /// # Errors
    ///
    /// As for [`place_for`](Self::place_for), or if the file cannot be written.
    pub fn write(
        &self,
        kind: OutputKind,
        name: &str,
        bytes: &[u8],
    ) -> Result<Utf8PathBuf, OutputError> {
        let staged = match kind {
            OutputKind::Report => Staged::write_private(&self.dir, bytes),
            _ => Staged::write(&self.dir, bytes),
        };
        let path = self.place_for(kind, name)?;
        match staged.and_then(|staged| staged.replace(name)) {
            Ok(()) => Ok(path),
            Err(error) => Err(FileError::new(path, error).into()),
        }
    }

    fn start_of(&self, name: &str) -> Result<String, Cause> {
        // Even opening a pipe would wake the program at its other end.
        let found = self.dir.symlink_metadata(name)?;
        if !found.is_file() {
            return Err(if found.is_symlink() { Cause::Link } else { Cause::NotRegular });
        }
        let mut start = Vec::new();
        reader::open_regular(&self.dir, name)?.0.take(START_BYTES).read_to_end(&mut start)?;
        Ok(String::from_utf8_lossy(&start).into())
    }
}

impl Diagnostic for OutputError {
    fn advice(&self) -> Advice {
        match self {
            Self::Reserved(_) => {
                Advice::new("output.reserved", "choose a folder outside the vault")
            }
            Self::Foreign { .. } => {
                Advice::new("output.foreign", "choose another path, or `-` for standard output")
            }
            Self::File(error) => error.advice(),
        }
    }
}
