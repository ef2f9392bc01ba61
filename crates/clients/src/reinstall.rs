//! Installing over an earlier install of the same vault.
//!
//! `status` advises a new install for ordinary reasons, so one must never loosen what the client
//! accepts. Nor may it change the hook's command for nothing: Codex would stop running the hook.

use camino::Utf8PathBuf;
use ziggurat_canon::Sha256;
use ziggurat_cmdline::launch::Launch;

use crate::{Installed, Setup};

/// What the vault says of a receipt that an earlier install made a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EarlierFloor {
    /// The new floors have seen it, and so protect it too.
    Covered,
    /// The reviewers have signed that it is lost for good.
    Waived,
    /// Nothing else protects it. It may have been deleted.
    Needed,
}

impl Setup {
    /// The same setup, with the pins, floors and folders that the client has for this vault.
    /// Only the servers' floor rises. The program stays if it is a link to the same one.
    pub(crate) fn keeping(
        self,
        earlier: &Installed,
        judge: impl Fn(&Sha256) -> EarlierFloor,
    ) -> Self {
        let mut launch = kept(&self.launch, earlier.launches());
        for floor in earlier.launches().flat_map(|it| &it.floors) {
            if judge(floor) == EarlierFloor::Needed && !launch.floors.contains(floor) {
                launch.floors.push(*floor);
            }
        }
        launch.floors.sort();
        let Some(hook) = earlier.hooks.first() else {
            return Self { hook_launch: launch.clone(), launch, ..self };
        };
        let floors = hook.floors.iter().filter(|it| judge(it) != EarlierFloor::Waived).copied();
        let hook_launch = Launch { floors: floors.collect(), ..kept(&launch, [hook].into_iter()) };
        Self { launch, hook_launch, ..self }
    }
}

fn kept<'a>(new: &Launch, earlier: impl Iterator<Item = &'a Launch> + Clone) -> Launch {
    // A folder that is gone holds no memory, and was probably moved to the new one.
    let folder = |of: fn(&Launch) -> &Utf8PathBuf| {
        earlier
            .clone()
            .map(of)
            .find(|it| it.is_absolute() && it.is_dir())
            .unwrap_or(of(new))
            .clone()
    };
    let resolve = |program| ziggurat_vault::resolve(program).ok();
    let is_link_to_new = |program: &&'a Utf8PathBuf| {
        let real = ziggurat_vault::resolve(program).ok().filter(|real| real != *program);
        program.is_absolute() && real.is_some() && real == resolve(&new.program)
    };
    let pins = earlier.clone().map(|it| &it.pins).find(|pins| !pins.is_empty());
    let program = earlier.clone().map(|it| &it.program).find(is_link_to_new);
    let state_folder = folder(|it| &it.state_folder);
    // A cache may be deleted at any time, so it stays wherever the state does.
    let cache = earlier.clone().find(|it| it.state_folder == state_folder && it.cache_folder != "");
    Launch {
        program: program.unwrap_or(&new.program).clone(),
        cache_folder: cache.unwrap_or(new).cache_folder.clone(),
        state_folder,
        pins: pins.unwrap_or(&new.pins).clone(),
        ..new.clone()
    }
}
