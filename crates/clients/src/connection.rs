//! Whether the clients that are connected to a vault still work.

use camino::Utf8PathBuf;
use serde::Serialize;
use ziggurat_canon::Sha256;
use ziggurat_cmdline::{Diagnostic, Step, launch::Launch};
use ziggurat_loader::{Fault, Loader};
use ziggurat_receipt::HistoryError;

use crate::{Client, Connector, HooksOff, Parts, User, vaults};

/// A client whose settings name this vault, or one that is gone and may have moved here.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Connection {
    /// The client.
    pub client: Client,
    /// What it has besides the memory server.
    #[serde(flatten)]
    pub parts: Parts,
    /// Whether each of its entries is pinned, and accepts the vault's trust policy as it is now.
    pub pin_holds: bool,
    /// Whether the vault still holds the receipts that its entries name as their history floor.
    pub floor_holds: bool,
    /// The folder that its entries name, if that holds no vault any more.
    pub missing_vault: Option<Utf8PathBuf>,
    /// Whether the program that its entries start is still there.
    pub program_exists: bool,
    /// Why it does not run its hooks, if the user's own settings show that.
    #[serde(serialize_with = "as_sentence")]
    pub hooks_off: Option<HooksOff>,
    /// A file of its settings that cannot be read, and why.
    pub unreadable: Option<String>,
    /// The fingerprint to accept, if the pin does not hold.
    #[serde(skip)]
    in_force: Option<Sha256>,
}

impl Connector {
    /// How one client is connected to this vault, if it is.
    pub fn connection(&self, user: &User, client: Client) -> Option<Connection> {
        let installed = user.installed(client);
        let missing_vault = installed.launches().find_map(vaults::missing_vault);
        let is_here = |launch: &&Launch| vaults::is_for_folder(launch, self.site.vault().path());
        let mut launches = Vec::from_iter(installed.launches().filter(is_here));
        launches.dedup();
        if launches.is_empty() && missing_vault.is_none() {
            return None;
        }
        // Each is tried as the client's own server would try it.
        let fault_under = |launch: &&Launch| {
            let site = self.site.reopen().ok()?.pinned_for_client(&launch.pins);
            Loader::plain(&site.with_floors(&launch.floors)).history().err()
        };
        let (mut pin_holds, mut floor_holds) = (true, true);
        for launch in &launches {
            match fault_under(launch) {
                _ if launch.pins.is_empty() => pin_holds = false,
                Some(Fault::History(HistoryError::BelowFloor { .. })) => floor_holds = false,
                // This machine knows the signed change that leads to the pin, and the vault lacks it.
                Some(it)
                    if it.code() == "trust.pin-mismatch" && self.follows_from(&launch.pins) =>
                {
                    floor_holds = false;
                }
                Some(it) if it.code() == "trust.pin-mismatch" => pin_holds = false,
                _ => {}
            }
        }
        Some(Connection {
            client,
            parts: installed.parts,
            pin_holds,
            in_force: (!pin_holds)
                .then(|| Some(self.known_decisions().ok()?.policy().fingerprint()))
                .flatten(),
            floor_holds,
            missing_vault,
            program_exists: launches
                .iter()
                .all(|it| it.program.is_relative() || it.program.exists()),
            hooks_off: installed.hooks_off.clone(),
            unreadable: installed.unreadable.as_ref().map(|error| error.cause()),
        })
    }

    fn follows_from(&self, pins: &[Sha256]) -> bool {
        self.known_decisions().is_ok_and(|known| known.descends_from(pins))
    }
}

impl Connection {
    /// What is wrong, if anything, and the step that cures it. The words complete the sentence
    /// "The client is connected, but …".
    pub fn problem(&self) -> Option<(String, Option<Step>)> {
        let install = Some(Step::Connect { client: self.client.as_str() });
        Some(match self {
            Self { unreadable: Some(cause), .. } => {
                (format!("its settings cannot be read, so its hooks may be off: {cause}"), None)
            }
            Self { missing_vault: Some(folder), .. } => {
                (format!("to {folder}, which holds no vault any more"), install)
            }
            Self { pin_holds: false, .. } => (
                "it is not pinned to this trust policy. Check the policy's keys first".into(),
                self.in_force.map(|fingerprint| Step::AcceptPolicy { fingerprint }),
            ),
            Self { floor_holds: false, .. } => (
                "the vault lacks a receipt that it requires. Pull, or restore the receipt. Only if the \
                 reviewers have waived it, install again"
                    .into(),
                install,
            ),
            Self { program_exists: false, .. } => {
                ("the program that it starts is gone".into(), install)
            }
            Self { hooks_off: Some(reason), .. } => {
                (reason.to_string(), install.filter(|_| matches!(reason, HooksOff::Missing(_) | HooksOff::Plugin)))
            }
            _ => return None,
        })
    }
}

fn as_sentence<S: serde::Serializer>(it: &Option<HooksOff>, to: S) -> Result<S::Ok, S::Error> {
    it.as_ref().map(HooksOff::to_string).serialize(to)
}
