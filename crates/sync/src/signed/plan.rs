//! What must move, for every file but the receipts. The rules for each kind are in `pages.rs`,
//! `evidence.rs` and `config.rs`.

use std::collections::{BTreeSet, HashSet};

use ziggurat_canon::{BronzePath, Sha256, Timestamp, VaultPath};
use ziggurat_loader::VaultSnapshot;

use super::{sides::Sides, standing::Decided};
use crate::{Error, Orders, Unsent, UnsentKind, kind::Kind};

/// A change to the vault.
#[derive(Debug)]
pub(super) struct Arrival {
    pub(super) to: VaultPath,
    /// The hash of the file that is there now.
    pub(super) seen: Option<Sha256>,
    /// Nothing to remove the file.
    pub(super) from: Option<Source>,
    /// Whether the file that is there now may be someone's work, of which a copy must be kept.
    pub(super) sets_aside: bool,
}

#[derive(Debug)]
pub(super) enum Source {
    Main(VaultPath),
    Vault(VaultPath),
}

/// A change to main.
#[derive(Debug)]
pub(super) struct Departure {
    pub(super) to: VaultPath,
    pub(super) content: Content,
}

#[derive(Debug)]
pub(super) enum Content {
    /// The vault's file, if it still has the bytes that were judged.
    File(VaultPath, Sha256),
    Fixed(&'static str),
    Removed,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub(super) arrivals: Vec<Arrival>,
    pub(super) departures: Vec<Departure>,
    pub(super) unsent: Vec<Unsent>,
    /// The notes, records and proposals among the arrivals.
    pub(super) received: Vec<Sha256>,
    pub(super) has_foreign_policy: bool,
}

pub(super) struct Planner<'a> {
    pub(super) sides: &'a Sides,
    pub(super) snapshot: &'a VaultSnapshot,
    pub(super) decided: Decided<'a>,
    pub(super) orders: &'a Orders,
    pub(super) is_reviewer: bool,
    /// The IDs of what a person has asked to send.
    pub(super) asked: &'a BTreeSet<Sha256>,
    /// The records that travel although no receipt names them: those of pages with a version 1
    /// receipt, and of contradictions on main.
    pub(super) cited: HashSet<BronzePath>,
    pub(super) plan: Plan,
    pub(super) now: Timestamp,
}

impl Departure {
    pub(super) fn copy(to: VaultPath, from: VaultPath, bytes: &[u8]) -> Self {
        Self { to, content: Content::File(from, Sha256::of(bytes)) }
    }
}

impl Planner<'_> {
    pub(super) fn plan(mut self) -> Result<Plan, Error> {
        let sides = self.sides;
        let mut paths = BTreeSet::from_iter(sides.differing.iter().cloned());
        paths.extend(self.shared_files_that_may_go());
        let kinds = Vec::from_iter(paths.iter().filter_map(|path| Some((path, Kind::of(path)?))));
        for (path, kind) in &kinds {
            match kind {
                Kind::ReceiptV1(page) => self.settle_v1_receipt(page)?,
                Kind::Page(page) => self.settle_page(page)?,
                Kind::WaitingText(page) => self.settle_waiting_text(path, page)?,
                Kind::Proposal => self.settle_proposal(path)?,
                Kind::InboxFile => self.settle_inbox_file(path)?,
                Kind::Policy => self.settle_policy(path)?,
                Kind::Setting => self.settle_setting(path)?,
                Kind::Other if sides.local.contains(path) => self.keep(path, UnsentKind::Unsigned),
                Kind::Other | Kind::Receipt | Kind::Record(_) => {}
            }
        }
        self.found_main();
        // Records come last, since pages and proposals say which are needed.
        let records = Vec::from_iter(kinds.iter().filter_map(|(_, kind)| match kind {
            Kind::Record(record) => Some(record),
            _ => None,
        }));
        self.find_cited(&records);
        let others = std::mem::take(&mut self.plan.arrivals);
        records.into_iter().try_for_each(|record| self.settle_record(record))?;
        // They arrive first, so that a page is served as soon as its file is there.
        self.plan.arrivals.extend(others);
        Ok(self.plan)
    }

    /// Files that both sides have, and that a decision may have made needless.
    fn shared_files_that_may_go(&self) -> Vec<VaultPath> {
        let erased = &self.decided.erased;
        let is_short_lived = |path: &&VaultPath| {
            matches!(Kind::of(path), Some(Kind::InboxFile | Kind::WaitingText(_)))
        };
        let mut paths = Vec::from_iter(self.sides.local.iter().filter(is_short_lived).cloned());
        paths.extend(erased.pages.iter().map(|page| VaultPath::clone(page)));
        if !erased.sources.is_empty() {
            let catalog = self.snapshot.loader().catalog();
            let records =
                catalog.records().iter().filter(|it| erased.sources.contains(&it.sha256()));
            paths.extend(records.map(|record| VaultPath::clone(record.path())));
            let proposals = self.snapshot.proposals().iter().filter(|it| self.cites_erased(it));
            paths.extend(proposals.map(|proposal| proposal.path.clone()));
        }
        paths
    }

    /// Takes main's file.
    pub(super) fn take(&mut self, path: &VaultPath, here: Option<&[u8]>, sets_aside: bool) {
        let (seen, from) = (here.map(Sha256::of), Some(Source::Main(path.clone())));
        self.plan.arrivals.push(Arrival { to: path.clone(), seen, from, sets_aside });
    }

    /// Gives main the vault's file.
    pub(super) fn send(&mut self, path: &VaultPath, here: &[u8]) {
        self.plan.departures.push(Departure::copy(path.clone(), path.clone(), here));
    }

    pub(super) fn remove_here(&mut self, path: &VaultPath, here: &[u8]) {
        let seen = Some(Sha256::of(here));
        self.plan.arrivals.push(Arrival { to: path.clone(), seen, from: None, sets_aside: false });
    }

    pub(super) fn remove_on_main(&mut self, path: &VaultPath) {
        self.plan.departures.push(Departure { to: path.clone(), content: Content::Removed });
    }

    /// Leaves the vault's file as it is, for `status` to name.
    pub(super) fn keep(&mut self, path: &VaultPath, kind: UnsentKind) {
        self.plan.unsent.push(Unsent { path: path.to_string(), kind });
    }
}
