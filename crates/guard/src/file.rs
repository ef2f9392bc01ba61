use std::{
    borrow::Cow,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, text};
use ziggurat_receipt::FilePath;

use crate::{Problem, Project};

/// Files that a person cannot read as text.
#[rustfmt::skip]
const ASSETS: [&str; 20] = [
    "png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "ttf", "otf", "woff", "woff2", "zip", "gz",
    "docx", "xlsx", "pptx", "mp3", "mp4", "wav", "wasm",
];

/// A file that a client would load, as it was when it was read.
#[derive(Clone, Debug)]
pub struct GuardedFile {
    pub(crate) identity: Identity,
    location: PathBuf,
    pub(crate) content: Result<Vec<u8>, Problem>,
    pub(crate) listed_from: PathBuf,
}

/// All that is needed to judge one version of a file, even after the file has changed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(crate) name: String,
    /// The names that a signature may give it, with its own first.
    pub(crate) paths: Vec<FilePath>,
    /// The hash to sign, and then that of the whole file if only a part counts. None if unreadable.
    pub(crate) hashes: Vec<Sha256>,
}

impl GuardedFile {
    /// `counted` is the part of the file that a signature covers, if that is not all of it.
    pub(crate) fn new(
        project: &Project,
        location: &Path,
        bytes: Result<Vec<u8>, Problem>,
        counted: Option<String>,
    ) -> Self {
        let signable = |name: &PathBuf| name.to_str()?.replace(MAIN_SEPARATOR, "/").parse().ok();
        let name = project.name_of(location);
        let mut paths: Vec<FilePath> = Vec::from_iter(signable(&name));
        let as_signed = |bytes: Vec<u8>| match str::from_utf8(&bytes).map(text::with_crlf_as_lf) {
            Ok(Cow::Owned(changed)) => changed.into_bytes(),
            _ => bytes,
        };
        let whole = if paths.is_empty() { Err(Problem::BadName) } else { bytes.map(as_signed) };
        paths.extend(project.other_names_of(location).iter().filter_map(signable));

        let mut hashes = Vec::from_iter(whole.as_ref().ok().map(Sha256::of));
        let content = whole.map(|whole| match counted {
            Some(counted) => {
                hashes.insert(0, Sha256::of(&counted));
                counted.into_bytes()
            }
            None => whole,
        });
        let name = name.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        Self {
            identity: Identity { name, paths, hashes },
            location: location.into(),
            content,
            listed_from: project.start.clone(),
        }
    }

    /// Its path within the project, or from `~/`. Escape it before printing.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// Where it is on this machine.
    pub fn location(&self) -> &Path {
        &self.location
    }

    /// A folder whose full listing has this file, even if the file lies in an installed package.
    pub(crate) fn listed_from(&self) -> &Path {
        &self.listed_from
    }

    /// The path and the hash that a reviewer signs, unless the file could not be read.
    pub fn version(&self) -> Option<(&FilePath, Sha256)> {
        self.identity.paths.first().zip(self.identity.hashes.first().copied())
    }

    /// The bytes that have that hash: the text with LF, less any settings that do not count.
    ///
    /// # Errors
    ///
    /// Fails with the reason why the file could not be read.
    pub fn bytes(&self) -> Result<&[u8], Problem> {
        self.content.as_deref().map_err(|problem| *problem)
    }

    /// The bytes as a reviewer should see them. A picture, font or the like has no text.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        text_of(self.name(), self.bytes().ok()?)
    }
}

/// Clients read past invalid bytes, so one such byte must not hide a file's text from a reviewer.
pub(crate) fn text_of<'a>(name: &str, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    let is_asset = extension.is_some_and(|extension| ASSETS.contains(&&*extension));
    (!is_asset || str::from_utf8(bytes).is_ok()).then(|| String::from_utf8_lossy(bytes))
}
