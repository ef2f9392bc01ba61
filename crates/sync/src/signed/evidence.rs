//! Which records, proposals and inbox files travel on main.
//!
//! A record goes with the signature that names it, and a contradiction once a reviewer has
//! confirmed it. People who share the vault by hand push unsigned files too, and reviewers take those.

use std::collections::HashSet;

use ziggurat_canon::{BronzePath, PagePath, Sha256, VaultPath};
use ziggurat_silver::{Operation, Summary};

use super::{plan::Planner, standing::Standing};
use crate::{
    Error, UnsentKind,
    item::{Item, is_refused},
};

/// One side's file, with what it holds if it is valid.
type Found = Option<(Vec<u8>, Option<Item>)>;

impl Planner<'_> {
    pub(super) fn settle_record(&mut self, path: &BronzePath) -> Result<(), Error> {
        let (decided, is_cited) = (&self.decided, self.cited.contains(path));
        let signed = decided.signed_hashes(path);
        let is_deleted = self.sides.is_deleted_here(path);
        if !(signed.is_some()
            || is_cited
            || is_deleted
            || self.is_reviewer
            || self.sides.local.contains(path))
        {
            return Ok(());
        }
        let (here, on_main) = self.items(path)?;
        let (ours, theirs) = (id_of(&here), id_of(&on_main));
        let is_revoked =
            |id: Option<Sha256>| id.is_some_and(|it| decided.ledger.is_source_revoked(&it));
        let is_erased =
            |id: Option<Sha256>| id.is_some_and(|it| decided.erased.sources.contains(&it));
        let is_needed = |id: Option<Sha256>| {
            !is_revoked(id) && id.is_some_and(|id| signed.map_or(is_cited, |it| it.contains(&id)))
        };
        let is_waiting =
            theirs.is_some_and(|it| self.is_reviewer && !is_refused(&it, decided.ledger));

        match here.map(|(bytes, _)| bytes) {
            Some(here)
                if is_erased(ours) || is_revoked(ours) && self.sides.is_gone_from_main(path) =>
            {
                self.remove_here(path, &here);
            }
            _ if is_erased(theirs) || is_revoked(theirs) && is_deleted => self.remove_on_main(path),
            // Each reviewer who captures a note gives it a header of their own.
            Some(_) if ours.is_some() && ours == theirs => {}
            // Under version 1 no hash says which of two bodies is the right one, so neither moves.
            Some(_) if is_needed(ours) && is_needed(theirs) => self.keep(path, UnsentKind::Edited),
            Some(here) if is_needed(ours) => self.send(path, &here),
            here if is_needed(theirs) || here.is_none() && is_waiting => {
                self.plan.received.extend(theirs.filter(|_| signed.is_none()));
                self.take(path, here.as_deref(), here.is_some());
            }
            Some(_) => self.keep(path, UnsentKind::Capture),
            None => {}
        }
        Ok(())
    }

    pub(super) fn settle_proposal(&mut self, path: &VaultPath) -> Result<(), Error> {
        let (here, on_main) = self.items(path)?;
        let summary = |found: &Found| found.as_ref()?.1.as_ref()?.proposal.clone();
        match (&here, summary(&here), summary(&on_main)) {
            (Some((bytes, _)), Some(ours), _) if self.cites_erased(&ours) => {
                self.remove_here(path, bytes)
            }
            (.., Some(theirs)) if self.cites_erased(&theirs) => self.remove_on_main(path),
            (Some((bytes, _)), Some(ours), None) if self.is_confirmed(&ours) => {
                self.cite(&ours);
                self.send(path, bytes);
            }
            (None, _, Some(theirs))
                if self.is_reviewer || theirs.operation == Operation::Contradict =>
            {
                self.plan.received.push(theirs.content_sha256);
                self.take(path, None, false);
            }
            (Some(_), None, _) => self.keep(path, UnsentKind::Unsigned),
            _ => {}
        }
        Ok(())
    }

    /// A decided note leaves each inbox, but not before its record has taken its place there.
    pub(super) fn settle_inbox_file(&mut self, path: &VaultPath) -> Result<(), Error> {
        let (here, on_main) = self.items(path)?;
        let may_go = |found: &Found, has_record: &dyn Fn(&VaultPath) -> bool| {
            let Some((_, Some(item))) = found else { return false };
            let mut records = self.decided.signed_paths().filter(|(_, it)| it.contains(&item.id));
            let is_accepted = self.decided.ledger.page_signed_on(&item.id).is_some();
            item.is_decided(self.decided.ledger, self.now)
                && (!is_accepted
                    || is_refused(&item.id, self.decided.ledger)
                    || records.any(|(it, _)| has_record(it)))
        };
        let goes_here = may_go(&here, &|record| self.sides.local.contains(record));
        let goes_on_main = may_go(&on_main, &|record| self.sides.is_shared(record));
        let is_open = on_main
            .iter()
            .flat_map(|it| &it.1)
            .any(|it| !it.is_decided(self.decided.ledger, self.now));
        match &here {
            Some((bytes, _)) if goes_here => self.remove_here(path, bytes),
            Some(_) if !self.sides.is_shared(path) => self.keep(path, UnsentKind::Capture),
            None if is_open && self.is_reviewer && !self.sides.is_deleted_here(path) => {
                self.plan.received.extend(id_of(&on_main));
                self.take(path, None, false);
            }
            _ => {}
        }
        if goes_on_main {
            self.remove_on_main(path);
        }
        Ok(())
    }

    /// Adds to `cited` those of these records that a shared page or contradiction needs.
    pub(super) fn find_cited(&mut self, records: &[&BronzePath]) {
        let unnamed = records.iter().filter(|it| self.decided.signed_hashes(it).is_none());
        let unnamed: HashSet<&str> = unnamed.map(|it| it.as_str()).collect();
        if unnamed.is_empty() {
            return;
        }
        let (sides, snapshot) = (self.sides, self.snapshot);
        let pages = sides.local.iter().flat_map(PagePath::try_from);
        let pages = pages
            .filter(|it| sides.local.contains(&it.receipt_v1()))
            .flat_map(|it| snapshot.loader().page(&it));
        for page in
            pages.filter(|it| it.fields().sources.iter().any(|path| unnamed.contains(&**path)))
        {
            let v1 = self.v1_receipts(page.path()).unwrap_or_default();
            if self.decided.standing(&page, &v1) == Standing::Signed {
                self.cited.extend(page.cited_paths());
            }
        }
        // Anyone can push a contradiction, so one on main can bring its evidence, but never fetch ours.
        let contradictions =
            snapshot.proposals().iter().filter(|it| it.operation == Operation::Contradict);
        for proposal in contradictions.filter(|it| sides.is_shared(&it.path)) {
            let cited = proposal.sources.iter().flat_map(|(path, _)| path.parse::<BronzePath>());
            let is_confirmed = self.is_confirmed(proposal);
            self.cited.extend(cited.filter(|it| is_confirmed || !sides.local.contains(it)));
        }
    }

    pub(super) fn cites_erased(&self, proposal: &Summary) -> bool {
        proposal.sources.iter().any(|(_, hash)| self.decided.erased.sources.contains(hash))
    }

    /// Whether the reviewer here has confirmed this contradiction, and no page has settled it since.
    fn is_confirmed(&self, proposal: &Summary) -> bool {
        let page = || self.snapshot.loader().page(&proposal.target_path);
        self.is_reviewer
            && proposal.operation == Operation::Contradict
            && self.asked.contains(&proposal.content_sha256)
            && page().is_ok_and(|page| !page.resolves(proposal.path.stem()))
    }

    fn cite(&mut self, proposal: &Summary) {
        self.cited.extend(proposal.sources.iter().flat_map(|(path, _)| path.parse::<BronzePath>()));
    }

    fn items(&self, path: &VaultPath) -> Result<(Found, Found), Error> {
        let found = |bytes: Vec<u8>| {
            let item = Item::parse(path, &bytes);
            (bytes, item)
        };
        Ok((self.sides.here(path).map(found), self.sides.on_main(path)?.map(found)))
    }
}

fn id_of(found: &Found) -> Option<Sha256> {
    Some(found.as_ref()?.1.as_ref()?.id)
}
