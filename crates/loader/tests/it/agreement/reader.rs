//! The least that a reader of Gold must do. The tests of the CLI put the index's reader in its place.

use parking_lot::Mutex;
use serde_json::json;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_cmdline::Diagnostic;
use ziggurat_loader::{Depth, Doubt, Fault, Gate, Gatekeeper, Loader, Survey};
use ziggurat_state::Site;
use ziggurat_testkit::{Vault, seconds_ago};

use super::machines::{FILE, NAMES};

/// Stands for the index: each build writes its fingerprint here.
const INDEX: &str = ".ziggurat/fingerprint";

pub(super) struct Reader {
    loader: Loader,
    /// With the time at which the index was written.
    keeper: Mutex<(Gatekeeper, Option<std::time::SystemTime>)>,
}

pub(super) fn now() -> Timestamp {
    seconds_ago(0).parse().unwrap()
}

impl Reader {
    pub(super) fn new(site: Site) -> Self {
        Self { loader: Loader::cached(&site), keeper: Mutex::default() }
    }

    /// Whether a page with this word is served, and all that is known of those pages.
    pub(super) fn ask(&self, word: &str) -> Result<(bool, String), &'static str> {
        let loader = self.loader.reopen().unwrap();
        let ((keeper, built_at), index) =
            (&mut *self.keeper.lock(), loader.vault().path().join(INDEX));
        let written = loader.vault().modified(INDEX);
        if std::mem::replace(built_at, written) != written {
            keeper.look_again();
        }
        let index = std::fs::read(index).ok().map(Sha256::of);
        for depth in [Depth::Folder, Depth::Files] {
            let gate = keeper.gate(&loader, depth, index).map_err(|fault| fault.code())?;
            if let Ok(answer) = answer(keeper, &gate, word) {
                return Ok(answer);
            }
        }
        panic!("a look at every file leaves no doubt");
    }
}

fn answer(keeper: &mut Gatekeeper, gate: &Gate, word: &str) -> Result<(bool, String), Doubt> {
    let (mut is_served, mut known) = (false, Vec::new());
    for name in NAMES.iter().filter(|name| word == "sow" || word == **name) {
        let page = gate.loader().page(&format!("knowledge/{name}.md").parse().unwrap()).unwrap();
        match gate.judge(&page, now())? {
            Ok(gold) => {
                keeper.remember(gate, [gold.authorization()].into_iter()).unwrap();
                known.push(json!([name, gold.stale_at(), gold.authorization().signers()]));
                is_served = true;
            }
            Err(out) => known.push(json!([name, &*out.reasons, gate.knows(page.path())])),
        }
    }
    if word == "sow" {
        let file = gate.file_status(&FILE.0.parse().unwrap(), Sha256::of(FILE.1), now())?;
        known.push(json!([format!("{file:?}"), gate.knows(&"knowledge/kale.md".parse().unwrap())]));
    }
    Ok((is_served, json!(known).to_string()))
}

pub(super) fn build(vault: &Vault, site: &Site) {
    let (loader, mut keeper) = (Loader::cached(site), Gatekeeper::default());
    let mut build = || -> Result<(), Fault> {
        let survey = Survey::take(keeper.snapshot(&loader, Depth::Files)?, now());
        let index =
            Vec::from_iter(survey.gold.iter().map(|it| it.page().digest().to_string())).concat();
        keeper.remember_build(&survey, Sha256::of(&index))?;
        loader.save_cache();
        vault.write(INDEX, index);
        Ok(())
    };
    let _ = build();
}
