use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use cap_std::fs::Dir;
use ziggurat_atomic::Staged;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_clients::{ConversationStore, hook::Event};
use ziggurat_receipt::{FilePath, FileStatus, Ledger};
use ziggurat_vault::host;

use crate::{
    Error, FileStanding, FileView, GuardedFile, Report, file::text_of, record::Record,
    stored_record::StoredRecord,
};

const TEXTS: &str = "texts";
const UNTRACKED: &str = "untracked";
/// The lists of texts that the conversations' records share.
const LISTS: &str = "lists";
/// A conversation that is resumed after this long has lost its record.
const CONVERSATION_DAYS: u64 = 90;

/// What the guard keeps on this machine: what each conversation has loaded, signed texts to
/// compare a changed file with, and which local settings Git does not track. Its folder must be one
/// that a project cannot write to.
#[derive(Clone, Debug)]
pub struct Store {
    path: PathBuf,
}

impl Store {
    /// A store in this folder, which is made when it is first needed.
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.into() }
    }

    /// The store in a user's state folder.
    pub fn in_state_folder(state: impl AsRef<Path>) -> Self {
        Self::new(&state.as_ref().join("guard"))
    }

    /// Keeps the texts of a report's signed files.
    pub fn keep_signed_texts(&self, report: &Report) {
        let signed = report.files.iter().filter(|verdict| verdict.status == FileStanding::Signed);
        self.keep_texts(signed.filter_map(|verdict| verdict.file.as_ref()));
    }

    /// A file's text, its warnings, and what changed since it was signed.
    pub fn view(&self, file: &GuardedFile, ledger: &Ledger, now: Timestamp) -> FileView {
        let signed = file.version().and_then(|(path, _)| self.signed_text(ledger, path, now));
        FileView::new(file.name(), file.text().as_deref(), signed.as_deref())
    }

    /// Keeps the texts of these files for later diffs. A failure costs only a diff.
    pub fn keep_texts<'a>(&self, files: impl IntoIterator<Item = &'a GuardedFile>) {
        let Ok(folder) = self.folder(TEXTS) else { return };
        for file in files.into_iter().filter(|file| file.text().is_some()) {
            if let (Some((_, hash)), Ok(bytes)) = (file.version(), file.bytes())
                && !folder.exists(hash.to_string())
            {
                let _ = Staged::write_private(&folder, bytes)
                    .and_then(|it| it.replace(&hash.to_string()));
            }
        }
    }

    /// Of the signed texts at `path`, the one that this machine saw last.
    pub fn signed_text(&self, ledger: &Ledger, path: &FilePath, now: Timestamp) -> Option<String> {
        let folder = self.folder(TEXTS).ok()?;
        let is_signed = |hash: &Sha256| ledger.file(path).status(*hash, now) == FileStatus::Signed;
        let kept = ledger.file(path).versions().into_iter().filter(is_signed).filter_map(|hash| {
            Some((folder.metadata(hash.to_string()).ok()?.modified().ok()?, hash))
        });
        let (_, hash) = kept.max()?;
        let bytes = folder.read(hash.to_string()).ok().filter(|it| Sha256::of(it) == hash)?;
        text_of(path.as_str(), &bytes).map(Into::into)
    }

    /// Removes the kept texts with these hashes. One that cannot be removed stays until next time.
    pub fn remove_texts(&self, hashes: &BTreeSet<Sha256>) {
        for folder in (!hashes.is_empty()).then(|| self.folder(TEXTS)).into_iter().flatten() {
            hashes.iter().for_each(|hash| _ = folder.remove_file(hash.to_string()));
        }
    }

    /// The folder of kept texts.
    pub fn texts_folder(&self) -> PathBuf {
        self.path.join(TEXTS)
    }

    /// Whether Git did not track this file when its indexes last had these stamps.
    pub(crate) fn was_untracked(&self, file: &Path, stamps: &str) -> bool {
        let noted = self.folder(UNTRACKED).and_then(|folder| folder.read(name_for(file)));
        noted.is_ok_and(|noted| noted == stamps.as_bytes())
    }

    /// A failure costs only another reading of the indexes.
    pub(crate) fn note_untracked(&self, file: &Path, stamps: &str) {
        let Ok(folder) = self.folder(UNTRACKED) else { return };
        let _ = Staged::write_private(&folder, stamps.as_bytes())
            .and_then(|it| it.replace(&name_for(file)));
    }

    pub(crate) fn has(&self, event: &Event) -> bool {
        self.conversations().is_ok_and(|all| !matches!(all.read(event), Ok(None)))
    }

    /// What a conversation with no record of its own holds already.
    pub(crate) fn inherited(
        &self,
        event: &Event,
        here: &Path,
        now: Timestamp,
    ) -> Result<Record, Error> {
        let parse = |bytes: &[u8]| StoredRecord::parse(bytes)?.with_lists(&self.folder(LISTS)?);
        let started_here =
            |bytes: &[u8]| StoredRecord::parse(bytes).is_ok_and(|it| it.start == here);
        let parents =
            self.conversations().and_then(|all| all.parents(event, now, parse, started_here));
        parents.map(Record::joining).map_err(|error| self.unusable(&error))
    }

    /// Replaces a conversation's record with what `change` makes of it.
    pub(crate) fn update<T>(
        &self,
        event: &Event,
        change: impl FnOnce(Option<io::Result<Record>>) -> io::Result<(Record, T)>,
    ) -> Result<(Record, T), Error> {
        let update = || {
            let (conversations, lists) = (self.conversations()?, self.folder(LISTS)?);
            let _lock = conversations.lock()?;
            let old =
                conversations.read(event)?.map(|it| StoredRecord::parse(&it)?.with_lists(&lists));
            let before = old.as_ref().and_then(|old| old.as_ref().ok()).cloned();
            let (new, result) = change(old)?;
            if before.as_ref() != Some(&new) {
                conversations
                    .save(event, &serde_json::to_vec(&StoredRecord::save_lists(&new, &lists)?)?)?;
            }
            Ok((new, result))
        };
        update().map_err(|error| self.unusable(&error))
    }

    pub(crate) fn remove_old_conversations(&self, now: Timestamp) {
        // Without the lock, a list could be removed just after a new record has named it.
        if let Ok(conversations) = self.conversations()
            && let Ok(_lock) = conversations.lock()
        {
            conversations.remove_old(CONVERSATION_DAYS, self.folder(LISTS).ok().as_ref(), now);
        }
    }

    fn conversations(&self) -> io::Result<ConversationStore> {
        ConversationStore::open(&self.path.join("conversations"), |event, id| {
            format!("{}.json", Sha256::of_parts([event.client().as_str(), id]))
        })
    }

    fn unusable(&self, error: &io::Error) -> Error {
        Error::Store { path: self.path.clone(), cause: error.kind() }
    }

    fn folder(&self, name: &str) -> io::Result<Dir> {
        host::private_folder(self.path.join(name))
    }
}

fn name_for(file: &Path) -> String {
    Sha256::of(file.as_os_str().as_encoded_bytes()).to_string()
}
