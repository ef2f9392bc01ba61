use ziggurat_canon::VaultPath;

use crate::{Cause, FileError, VaultReader, layout};

/// Finder keeps a folder's icon in the attributes of an empty file with this name.
const FOLDER_ICON: &str = "Icon\r";

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct FolderEntry {
    /// The path from the top of the vault. A name that is not UTF-8 gains a backslash, so
    /// that it never parses as a [`VaultPath`].
    pub path: String,
    /// What kind of thing it is.
    pub kind: EntryKind,
}

/// What kind of thing a name in a folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntryKind {
    /// A real folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A file of any sort. Reading tells whether it is a regular one.
    File,
}

/// The files below a folder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tree {
    /// The files that were asked for, sorted.
    pub files: Vec<VaultPath>,
    /// Links, unusable names and folders that could not be listed.
    pub refused: Vec<FileError>,
    /// Every folder that was entered, the top one included.
    pub folders: Vec<String>,
    /// How many files were of another kind than the one asked for.
    pub others: usize,
}

impl FolderEntry {
    /// The last part of the path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

impl VaultReader {
    /// The names in a folder, sorted. A missing folder is an empty one, as Git drops those.
    ///
    /// # Errors
    ///
    /// Fails if the folder is a link or cannot be read.
    pub fn list(&self, folder: &str) -> Result<Vec<FolderEntry>, FileError> {
        let list = || -> Result<Vec<FolderEntry>, Cause> {
            let mut entries = Vec::new();
            for entry in self.folder(folder)?.entries()? {
                let entry = entry?;
                let kind = match entry.file_type() {
                    Ok(kind) if kind.is_dir() => EntryKind::Folder,
                    Ok(kind) if kind.is_symlink() => EntryKind::Link,
                    _ => EntryKind::File,
                };
                let name = (entry.file_name().into_string())
                    .unwrap_or_else(|raw| format!("\\{}", raw.to_string_lossy()));
                let path = if folder.is_empty() { name } else { [folder, "/", &name].concat() };
                entries.push(FolderEntry { path, kind });
            }
            entries.sort_unstable();
            Ok(entries)
        };
        match list() {
            Err(Cause::Missing) => Ok(Vec::new()),
            listed => listed.map_err(|cause| FileError::new(folder, cause)),
        }
    }

    /// The Markdown files at any depth below a folder, without dotfiles and editors' leftovers.
    pub fn markdown_below(&self, folder: &str) -> Tree {
        self.walk(folder, layout::is_leftover, layout::is_markdown)
    }

    /// The `wanted` files at any depth below a folder, passing over whatever is `ignored`.
    pub fn walk(&self, folder: &str, ignored: fn(&str) -> bool, wanted: fn(&str) -> bool) -> Tree {
        let (mut tree, mut waiting) = (Tree::default(), vec![folder.to_owned()]);
        while let Some(folder) = waiting.pop() {
            let entries = self.list(&folder).unwrap_or_else(|error| {
                tree.refused.push(error);
                Vec::new()
            });
            tree.folders.push(folder);
            for entry in entries {
                let name = entry.name();
                if ignored(name) || name == FOLDER_ICON && self.is_empty_file(&entry.path) {
                    continue;
                }
                // A link with no extension most likely stands for a folder.
                let folder_like = entry.kind == EntryKind::Folder
                    || entry.kind == EntryKind::Link && !name.contains('.');
                if !folder_like && !wanted(name) {
                    tree.others += 1;
                    continue;
                }
                match (entry.path.parse(), entry.kind) {
                    (Err(_), _) => tree.refused.push(FileError::new(entry.path, Cause::BadName)),
                    (Ok(_), EntryKind::Link) => {
                        tree.refused.push(FileError::new(entry.path, Cause::Link))
                    }
                    (Ok(_), EntryKind::Folder) => waiting.push(entry.path),
                    (Ok(path), EntryKind::File) => tree.files.push(path),
                }
            }
        }
        tree.files.sort();
        tree
    }

    fn is_empty_file(&self, path: &str) -> bool {
        self.metadata(path).is_ok_and(|it| it.is_file() && it.len() == 0)
    }
}
