use std::{fmt, ops::Deref, str::FromStr, sync::Arc};

use serde::Serialize;

const MAX_PATH_BYTES: usize = 1024;
/// Leaves room in a 255-byte file name for the page's v1 receipt.
const MAX_PAGE_NAME_BYTES: usize = 255 - ".authorization.json".len();

/// The rule that a path breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its rule")]
pub enum PathError {
    #[error(
        "a vault path is relative, uses `/`, and has no empty, `.` or `..` part, backslash or \
         control character (1,024 bytes at most)"
    )]
    NotInVault,
    #[error(
        "a page is `knowledge/<name>.md`, where the name has only a-z, 0-9, `.`, `_` and `-`, \
         starts with a letter or digit, does not end in a dot and is no Windows device name"
    )]
    NotAPage,
    #[error("a source is a `.md` file under `bronze/`")]
    NotARecord,
    #[error("only a file under `inbox/` can be captured")]
    NotInInbox,
}

/// A relative path that cannot name anything outside the vault.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct VaultPath(Arc<str>);

impl VaultPath {
    /// The path, with `/` between its parts.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folder that holds the file, which is empty at the top of the vault, and its name.
    pub fn folder_and_name(&self) -> (&str, &str) {
        self.0.rsplit_once('/').unwrap_or(("", &self.0))
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        self.folder_and_name().1
    }

    /// The file's name without its last extension.
    pub fn stem(&self) -> &str {
        self.name().rsplit_once('.').map_or(self.name(), |(stem, _)| stem)
    }
}

impl FromStr for VaultPath {
    type Err = PathError;

    fn from_str(path: &str) -> Result<Self, PathError> {
        let has_drive =
            matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        // A build parses several paths for each file, and bytes are much quicker to check than text.
        let (bytes, is_bad) = (path.as_bytes(), |byte: &u8| matches!(byte, ..b' ' | b'\\' | 0x7F));
        let valid = path.len() <= MAX_PATH_BYTES
            && !has_drive
            && !bytes.iter().fold(false, |any, byte| any | is_bad(byte))
            && (path.is_ascii() || !path.contains(char::is_control))
            && bytes.split(|byte| *byte == b'/').all(|part| !matches!(part, b"" | b"." | b".."));
        valid.then(|| Self(path.into())).ok_or(PathError::NotInVault)
    }
}

impl fmt::Display for VaultPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

crate::deserialize_from_str!(VaultPath);

macro_rules! narrowed_path {
    ($(#[$doc:meta])* $name:ident, $rule:ident, $error:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(VaultPath);

        impl FromStr for $name {
            type Err = PathError;

            fn from_str(path: &str) -> Result<Self, PathError> {
                if $rule(path) { path.parse().map(Self) } else { Err(PathError::$error) }
            }
        }

        impl TryFrom<&VaultPath> for $name {
            type Error = PathError;

            fn try_from(path: &VaultPath) -> Result<Self, PathError> {
                if $rule(path.as_str()) { Ok(Self(path.clone())) } else { Err(PathError::$error) }
            }
        }

        impl Deref for $name {
            type Target = VaultPath;

            fn deref(&self) -> &VaultPath {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        crate::deserialize_from_str!($name);
    };
}

narrowed_path!(
    /// The path of a page: `knowledge/<name>.md`.
    PagePath, is_page, NotAPage
);
narrowed_path!(
    /// The path of a Bronze record.
    BronzePath, is_record, NotARecord
);
narrowed_path!(
    /// The path of a file that waits to be captured.
    InboxPath, is_in_inbox, NotInInbox
);

impl PagePath {
    /// Where this page's version 1 receipt is kept.
    pub fn receipt_v1(&self) -> VaultPath {
        VaultPath(format!("authorizations/{}.authorization.json", self.name()).into())
    }
}

fn is_page(path: &str) -> bool {
    let Some(name) = path.strip_prefix("knowledge/") else { return false };
    let Some(stem) = name.strip_suffix(".md") else { return false };
    let plain = |character: char| matches!(character, 'a'..='z' | '0'..='9');
    name.len() <= MAX_PAGE_NAME_BYTES
        && stem.starts_with(plain)
        && stem.chars().all(|character| plain(character) || "._-".contains(character))
        && !stem.ends_with('.')
        && !is_windows_device(stem)
}

/// Windows reserves these names whatever extension follows.
pub(crate) fn is_windows_device(stem: &str) -> bool {
    matches!(
        stem.split('.').next().unwrap_or(stem).as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    )
}

fn is_record(path: &str) -> bool {
    path.starts_with("bronze/") && path.ends_with(".md") && !path.contains("/.")
}

fn is_in_inbox(path: &str) -> bool {
    path.starts_with("inbox/")
}
