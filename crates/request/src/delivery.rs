//! The steps of a line that put files into the vault, whole or not at all.
//!
//! The files wait in a request's folder. The line first copies them to a hidden folder in the
//! vault, which is the only step that needs room on the disk. From there each is renamed into
//! place. Only the last step removes the request, so until then the line can be run again.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_cmdline::Shell;
use ziggurat_receipt::SignedReceipt;
use ziggurat_state::{RequestFolder, Site, StateError};
use ziggurat_vault::layout;

use crate::{RequestError, changes::NewFile, shell::Writer};

const COPIED: &str = RequestFolder::DELIVERED;
/// The start of the hidden folder's name.
const HIDDEN: &str = ".signing-";
/// More files than this go into a list, so that the line stays short enough to read.
const MAX_NAMED_FILES: usize = 2;
/// A hidden folder that is this old belongs to no running line.
const ABANDONED_MILLISECONDS: i64 = 60 * 60 * 1000;

pub(crate) struct Delivery<'a> {
    site: &'a Site,
    shell: Writer,
    request: RequestFolder,
    hidden: Utf8PathBuf,
    /// Each folder of the vault with its files in `hidden`, in the order that they are moved.
    moves: Vec<(String, Vec<Utf8PathBuf>)>,
}

impl<'a> Delivery<'a> {
    pub(crate) fn new(site: &'a Site, name: &str, shell: Shell) -> Result<Self, StateError> {
        let request = RequestFolder::create(site, name)?;
        // Keeps the hidden folder of a stopped line out of Git.
        request.write(&format!("{COPIED}/.gitignore"), b"*\n")?;
        let hidden = site.vault().path().join(format!("{HIDDEN}{name}"));
        Ok(Self { site, shell: Writer(shell), request, hidden, moves: Vec::new() })
    }

    /// Adds a file for a folder of the vault, and returns where it waits. With no `bytes`, an
    /// earlier step of the line must write it there.
    pub(crate) fn add(
        &mut self,
        folder: &str,
        name: &str,
        bytes: Option<&[u8]>,
    ) -> Result<Utf8PathBuf, StateError> {
        // Receipts are named several times in a line, so they get the shortest path.
        let file = if folder == layout::DECISIONS { name.into() } else { [folder, name].join("/") };
        match self.moves.iter_mut().find(|(known, _)| known == folder) {
            Some((_, files)) => files.push(self.hidden.join(&file)),
            None => self.moves.push((folder.into(), vec![self.hidden.join(&file)])),
        }
        let file = format!("{COPIED}/{file}");
        bytes.map_or(Ok(self.request.path().join(&file)), |it| self.request.write(&file, it))
    }

    pub(crate) fn add_file(&mut self, file: &NewFile) -> Result<(), StateError> {
        let (folder, name) = file.to.folder_and_name();
        self.add(folder, name, Some(&file.bytes)).map(drop)
    }

    /// Saves a file that the line only reads.
    pub(crate) fn keep(&self, name: &str, text: &str) -> Result<Utf8PathBuf, StateError> {
        self.request.write(name, text.as_bytes())
    }

    /// The steps that deliver the files, and then remove those in `removed`. Given the time, they
    /// also remove what earlier lines have left in the vault.
    pub(crate) fn steps(
        &self,
        removed: &[&Utf8Path],
        now: Option<Timestamp>,
    ) -> Result<Vec<String>, RequestError> {
        let (shell, vault) = (self.shell, self.site.vault());
        let mut missing = vec![self.hidden.clone()];
        for (folder, _) in &self.moves {
            // Listing refuses a link. The shell would follow it, and carry files out of the vault.
            // Git drops empty folders, so one may have to be made.
            missing.extend(vault.list(folder)?.is_empty().then(|| vault.path().join(folder)));
        }
        let mut steps = vec![
            shell.make_folders(&paths(&missing)),
            shell.copy_contents(&self.request.path().join(COPIED), &self.hidden),
        ];
        steps.extend(shell.publish(&self.hidden));
        for (number, (folder, files)) in self.moves.iter().enumerate() {
            let (files, to) = (paths(files), vault.path().join(folder).join(""));
            steps.push(match self.list_of(&files, &format!("moved-{number}"))? {
                Some(list) => shell.move_listed(&list, &to),
                None => shell.move_files(&files, &to),
            });
        }
        match self.list_of(removed, "removed")? {
            Some(list) => steps.push(shell.remove_listed(&list)),
            None => steps.extend((!removed.is_empty()).then(|| shell.remove_files(removed))),
        }
        let mut hidden = now.map_or(Vec::new(), |now| self.abandoned(now));
        hidden.push(self.hidden.clone());
        steps.push(shell.remove_folders(&paths(&hidden)));
        Ok(steps)
    }

    /// The step that ends the line.
    pub(crate) fn last_step(&self) -> String {
        self.shell.remove_folders(&[self.request.path()])
    }

    /// Saves the names of these files, if they are too many to stand in the line.
    fn list_of(&self, files: &[&Utf8Path], name: &str) -> Result<Option<Utf8PathBuf>, StateError> {
        let names = || files.iter().map(|file| format!("{file}\0")).collect::<String>();
        (files.len() > MAX_NAMED_FILES).then(|| self.keep(name, &names())).transpose()
    }

    fn abandoned(&self, now: Timestamp) -> Vec<Utf8PathBuf> {
        let vault = self.site.vault();
        let is_old =
            |changed| Timestamp::from(changed).plus_milliseconds(ABANDONED_MILLISECONDS) < now;
        let is_ours = |name: &str| {
            let rest = name.strip_prefix(HIDDEN);
            rest.is_some_and(|it| it.chars().all(|it| it.is_ascii_alphanumeric() || it == '-'))
        };
        let top = vault.list("").unwrap_or_default().into_iter().map(|entry| entry.path);
        let old = top.filter(|name| is_ours(name) && vault.modified(name).is_some_and(is_old));
        old.map(|name| vault.path().join(name)).collect()
    }
}

fn paths(files: &[Utf8PathBuf]) -> Vec<&Utf8Path> {
    files.iter().map(Utf8PathBuf::as_path).collect()
}

/// Saves copies of remembered receipts in the state folder, and returns the line that puts them
/// back into the vault.
///
/// # Errors
///
/// Fails if the state folder cannot be written.
pub fn restoring(
    site: &Site,
    receipts: &[&SignedReceipt],
    shell: Shell,
) -> Result<String, RequestError> {
    let name = format!("restore-{}", Sha256::of_parts(receipts.iter().map(|it| it.hash())).short());
    let mut delivery = Delivery::new(site, &name, shell)?;
    for receipt in receipts {
        let name = format!("restored-{:.16}.json", receipt.hash());
        delivery.add(layout::DECISIONS, &format!("{name}.sig"), Some(receipt.signature()))?;
        delivery.add(layout::DECISIONS, &name, Some(receipt.file()))?;
    }
    Ok([delivery.steps(&[], None)?, vec![delivery.last_step()]].concat().join(" && "))
}
