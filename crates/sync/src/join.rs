//! The first contact with a remote: a founder gives it a vault, or a teammate takes one from it.

use std::sync::Arc;

use uuid::Uuid;
use ziggurat_canon::{Sha256, Timestamp, VaultPath, Version};
use ziggurat_git::{Git, Program, Remote};
use ziggurat_receipt::{History, HistoryError, Inputs, NamedReceipt, Policy, SignedReceipt};
use ziggurat_state::{Link, Period, RememberedPin, Site, SyncFolder};
use ziggurat_vault::{Root, host, layout, local_keys};

use crate::{
    Attendance, Error, Settings,
    kind::Kind,
    settings::forget_remote,
    signed::{self, Sides, fetch_main, parse_path, signature_of},
    syncer::lock,
};

const MAIN: &str = "refs/heads/main";
const WITHHOLD_AFTER: Period = Period::days(14);

/// What a remote holds. Nothing has been written to the vault, and nothing is trusted yet.
#[derive(Debug)]
pub struct Joining {
    site: Site,
    link: Link,
    /// The bytes of its `trust.yaml`.
    policy_file: Option<Vec<u8>>,
    changes: Vec<NamedReceipt>,
    /// Whether it has folders but no vault. A README or a licence does not count.
    is_other_project: bool,
}

impl Joining {
    /// Finds `git`, and fetches the remote's main branch into the state folder.
    ///
    /// # Errors
    ///
    /// Fails if there is no `git`, or the remote cannot be reached.
    pub fn look(
        site: &Site,
        remote: Remote,
        attendance: Attendance,
        now: Timestamp,
    ) -> Result<Self, Error> {
        if remote.folder().is_some_and(|it| it.starts_with(site.vault().path())) {
            return Err(Error::RemoteInVault);
        }
        let (folder, program) = (SyncFolder::of(site)?, Program::find()?);
        let _running = lock(&folder)?;
        let mut git = Git::new(program.clone(), remote.clone(), attendance.patience());
        let (mut refs, _) = attendance.first_contact(&mut git, &folder, MAIN)?;
        let default = refs.default_branch.clone().filter(|_| !refs.commits.contains_key(MAIN));
        if let Some(branch) = &default {
            refs = git.refs(folder.path(), &[branch])?;
        }
        let branch = default.filter(|it| refs.commits.contains_key(it)).unwrap_or(MAIN.into());

        let earlier = Link::load_after_move(site).ok().flatten();
        let is_same = earlier.as_ref().is_some_and(|it| it.remote == remote.with_password());
        if !is_same || site.vault().policy(&[]).is_err() {
            forget_remote(&folder)?;
        }
        let login = || host::variable("USER").or_else(|| host::variable("USERNAME"));
        let name =
            || git.setting(folder.path(), "user.name").or_else(login).unwrap_or("someone".into());
        let mut link = earlier.unwrap_or_else(|| first_link(site, name(), now));
        (link.remote, link.branch) = (remote.with_password().into(), branch);
        (link.git, link.environment) = (program.path, program.environment);

        let repository = git.repository(&folder.path().join(signed::REPOSITORY), &refs)?;
        let main = fetch_main(&repository, &mut refs, &link.branch)?;
        let sides = Sides::of(site.vault().reopen()?, &repository, main.as_ref())?;
        let policy_file = sides.on_main(&parse_path(layout::TRUST.into())?)?;
        let is_other_project =
            policy_file.is_none() && sides.main.keys().any(|it| it.as_str().contains('/'));
        Ok(Self {
            site: site.clone(),
            link,
            policy_file,
            changes: changes_of_policy(&sides)?,
            is_other_project,
        })
    }

    /// The policy in force on the remote, under these pins or, with none, by its own word.
    ///
    /// # Errors
    ///
    /// Fails if the remote has no vault, or no pin leads to its policy.
    pub fn policy(&self, pins: &[Sha256]) -> Result<Policy, Error> {
        Ok(self.history(pins)?.policy().clone())
    }

    /// For a teammate: makes the folder a copy of the remote's vault that trusts this pin. The
    /// next sync brings the pages.
    ///
    /// # Errors
    ///
    /// As for [`policy`](Self::policy), or if the folder holds anything but this vault.
    pub fn join(self, root: &Root, pins: &[Sha256], settings: &Settings) -> Result<(), Error> {
        let (history, vault) = (self.history(pins)?, self.site.vault().reopen()?);
        let pin = pins.iter().find(|it| history.descends_from(it)).ok_or(Error::WrongPin)?;
        // A join that was killed leaves only these.
        let is_ours = |name: &str| {
            [layout::AUTHORIZATIONS, layout::CONFIG].contains(&name) || layout::is_leftover(name)
        };
        let is_empty = vault.list("")?.iter().all(|entry| is_ours(entry.name()));
        let here = vault.policy(&[]).ok();
        if !here.as_ref().map_or(is_empty, |it| history.descends_from(&it.fingerprint())) {
            return Err(Error::Occupied(vault.path().into()));
        }
        let mut writer = root.mirror_writer();
        let signed = self.changes.iter().filter(|it| history.is_part_of_a_change(&it.receipt));
        for NamedReceipt { file, receipt } in signed.filter(|_| here.is_none()) {
            let path = parse_path(file.clone())?;
            writer.put(&signature_of(&path)?, None, Some(receipt.signature()))?;
            writer.put(&path, None, Some(receipt.file()))?;
        }
        RememberedPin::accept(&self.site, *pin, history.policy())?;
        writer.put(&parse_path(layout::TRUST.into())?, None, self.policy_file.as_deref())?;
        root.init()?;
        self.save(history.policy(), settings)
    }

    /// For a vault that is here already, and has this policy in force. Says whether the remote
    /// held no vault before.
    ///
    /// # Errors
    ///
    /// Fails if the remote holds another vault, or another project.
    pub fn link(
        mut self,
        policy: &Policy,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<bool, Error> {
        let theirs = self.policy_file.as_ref().and_then(|bytes| Policy::parse(bytes).ok());
        let is_other = |it: &Policy| match it.vault_id().zip(policy.vault_id()) {
            Some((theirs, ours)) => theirs != ours,
            None => it.keys().iter().all(|key| policy.same_key(key).is_none()),
        };
        if self.is_other_project || theirs.as_ref().is_some_and(is_other) {
            return Err(Error::OtherRepository);
        }
        let is_founding = theirs.is_none();
        if is_founding && self.link.reviewer.is_none() {
            self.link.reviewer = local_keys::reviewer_here(policy, now).map(Into::into);
        }
        self.save(policy, settings).map(|()| is_founding)
    }

    fn save(self, policy: &Policy, settings: &Settings) -> Result<(), Error> {
        let _running = lock(&SyncFolder::of(&self.site)?)?;
        let link = Link { vault_id: policy.vault_id(), ..settings.applied_to(self.link) };
        Ok(link.save(&self.site)?)
    }

    fn history(&self, pins: &[Sha256]) -> Result<History, Error> {
        let policy = self.policy_file.as_ref().and_then(|bytes| Policy::parse(bytes).ok());
        let mut inputs = Inputs::new(policy.ok_or(Error::NoVault)?);
        (inputs.pins, inputs.pins_follow_upgrade) = (pins.into(), true);
        (inputs.receipts, inputs.floors) = (self.changes.clone(), self.site.floors().into());
        History::weigh(inputs).map_err(|error| match error {
            HistoryError::PinMismatch { .. } => Error::WrongPin,
            other => other.into(),
        })
    }
}

fn first_link(site: &Site, name: String, now: Timestamp) -> Link {
    Link {
        schema_version: Version,
        vault: site.vault().path().into(),
        vault_id: None,
        remote: String::new(),
        branch: String::new(),
        git: Default::default(),
        environment: Default::default(),
        machine: format!("{:.16}", Sha256::of(Uuid::new_v4())),
        name,
        reviewer: None,
        in_background: true,
        sends: true,
        shares_counts: true,
        withhold_after: Some(WITHHOLD_AFTER),
        received_at: now,
    }
}

/// Main's receipts that claim to change the policy.
fn changes_of_policy(sides: &Sides) -> Result<Vec<NamedReceipt>, Error> {
    let is_receipt =
        |it: &&VaultPath| Kind::of(it) == Some(Kind::Receipt) && it.name().ends_with(".json");
    let mut changes = Vec::new();
    for path in sides.main.keys().filter(is_receipt) {
        let files = sides.on_main(path)?.zip(sides.on_main(&signature_of(path)?)?);
        let receipt =
            files.and_then(|(file, signature)| SignedReceipt::parse(file, signature).ok());
        let named = |it| NamedReceipt { file: path.to_string(), receipt: Arc::new(it) };
        changes.extend(receipt.filter(SignedReceipt::changes_policy).map(named));
    }
    Ok(changes)
}
