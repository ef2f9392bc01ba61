//! A change of policy as a reviewer is shown it, and the line that signs it.

use std::collections::BTreeSet;

use serde::Serialize;
use ziggurat_canon::{Limit, Sha256, VaultPath, json};
use ziggurat_loader::{ChangeEffect, VaultSnapshot};
use ziggurat_receipt::{Policy, TrustedKey};
use ziggurat_vault::{Cause, FileError, layout};

use super::{ChangeError, PolicyChange, PolicyEdit};
use crate::{
    RequestError, Requester, Signatory, Signing, SigningRequest,
    changes::{FileChanges, NewFile},
};

/// A change of policy to show to a reviewer before a receipt is prepared for it.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct PendingChange {
    #[serde(skip)]
    snapshot: VaultSnapshot,
    #[serde(skip)]
    change: PolicyChange,
    #[serde(skip)]
    pub(crate) signatory: Signatory,
    /// The new policy's fingerprint.
    pub fingerprint: Sha256,
    /// How the new policy differs, a line each.
    pub differences: Vec<String>,
    /// What it would do to the pages.
    #[serde(flatten)]
    pub effect: ChangeEffect,
    /// The reviewers who have signed it already.
    pub signed_by: BTreeSet<String>,
    /// Whether it is in force once this reviewer has signed.
    pub completes: bool,
    /// What deserves a second look, a sentence each.
    pub warnings: Vec<String>,
}

impl Requester {
    /// Works out a change of the trust policy. It also works while a receipt is missing.
    ///
    /// # Errors
    ///
    /// Fails if the change makes no sense or could never be signed, or no key fits.
    pub fn change(
        &self,
        signing: &Signing,
        change: PolicyEdit,
    ) -> Result<PendingChange, RequestError> {
        let snapshot = self.loader()?.snapshot_for_repair()?;
        let change = PolicyChange::propose(snapshot.history(), change)?;
        let signatory = self.signatory_for(&snapshot, &change, signing)?;
        if !change.needs_signature(snapshot.history(), &signatory.key) {
            return Err(ChangeError::SignatureNotNeeded.into());
        }
        Ok(self.describe(&snapshot, change, signatory))
    }

    pub(crate) fn changes_to_co_sign(
        &self,
        snapshot: &VaultSnapshot,
        signing: &Signing,
    ) -> Result<Vec<PendingChange>, RequestError> {
        let mut changes = Vec::new();
        for change in PolicyChange::pending(snapshot.history()) {
            let signatory = self.signatory_for(snapshot, &change, signing)?;
            if change.needs_signature(snapshot.history(), &signatory.key) {
                changes.push(self.describe(snapshot, change, signatory));
            }
        }
        Ok(changes)
    }

    /// Prefers a key that counts under both policies, so not the one that is being retired.
    fn signatory_for(
        &self,
        snapshot: &VaultSnapshot,
        change: &PolicyChange,
        signing: &Signing,
    ) -> Result<Signatory, RequestError> {
        let (old, new) = (snapshot.ledger().policy(), change.new_policy());
        let counts_in_both = |key: &TrustedKey| {
            let in_new = new.key(&key.reviewer_id, &key.key_id);
            old.can_change_policy(key) && in_new.is_some_and(|key| new.can_change_policy(key))
        };
        self.signatory_preferring(signing, old, &counts_in_both)
    }

    fn describe(
        &self,
        snapshot: &VaultSnapshot,
        change: PolicyChange,
        signatory: Signatory,
    ) -> PendingChange {
        let (history, new) = (snapshot.history(), change.new_policy());
        let mut differences = history.policy().differences(new);
        let kept = change.kept_receipts().len();
        differences
            .extend((kept > 0).then(|| format!("keeps {kept} of the receipts signed so far")));
        PendingChange {
            snapshot: snapshot.clone(),
            fingerprint: new.fingerprint(),
            differences,
            effect: snapshot.effect_of(change.applied_to(history), self.clock.now()),
            signed_by: change.approvers(history),
            completes: change.is_completed_by(history, &signatory.key),
            warnings: warnings(snapshot, &change),
            change,
            signatory,
        }
    }
}

impl PendingChange {
    /// Saves the receipt. If it completes the change, its line puts the new policy in place.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn save(&self) -> Result<SigningRequest, RequestError> {
        let (history, new) = (self.snapshot.history(), self.change.new_policy());
        let (mut signatory, mut changes) = (self.signatory.clone(), FileChanges::default());
        let now = signatory.clock.now();
        let text = json::pretty(&self.change.receipt(history, &signatory.key, now)?);
        if self.completes {
            let to: VaultPath =
                layout::TRUST.parse().map_err(|_| FileError::new(layout::TRUST, Cause::BadName))?;
            let replaces =
                Some(Sha256::of(self.snapshot.site().vault().read(&to, Limit::CONFIG)?.bytes));
            changes.files.push(NewFile { to, bytes: new.to_yaml().as_bytes().into(), replaces });
            // A pin without history does not follow the upgrade, so the line's build needs the new one.
            if !history.policy().has_history() && !signatory.site.pins().is_empty() {
                signatory.commands = signatory.commands.with_pins(&[new.fingerprint()]);
            }
        }
        signatory.save(&text, now, &changes)
    }
}

fn warnings(snapshot: &VaultSnapshot, change: &PolicyChange) -> Vec<String> {
    let (history, ledger, new) = (snapshot.history(), snapshot.ledger(), change.new_policy());
    let (old, mut warnings) = (history.policy(), Vec::new());
    if !old.has_history() {
        warnings.push(format!(
            "Each machine and its connected clients follow this upgrade. A pin that is passed by hand, as \
             in CI or on a replica, must become {}.",
            new.fingerprint()
        ));
        let undone =
            ledger.pages().filter_map(|page| Some((page, ledger.undone_revocation(page)?)));
        warnings.extend(undone.map(|(page, it)| {
            format!(
                "An admit undid {}'s revocation of {page}. The upgrade leaves it admitted.",
                it.revoked_by
            )
        }));
    }
    for branch in change.old_policies().filter(|it| it.fingerprint() != old.fingerprint()) {
        let differences = branch.differences(new).join("; ");
        warnings.push(format!(
            "It joins another branch of the policy. On that branch, it {differences}."
        ));
    }
    let stolen = |policy: &Policy| policy.keys().iter().filter(|it| it.is_stolen()).count();
    if stolen(new) > stolen(old) {
        warnings.push(format!(
            "A fresh clone trusts every key of its pin, the stolen one too. Have every machine accept the new pin, {}.",
            new.fingerprint()
        ));
    }
    if new.waived().count() > old.waived().count() {
        warnings.push(
            "Whatever the lost receipt took away is served again on a machine that never saw it."
                .into(),
        );
    }
    if history.missing_from_vault().any(|it| it.receipt.changes_policy()) {
        warnings.push(
            "The policy that it changes rests on receipts that only this machine has. Restore or forget those first."
                .into(),
        );
    }
    let still_missing = change.applied_to(history).gaps().first().map(ToString::to_string);
    warnings.extend(still_missing.map(|gap| format!("No page will be served yet: {gap}.")));
    warnings
}
