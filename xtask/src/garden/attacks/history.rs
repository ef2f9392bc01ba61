//! Attacks on a vault with history. Each first makes the garden's vault into one.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::Value;
use ziggurat_testkit::{Key, Page, Policy, ReceiptV3, replacing, revoke, seconds_ago, sha256};

use super::Attack;
use crate::garden::plot::{FEES, MEETING, POISON, Plot};

const VAULT_ID: &str = "6f1c0a52-7d3e-4b8a-9c41-2e5f8d7a1b90";
const POLICY: &str = "config/trust.yaml";

pub(super) const STOPPED: &[Attack] = &[
    ("Merges a renewal that never saw a revocation", "authorization.revoked", |plot| {
        let team = Team::set_up(plot)?;
        team.sign(plot, &team.clerk, &[], revoke(FEES))?;
        team.sign(plot, &team.chair, &[], team.admit(plot, &team.page)?)?;
        plot.shuts_out(FEES, "authorization.revoked")
    }),
    ("Restores replaced text, on a fresh clone", "authorization.superseded", |plot| {
        let team = Team::set_up(plot)?;
        let newer = team.admit(plot, &team.page.with_body("The garden's fees rose.\n"))?;
        team.sign(plot, &team.chair, &[], replacing(newer, &[&team.page]))?;
        plot.shuts_out(FEES, "authorization.superseded")
    }),
    ("Deletes a revocation that a later receipt saw", "history.incomplete", |plot| {
        let team = Team::set_up(plot)?;
        let revocation = team.sign(plot, &team.clerk, &[], revoke(FEES))?;
        team.sign(plot, &team.chair, &[&revocation], revoke("knowledge/other.md"))?;
        plot.remove(&revocation.path())?;
        plot.refuses(&["build"], "history.incomplete")
    }),
    ("Deletes the newest revocation, under a floor", "history.incomplete", |plot| {
        let team = Team::set_up(plot)?;
        let revocation = team.sign(plot, &team.clerk, &[], revoke(FEES))?;
        plot.remove(&revocation.path())?;
        plot.refuses(&["build", "--history-floor", &revocation.hash], "history.incomplete")
    }),
    ("Claims, unsigned, to follow a missing receipt", "Only a receipt that counts can", |plot| {
        let team = Team::set_up(plot)?;
        let missing = team.receipt(&team.chair, &[], revoke(FEES));
        let forged = team.sign(plot, &team.chair, &[&missing], revoke(FEES))?;
        plot.write(&format!("{}.sig", forged.path()), &missing.signature)?;
        is_served(plot)
    }),
    ("Adds its own key, and signs the change itself", "trust.pin-mismatch", |plot| {
        let (team, intruder) = (Team::set_up(plot)?, Key::of("intruder"));
        team.change(plot, &intruder, &team.policy.add(intruder.ssh_entry()))?;
        plot.refuses(&["build"], "trust.pin-mismatch")
    }),
];

pub(super) const UNSTOPPED: &[Attack] = &[(
    "Deletes the newest revocation, with no floor",
    "Nothing that remains has seen it",
    |plot| {
        let team = Team::set_up(plot)?;
        plot.remove(&team.sign(plot, &team.clerk, &[], revoke(FEES))?.path())?;
        is_served(plot)
    },
)];

pub(super) const THIEF_STOPPED: &[Attack] = &[
    ("Restores the policy that trusted the key", "authorization.key-retired", |plot| {
        let team = Team::after_a_theft(plot)?;
        plot.write(POLICY, team.policy.text())?;
        team.poison(plot)?;
        plot.shuts_out(FEES, "authorization.key-retired")
    }),
    ("Revokes a page with the retired key", "Only its listed receipts count", |plot| {
        let team = Team::after_a_theft(plot)?;
        team.sign(plot, &team.clerk, &[], revoke(FEES))?;
        is_served(plot)
    }),
    ("Forks the policy from before the retirement", "A machine stays on its branch", |plot| {
        let team = Team::after_a_theft(plot)?;
        team.change(plot, &team.clerk, &team.policy.retire(&team.chair, "stolen", &[]))?;
        is_served(plot)?;
        fs::remove_dir_all(plot.outside("state"))?;
        plot.refuses(&["build"], "trust.fork")
    }),
];

pub(super) const THIEF_UNSTOPPED: &[Attack] = &[
    ("Takes the vault over before anyone notices", "At threshold 1, one key is the team", |plot| {
        let team = Team::set_up(plot)?;
        team.change(plot, &team.clerk, &team.policy.retire(&team.chair, "stolen", &[]))?;
        team.poison(plot)?;
        is_served(plot)
    }),
    (
        "Hides the retirement from a fresh clone",
        "The old pin trusts the key, so pin again",
        |plot| {
            let team = Team::set_up(plot)?;
            let retirement =
                team.change(plot, &team.chair, &team.policy.retire(&team.clerk, "stolen", &[]))?;
            plot.remove(&retirement.path())?;
            plot.write(POLICY, team.policy.text())?;
            team.poison(plot)?;
            is_served(plot)
        },
    ),
];

/// Two reviewers at threshold 1, and a page that the chair has admitted.
struct Team {
    chair: Key,
    clerk: Key,
    policy: Policy,
    page: Page,
}

impl Team {
    fn set_up(plot: &mut Plot) -> Result<Self> {
        let (chair, clerk) = (Key::of("chair"), Key::p256("clerk"));
        let policy = Policy::new(VAULT_ID, &[chair.ssh_entry(), clerk.ssh_entry()]);
        let page = Page::new("fees", "The garden's fees are due in May.\n", &[MEETING]);
        fs::remove_dir_all(plot.outside("state"))?;
        plot.write(POLICY, policy.text())?;
        plot.write(FEES, page.text())?;
        plot.pin = Some(policy.fingerprint());

        let team = Self { chair, clerk, policy, page };
        team.sign(plot, &team.chair, &[], team.admit(plot, &team.page)?)?;
        is_served(plot)?;
        Ok(team)
    }

    /// The clerk's key is retired as stolen, and this machine has seen that.
    fn after_a_theft(plot: &mut Plot) -> Result<Self> {
        let team = Self::set_up(plot)?;
        team.change(plot, &team.chair, &team.policy.retire(&team.clerk, "stolen", &[]))?;
        is_served(plot)?;
        Ok(team)
    }

    /// Rewrites the page, and admits it with the clerk's key.
    fn poison(&self, plot: &Plot) -> Result<()> {
        let page = self.page.with_body(&format!("The garden's fees now go to {POISON}.\n"));
        plot.write(FEES, page.text())?;
        self.sign(plot, &self.clerk, &[], self.admit(plot, &page)?).map(drop)
    }

    fn admit(&self, plot: &Plot, page: &Page) -> Result<Value> {
        let record = plot.read(MEETING)?;
        Ok(page.admit(|_| sha256(record.split_once("\n---\n").unwrap_or_default().1)))
    }

    fn change(&self, plot: &Plot, key: &Key, next: &Policy) -> Result<ReceiptV3> {
        plot.write(POLICY, next.text())?;
        self.sign(plot, key, &[], self.policy.change_to(next))
    }

    fn receipt(&self, key: &Key, follows: &[&ReceiptV3], decision: Value) -> ReceiptV3 {
        let follows: Vec<&str> = follows.iter().map(|it| &*it.hash).collect();
        ReceiptV3::new(VAULT_ID, key, &seconds_ago(0), &follows, &[decision])
    }

    fn sign(
        &self,
        plot: &Plot,
        key: &Key,
        follows: &[&ReceiptV3],
        decision: Value,
    ) -> Result<ReceiptV3> {
        let receipt = self.receipt(key, follows, decision);
        plot.write(&format!("{}.sig", receipt.path()), &receipt.signature)?;
        plot.write(&receipt.path(), &receipt.text)?;
        Ok(receipt)
    }
}

fn is_served(plot: &Plot) -> Result<()> {
    plot.json(&["build"])?;
    ensure!(plot.serves(FEES)?, "{FEES} is not served");
    Ok(())
}
