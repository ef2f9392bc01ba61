//! Merges a setup into a user's own files, and takes it out again.

use std::rc::Rc;

use camino::Utf8PathBuf;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    Additions, Client, Error, Parts, Setup, User, additions, disk,
    document::Document,
    entries, own_memory,
    settings_file::{Companion, SettingsFile},
    transaction::Transaction,
};

/// A file that was changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SettingsChange {
    /// The file.
    pub file: Utf8PathBuf,
    /// A copy of the file as it was without Ziggurat, if there is one.
    pub backup: Option<Utf8PathBuf>,
    /// What became of the person's additions to Ziggurat's entries, if they were moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additions: Option<Additions>,
}

/// One install or uninstall, while its steps are collected.
struct Job<'a> {
    user: &'a User,
    client: Client,
    was_guarded: bool,
    steps: Transaction,
}

impl User {
    /// Writes a setup into the client's files, and returns those that changed. All else in them
    /// stays, and each is first copied to a backup.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be parsed or written. None is then changed, unless the error is
    /// [`Error::HalfDone`].
    pub fn install(&self, setup: &Setup) -> Result<Vec<SettingsChange>, Error> {
        self.change(setup.client, Some(setup.parts), |job, file| job.install(setup, file))
    }

    /// Takes Ziggurat's entries out of a client's files, and returns those that changed. A file
    /// that has no other changes gets back its exact bytes, and one that Ziggurat made is removed.
    ///
    /// # Errors
    ///
    /// As for [`install`](Self::install).
    pub fn uninstall(&self, client: Client) -> Result<Vec<SettingsChange>, Error> {
        self.change(client, None, |job, file| job.uninstall(file))
    }

    /// With no `parts`, it takes Ziggurat out.
    fn change(
        &self,
        client: Client,
        parts: Option<Parts>,
        plan: impl Fn(&mut Job, &SettingsFile) -> Result<Option<SettingsChange>, Error>,
    ) -> Result<Vec<SettingsChange>, Error> {
        let (with_hooks, mut paths) = (parts.is_none_or(Parts::has_hooks), Vec::new());
        let hooks = self.hooks_file(client).filter(|_| with_hooks);
        let with_memory = parts.is_none_or(|parts| parts.guard.is_some());
        let memory = self.memory_settings_file(client).filter(|_| with_memory);
        for path in [self.servers_file(client)].into_iter().chain(hooks).chain(memory) {
            paths.extend((!paths.contains(&path)).then_some(path));
        }
        let files: Vec<_> =
            paths.iter().map(|it| SettingsFile::read(it)).collect::<Result<_, _>>()?;
        let was_guarded = files.iter().any(|it| entries::guard_mode(it.settings()).is_some());
        let mut job = Job { user: self, client, was_guarded, steps: Transaction::default() };
        // A plugin that finds no file of hooks stops every prompt, so it goes first and comes last.
        let mut changes = Vec::new();
        if parts.is_none() {
            changes.extend(job.set_plugin(false, &files[0])?);
        }
        for file in &files {
            changes.extend(plan(&mut job, file)?);
        }
        if parts.is_some() && with_hooks {
            changes.extend(job.set_plugin(true, &files[0])?);
        }
        job.steps.commit(&files)?;
        Ok(changes)
    }
}

impl Job<'_> {
    fn install(
        &mut self,
        setup: &Setup,
        file: &SettingsFile,
    ) -> Result<Option<SettingsChange>, Error> {
        let saved = file.companion(Companion::Additions)?;
        let (mut settings, mut still_saved) = (file.settings().clone(), saved.settings().clone());
        let merged = additions::put_back(setup, &mut still_saved, &mut settings)
            .and_then(|put_back| self.merge(setup, file, &mut settings).map(|()| put_back));
        let additions = merged.map_err(|it| file.unusable(it))?.then_some(Additions::PutBack);

        let mut change = None;
        if settings != *file.settings() {
            let backup = self.back_up(file)?;
            if setup.parts.guard.is_some() && self.holds_memory_switch(file) {
                let own = self.with_own_memory(file, file.settings().clone())?;
                let switches = own_memory::switches_in(self.client, &own);
                let text = switches.map(|switches| format!("{switches:#}\n").into());
                self.steps.set(&file.path_of(Companion::Memory), file, text);
            }
            self.steps.set(&file.path, file, Some(file.with(&settings)?.text));
            change = Some(SettingsChange { file: file.path.clone(), backup, additions });
        }
        self.save(&saved, file, &still_saved)?;
        Ok(change)
    }

    fn set_plugin(
        &mut self,
        is_wanted: bool,
        beside: &SettingsFile,
    ) -> Result<Option<SettingsChange>, Error> {
        let Some((file, text)) = self.user.plugin(self.client) else { return Ok(None) };
        let text = is_wanted.then_some(text);
        if disk::read(&file)?.as_deref() == text.map(str::as_bytes) {
            return Ok(None);
        }
        self.steps.set(&file, beside, text.map(|it| Rc::new(it.into())));
        Ok(Some(SettingsChange { file, backup: None, additions: None }))
    }

    fn merge(
        &self,
        setup: &Setup,
        file: &SettingsFile,
        settings: &mut Value,
    ) -> Result<(), String> {
        let (client, guards) = (self.client, setup.parts.guard.is_some());
        if file.path == self.user.servers_file(client) {
            entries::set_servers(settings, client.facts().servers_key, setup.servers())?;
        }
        if guards && self.holds_memory_switch(file) {
            own_memory::turn_off(client, settings, self.was_guarded)?;
        }
        match setup.hook_settings() {
            Some(hooks) if self.user.hooks_file(client).as_ref() == Some(&file.path) => {
                entries::set_hooks(settings, &hooks, guards && !self.was_guarded)
            }
            _ => Ok(()),
        }
    }

    fn uninstall(&mut self, file: &SettingsFile) -> Result<Option<SettingsChange>, Error> {
        let (stripped, mut change) = (self.uninstalled(file)?, None);
        if stripped.text != file.document.text {
            let saved = file.companion(Companion::Additions)?;
            let mut to_save = saved.settings().clone();
            let has_additions = additions::set_aside(self.client, file.settings(), &mut to_save);
            let has_additions = has_additions.map_err(|problem| saved.unusable(problem))?;
            self.save(&saved, file, &to_save)?;
            self.steps.set(&file.path, file, self.restored(file, stripped));
            let additions = has_additions.then_some(Additions::SetAside(saved.path));
            change = Some(SettingsChange { file: file.path.clone(), backup: None, additions });
        }
        // With no change to make, a companion is left from a run that was killed. But if the client
        // has reset its file, the backup may be the one copy of the person's settings.
        self.steps.set(&file.path_of(Companion::Memory), file, None);
        let is_copy = |backup: SettingsFile| backup.document.text == file.document.text;
        if change.is_some() || file.companion(Companion::Backup).is_ok_and(is_copy) {
            self.steps.set(&file.path_of(Companion::Backup), file, None);
        }
        Ok(change)
    }

    /// Gives the companion `saved` these settings, or removes it if there are none.
    fn save(
        &mut self,
        saved: &SettingsFile,
        of: &SettingsFile,
        settings: &Value,
    ) -> Result<(), Error> {
        if settings != saved.settings() {
            let document = Some(saved.with(settings)?).filter(|_| *settings != json!({}));
            self.steps.set(&saved.path, of, document.map(|it| it.text));
        }
        Ok(())
    }

    fn holds_memory_switch(&self, file: &SettingsFile) -> bool {
        self.user.memory_settings_file(self.client).as_ref() == Some(&file.path)
    }

    fn without_entries(&self, file: &SettingsFile) -> Value {
        let mut settings = file.settings().clone();
        entries::remove_servers(&mut settings, self.client.facts().servers_key);
        entries::remove_hooks(&mut settings);
        settings
    }

    fn has_entries(&self, file: &SettingsFile) -> bool {
        self.without_entries(file) != *file.settings()
    }

    fn uninstalled(&self, file: &SettingsFile) -> Result<Document, Error> {
        file.with(&self.with_own_memory(file, self.without_entries(file))?)
    }

    /// The `settings` of a file, with the memory's switches as the person had them.
    fn with_own_memory(&self, file: &SettingsFile, mut settings: Value) -> Result<Value, Error> {
        let noted = file.companion(Companion::Memory)?;
        if noted.exists {
            own_memory::restore(self.client, &mut settings, noted.settings());
        } else if self.was_guarded && self.holds_memory_switch(file) && self.has_entries(file) {
            let before = self.backup_without_entries(file).map(|it| it.document.settings);
            own_memory::restore(self.client, &mut settings, &before.unwrap_or_default());
        }
        Ok(settings)
    }

    fn backup_without_entries(&self, file: &SettingsFile) -> Option<SettingsFile> {
        file.companion(Companion::Backup).ok().filter(|it| it.exists && !self.has_entries(it))
    }

    /// Keeps an earlier backup while Ziggurat is installed, since that shows the file without it.
    fn back_up(&mut self, file: &SettingsFile) -> Result<Option<Utf8PathBuf>, Error> {
        let (backup, is_connected) = (file.path_of(Companion::Backup), self.has_entries(file));
        if is_connected && backup.exists() {
            return Ok(Some(backup));
        }
        if !file.exists || is_connected && self.uninstalled(file)?.holds_nothing() {
            return Ok(None);
        }
        self.steps.set(&backup, file, Some(file.document.text.clone()));
        Ok(Some(backup))
    }

    /// The text to leave, given the file without Ziggurat's entries. `None` means no file.
    fn restored(&self, file: &SettingsFile, stripped: Document) -> Option<Rc<String>> {
        if !file.path_of(Companion::Backup).exists() {
            let was_ours = stripped.holds_nothing() && !file.path.is_symlink();
            return (!was_ours).then_some(stripped.text);
        }
        // The backup is still right if it differs from the file in nothing but our entries.
        let is_still_right = |backup: &SettingsFile| {
            let leads_to =
                |goal: &Document| backup.with(&goal.settings).is_ok_and(|it| it.text == goal.text);
            essentials(backup.settings()) == essentials(&stripped.settings)
                && (leads_to(&stripped) || leads_to(&file.document))
        };
        let backup = self.backup_without_entries(file).filter(is_still_right);
        Some(backup.map_or(stripped.text, |backup| backup.document.text))
    }
}

/// The settings, less what installing and uninstalling can add or drop by themselves: empty
/// containers, and the `version` that Cursor's file of hooks must have.
fn essentials(settings: &Value) -> Option<Value> {
    match settings {
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(key, value)| *key != "version" || **value != 1);
            let kept = fields.filter_map(|(key, value)| Some((key.clone(), essentials(value)?)));
            Some(kept.collect::<serde_json::Map<_, _>>())
                .filter(|it| !it.is_empty())
                .map(Value::Object)
        }
        Value::Array(items) if items.is_empty() => None,
        other => Some(other.clone()),
    }
}
