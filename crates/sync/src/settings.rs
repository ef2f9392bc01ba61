//! How this machine syncs, and whether a reviewer works at it.

use ziggurat_canon::Timestamp;
use ziggurat_cmdline::REVIEWER_VARIABLE;
use ziggurat_state::{Link, Period, Site, SyncFolder};
use ziggurat_vault::{host, local_keys};

use crate::{
    Error, quick,
    signed::{self, BASE, PROPOSED},
    syncer::lock,
    waiting::{self, MACHINES, SENT},
};

/// The choices that a person can make. One that is not given stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// Who works here. At first it is Git's `user.name`, or else the user's login.
    pub name: Option<String>,
    /// The reviewer who works here.
    pub reviewer: Option<String>,
    /// Whether hooks and servers start a sync. At first they do.
    pub in_background: Option<bool>,
    /// Whether it pushes at all. At first it does.
    pub sends: Option<bool>,
    /// Whether the team is sent its counts. At first it is.
    pub shares_counts: Option<bool>,
    /// How long pages are served with no sync, or nothing for ever. At first it is 14 days.
    pub withhold_after: Option<Option<Period>>,
}

impl Settings {
    /// Saves these choices.
    ///
    /// # Errors
    ///
    /// Fails if the vault has no remote, or the state folder cannot be written.
    pub fn save(&self, site: &Site) -> Result<(), Error> {
        let load = || Link::load_after_move(site)?.ok_or(Error::NotLinked);
        let link = load()?;
        if self.applied_to(link.clone()) == link {
            return Ok(());
        }
        let _running = lock(&SyncFolder::of(site)?)?;
        Ok(self.applied_to(load()?).save(site)?)
    }

    pub(crate) fn applied_to(&self, link: Link) -> Link {
        Link {
            name: self.name.clone().unwrap_or(link.name),
            reviewer: self.reviewer.clone().or(link.reviewer),
            in_background: self.in_background.unwrap_or(link.in_background),
            sends: self.sends.unwrap_or(link.sends),
            shares_counts: self.shares_counts.unwrap_or(link.shares_counts),
            withhold_after: self.withhold_after.unwrap_or(link.withhold_after),
            ..link
        }
    }
}

/// The reviewer who works at a machine that syncs: the one that `ZIGGURAT_REVIEWER` names, the one
/// who founded the vault or last signed here, or else one whose key is in `~/.ssh`.
///
/// It only chooses what is fetched and what is advised, so it need not be proved.
pub fn reviewer_at(site: &Site, link: &Link, now: Timestamp) -> Option<String> {
    let policy = site.vault().reopen().ok()?.policy(&[]).ok()?;
    let in_use = || policy.keys().iter().filter(|key| !key.is_retired(now));
    let named = host::variable(REVIEWER_VARIABLE).into_iter().chain(link.reviewer.clone());
    let mut named = named.filter(|id| in_use().any(|key| key.reviewer_id == *id));
    named.next().or_else(|| {
        let local = local_keys::public_in_ssh_folder();
        in_use().find(|key| local.contains(&key.public_key)).map(|key| key.reviewer_id.clone())
    })
}

/// Stops syncing. The vault stays as it is, and so does what this machine has sent.
///
/// # Errors
///
/// Fails if the vault has no remote, or the state folder cannot be written.
pub fn leave(site: &Site) -> Result<(), Error> {
    let folder = SyncFolder::of(site)?;
    // A link that is damaged can be left too.
    Link::load(site).transpose().ok_or(Error::NotLinked).map(drop)?;
    let _running = lock(&folder)?;
    Link::remove(site)?;
    forget_remote(&folder)
}

/// Removes all that was learned of a remote, which would be wrong for another.
///
/// # Errors
///
/// Fails if the state folder cannot be written.
pub fn forget_remote(folder: &SyncFolder) -> Result<(), Error> {
    let kept = [signed::REPOSITORY, waiting::REPOSITORY, BASE, PROPOSED, SENT, MACHINES];
    Ok(folder.remove(&[&kept[..], &[quick::SETTLED, crate::news::NEWS]].concat())?)
}
