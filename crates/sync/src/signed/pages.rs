//! Which text is in a page's file.
//!
//! The text with the better [`Standing`] takes the file, and of two equals, the one that reached
//! main first. A text that loses while its signature holds is kept among the waiting texts, where
//! triage finds it. An unsigned edit is neither sent nor overwritten.

use ziggurat_canon::{PagePath, VaultPath};
use ziggurat_gold::{Page, PageText};
use ziggurat_receipt::v1;
use ziggurat_vault::layout;

use super::{
    plan::{Arrival, Planner, Source},
    receipts,
    standing::Standing::{self, *},
};
use crate::{Error, UnsentKind};

/// One side's file of a page.
struct Text {
    bytes: Vec<u8>,
    /// Nothing if the file does not parse.
    page: Option<Page>,
    standing: Standing,
}

impl Planner<'_> {
    pub(super) fn settle_page(&mut self, path: &PagePath) -> Result<(), Error> {
        let (here, on_main) = self.texts(path, path)?;
        if self.decided.erased.pages.contains(path) {
            self.remove_where(path, (&here, &on_main), |text| text.standing > Unsigned);
            return Ok(());
        }
        match (here, on_main) {
            (None, None) => {}
            (None, Some(on_main)) => self.settle_missing_here(path, &on_main),
            (Some(here), Some(on_main)) => self.settle_two_texts(path, &here, &on_main)?,
            (Some(here), None) if here.standing >= HalfSigned => self.send(path, &here.bytes),
            (Some(here), None) if here.standing == Unsigned => {
                self.keep(path, UnsentKind::Unsigned)
            }
            (Some(here), None) => {
                if self.sides.is_gone_from_main(path)
                    && self.decided.is_revoked(path, here.page.as_ref())
                {
                    self.remove_here(path, &here.bytes);
                }
            }
        }
        Ok(())
    }

    fn settle_missing_here(&mut self, path: &PagePath, on_main: &Text) {
        let is_deleted = self.sides.is_deleted_here(path) && !self.orders.restores(path);
        if is_deleted && self.decided.is_revoked(path, on_main.page.as_ref()) {
            self.remove_on_main(path);
        } else if is_deleted && self.is_reviewer {
            // Deleting a page is how a reviewer starts to revoke it.
            self.keep(path, UnsentKind::Deleted);
        } else if on_main.standing > Unsigned || self.is_reviewer && on_main.page.is_some() {
            self.take(path, None, false);
        }
    }

    fn settle_two_texts(
        &mut self,
        path: &PagePath,
        here: &Text,
        on_main: &Text,
    ) -> Result<(), Error> {
        if here.page.is_some()
            && here.page.as_ref().map(Page::digest) == on_main.page.as_ref().map(Page::digest)
        {
            return Ok(());
        }
        let is_edited = here.standing == Unsigned && !self.sides.is_untouched(path, &here.bytes);
        if is_edited && !self.orders.restores(path) {
            self.keep(path, UnsentKind::Edited);
        } else if here.standing > on_main.standing {
            if here.standing >= HalfSigned
                && self.is_safe(on_main, Source::Main(VaultPath::clone(path)))?
            {
                self.send(path, &here.bytes);
            }
        } else if on_main.page.is_some()
            && self.is_safe(here, Source::Vault(VaultPath::clone(path)))?
        {
            // A text that was withdrawn before it could be sent exists nowhere else.
            let is_only_copy =
                !self.sides.is_untouched(path, &here.bytes) && !self.still_waits(here);
            self.take(path, Some(&here.bytes), is_only_copy);
        }
        Ok(())
    }

    /// Whether a text can be replaced with no loss. If not, it plans the copy that makes it so.
    fn is_safe(&mut self, text: &Text, from: Source) -> Result<bool, Error> {
        let Some(page) = text.page.as_ref().filter(|_| self.still_waits(text)) else {
            return Ok(true);
        };
        let to = format!("{}/{}/{}", layout::WAITING, page.digest().short(), page.path().name());
        let to = receipts::parse(to)?;
        let there = self.sides.here(&to);
        if there.as_ref() == Some(&text.bytes) {
            return Ok(true);
        }
        let seen = there.map(ziggurat_canon::Sha256::of);
        self.plan.arrivals.push(Arrival { to, seen, from: Some(from), sets_aside: false });
        Ok(false)
    }

    pub(super) fn settle_waiting_text(
        &mut self,
        path: &VaultPath,
        page: &PagePath,
    ) -> Result<(), Error> {
        let (here, on_main) = self.texts(path, page)?;
        let digest = |text: &Option<Text>| Some(text.as_ref()?.page.as_ref()?.digest());
        let (in_file, in_main_file) = self.texts(page, page)?;
        // It has moved in only once both sides have it in the page's file.
        let moved_in = digest(&in_file).filter(|it| Some(*it) == digest(&in_main_file));
        let has_moved_in =
            |text: &Text| moved_in.is_some() && text.page.as_ref().map(Page::digest) == moved_in;
        let waits = |text: &Option<Text>| {
            text.as_ref().is_some_and(|it| self.still_waits(it) && !has_moved_in(it))
        };
        let (waits_here, waits_on_main) = (waits(&here), waits(&on_main));
        match &here {
            Some(here) if waits_here && !waits_on_main => self.send(path, &here.bytes),
            None if waits_on_main && digest(&on_main) != digest(&in_file) => {
                self.take(path, None, false)
            }
            _ if waits_here || waits_on_main => {}
            Some(here) if here.standing == Unsigned && !self.sides.is_shared(path) => {
                self.keep(path, UnsentKind::Unsigned)
            }
            _ => self.remove_where(path, (&here, &on_main), |text| text.standing > Unsigned),
        }
        Ok(())
    }

    /// A page has one file for its version 1 receipt, and the later review takes it.
    pub(super) fn settle_v1_receipt(&mut self, page: &PagePath) -> Result<(), Error> {
        let (path, policy) = (page.receipt_v1(), self.decided.ledger.policy());
        let (here, on_main) = (self.sides.here(&path), self.sides.on_main(&path)?);
        let time =
            |bytes: &Option<Vec<u8>>| v1::Receipt::parse(bytes.as_ref()?).ok()?.signed_time(policy);
        match (time(&here), time(&on_main), &here) {
            (ours, theirs, Some(here)) if ours > theirs => self.send(&path, here),
            (ours, Some(_), _) => {
                self.take(&path, here.as_deref(), here.is_some() && ours.is_none())
            }
            (.., Some(_)) => self.keep(&path, UnsentKind::Unsigned),
            _ => {}
        }
        Ok(())
    }

    /// The page's version 1 receipts that verify, on either side, the newest last.
    pub(super) fn v1_receipts(&self, page: &PagePath) -> Result<Vec<v1::Receipt>, Error> {
        let (path, policy) = (page.receipt_v1(), self.decided.ledger.policy());
        let on_main = if self.sides.is_shared(&path) { None } else { self.sides.on_main(&path)? };
        let parsed = self
            .sides
            .here(&path)
            .into_iter()
            .chain(on_main)
            .flat_map(|it| v1::Receipt::parse(&it));
        let mut dated = Vec::from_iter(parsed.filter_map(|it| Some((it.signed_time(policy)?, it))));
        dated.sort_by_key(|(time, _)| *time);
        Ok(dated.into_iter().map(|(_, receipt)| receipt).collect())
    }

    fn still_waits(&self, text: &Text) -> bool {
        let is_rejected = |page: &Page| self.decided.ledger.rejection(&page.digest()).is_some();
        text.standing >= HalfSigned && !text.page.as_ref().is_some_and(is_rejected)
    }

    fn remove_where(
        &mut self,
        path: &VaultPath,
        (here, on_main): (&Option<Text>, &Option<Text>),
        may_go: impl Fn(&Text) -> bool,
    ) {
        here.iter().filter(|it| may_go(it)).for_each(|it| self.remove_here(path, &it.bytes));
        on_main.iter().filter(|it| may_go(it)).for_each(|_| self.remove_on_main(path));
    }

    /// What the vault and main have at `path`, read as texts of `page`.
    fn texts(
        &mut self,
        path: &VaultPath,
        page: &PagePath,
    ) -> Result<(Option<Text>, Option<Text>), Error> {
        let v1 = self.v1_receipts(page)?;
        let text = |bytes: Vec<u8>| {
            let page = PageText::parse(page.clone(), &bytes).ok().map(|it| it.page().clone());
            let standing = page.as_ref().map_or(Unsigned, |it| self.decided.standing(it, &v1));
            Text { bytes, page, standing }
        };
        let texts = (self.sides.here(path).map(text), self.sides.on_main(path)?.map(text));
        // A version 1 receipt names no sources, so its page does.
        let signed = [&texts.0, &texts.1].into_iter().flatten().filter(|it| it.standing == Signed);
        let pages = signed.flat_map(|it| &it.page).filter(|_| !v1.is_empty());
        self.cited.extend(pages.flat_map(Page::cited_paths));
        Ok(texts)
    }
}
