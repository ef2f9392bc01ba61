//! Connecting clients to a vault, with the pins and floors that keep them safe.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_cmdline::launch::Launch;
use ziggurat_loader::{Fault, KnownDecisions, Loader};
use ziggurat_state::{RememberedPin, Site, require_key_in_use};

use crate::{Client, Error, Parts, SettingsChange, Setup, User, reinstall::EarlierFloor, vaults};

/// Connects clients to one vault.
#[derive(Clone, Debug)]
pub struct Connector {
    /// The vault, with the pins and floors that were given.
    pub site: Site,
    /// The state folder that clients are to use.
    pub state_folder: Utf8PathBuf,
    /// The cache folder that clients are to use.
    pub cache_folder: Utf8PathBuf,
    /// Whether the vault was found from the working folder, and not named.
    pub is_nearest: bool,
    /// The time.
    pub now: Timestamp,
}

impl Connector {
    /// The settings with which `client` starts `program` on this vault. Their floor is its newest
    /// withdrawals, so that nobody can delete those unnoticed.
    ///
    /// # Errors
    ///
    /// Fails if the policy has no key in use, or the client cannot have the parts.
    pub fn setup(
        &self,
        client: Client,
        parts: Parts,
        program: Utf8PathBuf,
    ) -> Result<Setup, Error> {
        if parts.has_hooks() && !client.has_hooks() {
            return Err(Error::NoHooks(client));
        }
        let known = self.known_decisions()?;
        require_key_in_use(known.policy(), self.now).map_err(Fault::from)?;
        let mut launch = self.launch(program);
        // Pins that were given stay, so that a client can accept the old policy and the new one.
        if launch.pins.is_empty() {
            launch.pins.push(known.policy().fingerprint());
        }
        if self.site.uses_remembered_pin() {
            RememberedPin::add_client_pins(&self.site, &launch.pins).map_err(Fault::from)?;
        }
        launch.floors =
            Vec::from_iter(BTreeSet::from_iter([known.heads(), launch.floors].concat()));
        Ok(Setup { client, parts, hook_launch: launch.clone(), launch })
    }

    /// Writes a [`setup`](Self::setup) into the user's own settings, and returns it with the files
    /// that changed. The parts, pins and floors that are there already stay.
    ///
    /// # Errors
    ///
    /// Also fails if the client's pin refuses the policy, or it would change vaults.
    pub fn install(
        &self,
        user: &User,
        client: Client,
        parts: Parts,
        program: Utf8PathBuf,
    ) -> Result<(Setup, Vec<SettingsChange>), Error> {
        let (earlier, known) =
            (vaults::installed_for(&self.site, user, client), self.known_decisions()?);
        self.require_meant_for(user, client, &known)?;
        let covered = known.seen_by_heads();
        let judge = |floor: &Sha256| match covered.contains(floor) {
            _ if known.policy().waived().any(|it| it == floor) => EarlierFloor::Waived,
            true => EarlierFloor::Covered,
            false => EarlierFloor::Needed,
        };
        let mut setup =
            self.setup(client, parts.union(earlier.parts), program)?.keeping(&earlier, judge);
        let given = self.site.floors().iter().filter(|it| !setup.hook_launch.floors.contains(it));
        setup.hook_launch.floors.extend(Vec::from_iter(given.copied()));

        if [&setup.launch, &setup.hook_launch].iter().any(|it| !known.descends_from(&it.pins)) {
            return Err(Error::OtherPin { client, in_force: known.policy().fingerprint() });
        }
        let changes = user.install(&setup)?;
        RememberedPin::add_client_pins(&self.site, &setup.launch.pins).map_err(Fault::from)?;
        Ok((setup, changes))
    }

    /// Gives a client this pin in place of its own, and changes nothing else in how it starts.
    /// Returns the files that changed, which are none unless it is connected to this vault.
    ///
    /// # Errors
    ///
    /// Fails if its settings cannot be changed.
    pub fn repin(
        &self,
        user: &User,
        client: Client,
        pin: Sha256,
    ) -> Result<Vec<SettingsChange>, Error> {
        let mut installed = user.installed(client);
        for launches in [&mut installed.servers, &mut installed.hooks] {
            launches.retain(|launch| vaults::is_for_folder(launch, self.site.vault().path()));
        }
        let Some(first) = installed.launches().next() else { return Ok(Vec::new()) };
        installed.unreadable.clone().map_or(Ok(()), Err)?;
        let launch = Launch { floors: Vec::new(), ..self.launch(first.program.clone()) };
        let setup = Setup { client, parts: installed.parts, hook_launch: launch.clone(), launch };
        let mut setup = setup.keeping(&installed, |_| EarlierFloor::Needed);
        (setup.launch.pins, setup.hook_launch.pins) = (vec![pin], vec![pin]);
        user.install(&setup)
    }

    pub(crate) fn known_decisions(&self) -> Result<KnownDecisions, Fault> {
        Loader::cached(&self.site.reopen()?).known_decisions()
    }

    /// A vault in the working folder may have come with a project. Installing from there must not
    /// hand it a client.
    fn require_meant_for(
        &self,
        user: &User,
        client: Client,
        known: &KnownDecisions,
    ) -> Result<(), Error> {
        let site = &self.site;
        let is_foreign = |launch: &&Launch| {
            let has_moved_here =
                known.descends_from(&launch.pins) && vaults::missing_vault(launch).is_some();
            !launch.pins.is_empty() && !has_moved_here && !vaults::is_for_vault(site, launch)
        };
        if let Some(Launch { root, .. }) = user.installed(client).launches().find(is_foreign) {
            return Err(Error::OtherVault { client, root: root.clone() });
        }
        let has_client =
            |it: &Client| vaults::installed_for(site, user, *it).launches().next().is_some();
        match user.connected_vaults().pop_first() {
            Some(theirs) if self.is_nearest && !Client::ALL.iter().any(has_client) => {
                Err(Error::OthersElsewhere { theirs, this: site.vault().path().into() })
            }
            _ => Ok(()),
        }
    }

    fn launch(&self, program: Utf8PathBuf) -> Launch {
        Launch {
            program,
            root: self.site.vault().path().into(),
            state_folder: self.state_folder.clone(),
            cache_folder: self.cache_folder.clone(),
            pins: self.site.pins().into(),
            floors: self.site.floors().into(),
        }
    }
}
