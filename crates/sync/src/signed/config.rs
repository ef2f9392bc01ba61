//! The trust policy, and the settings that a clone needs to be a vault.

use ziggurat_canon::{Sha256, VaultPath};
use ziggurat_receipt::Policy;
use ziggurat_vault::{Config, layout, template};

use super::{
    plan::{Arrival, Content, Departure, Planner, Source},
    sides::Sides,
};
use crate::{Error, Orders, UnsentKind};

/// Main's policy in place of the vault's, if a person has asked for that. The pin still applies.
pub(super) fn restored_policy(sides: &Sides, orders: &Orders) -> Option<Arrival> {
    let to = layout::TRUST.parse().ok().filter(|it| orders.restores(it) && !sides.is_shared(it))?;
    let (seen, from) = (sides.here(&to).map(Sha256::of), Some(Source::Main(to.clone())));
    Some(Arrival { to, seen, from, sets_aside: true })
}

impl Planner<'_> {
    /// Both files get the later policy of the signed chain. Another policy on main is left there: the
    /// reviewers may have put it in place of one whose keys are lost.
    pub(super) fn settle_policy(&mut self, path: &VaultPath) -> Result<(), Error> {
        let Some(here) = self.sides.here(path) else { return Ok(()) };
        let theirs = self.sides.on_main(path)?.and_then(|bytes| Policy::parse(&bytes).ok());
        let history = self.snapshot.history();
        let is_known = |policy: &Policy| {
            let mut rivals = history.rival_policies().iter();
            history.descends_from(&policy.fingerprint()) || rivals.any(|it| it == policy)
        };
        let place = |it: &Policy| (history.descends_from(&it.fingerprint()), it.generation());
        let Some(ours) = Policy::parse(&here).ok().filter(is_known) else { return Ok(()) };
        match theirs {
            Some(theirs) if theirs.fingerprint() == ours.fingerprint() => {}
            Some(theirs) if !is_known(&theirs) && !self.is_ordered_to_send(path) => {
                self.plan.has_foreign_policy = true;
            }
            Some(theirs) if is_known(&theirs) && place(&theirs) > place(&ours) => {
                self.take(path, Some(&here), false)
            }
            // Machines on two branches of the policy would otherwise overwrite each other for ever.
            Some(theirs) if is_known(&theirs) && !place(&theirs).0 => {}
            _ => self.send(path, &here),
        }
        Ok(())
    }

    /// No setting is an admission rule, so a valid one is taken as a pull would take it.
    pub(super) fn settle_setting(&mut self, path: &VaultPath) -> Result<(), Error> {
        let is_valid = |bytes: &Vec<u8>| Config::accepts(path.as_str(), bytes);
        let (here, on_main) = (self.sides.here(path), self.sides.on_main(path)?.filter(is_valid));
        let is_own = |bytes: &&Vec<u8>| {
            !self.sides.is_untouched(path, bytes)
                && template(path.as_str()).is_none_or(|text| text.as_bytes() != *bytes)
        };
        let own = here.as_ref().filter(is_own);
        match &here {
            Some(here)
                if is_valid(here) && (self.is_ordered_to_send(path) || self.is_founding()) =>
            {
                self.send(path, here)
            }
            _ if on_main.is_some() && (own.is_none() || self.orders.restores(path)) => {
                self.take(path, here.as_deref(), own.is_some());
            }
            _ if own.is_some() => self.keep(path, UnsentKind::Setting),
            _ => {}
        }
        Ok(())
    }

    /// Gives a new main the files with which Git leaves the receipts' bytes alone in a plain clone.
    pub(super) fn found_main(&mut self) {
        for name in [layout::GIT_ATTRIBUTES, layout::GIT_IGNORE] {
            if let (true, Ok(to), Some(text)) = (self.is_founding(), name.parse(), template(name)) {
                self.plan.departures.push(Departure { to, content: Content::Fixed(text) });
            }
        }
    }

    fn is_founding(&self) -> bool {
        layout::MARKER.parse().is_ok_and(|marker: VaultPath| !self.sides.main.contains_key(&marker))
    }

    fn is_ordered_to_send(&self, path: &VaultPath) -> bool {
        self.is_reviewer && self.orders.send.contains(path)
    }
}
