//! Taking items off this machine's queue, and putting them back.

use ziggurat_canon::Timestamp;
use ziggurat_state::Dismissals;

use crate::{Error, Queue, QueueItem};

impl<'a> Queue<'a> {
    /// Takes the items with these paths or IDs off the queue, and returns their whole IDs.
    ///
    /// # Errors
    ///
    /// Fails, and dismisses none, if an ID names no single item or names a contradiction.
    pub fn dismiss(
        &self,
        ids: &[impl AsRef<str>],
        reason: &str,
        now: Timestamp,
    ) -> Result<Vec<String>, Error> {
        let (items, site) = (self.refusable(ids)?, self.survey.snapshot.site());
        items.iter().try_for_each(|item| Dismissals::add(site, &item.id(), reason, now))?;
        Ok(items.iter().map(QueueItem::id).collect())
    }

    /// Puts dismissed items back, and returns their whole IDs.
    ///
    /// # Errors
    ///
    /// Fails, and restores none, if an ID names no single item.
    pub fn restore(&self, ids: &[impl AsRef<str>]) -> Result<Vec<String>, Error> {
        let ids = Vec::from_iter(self.items(ids)?.iter().map(QueueItem::id));
        ids.iter().try_for_each(|id| Dismissals::undo(self.survey.snapshot.site(), id))?;
        Ok(ids)
    }

    /// The items with these paths or IDs, to dismiss or to reject.
    ///
    /// # Errors
    ///
    /// Fails if an ID names no single item, or names a contradiction, which only a page settles.
    pub fn refusable(&self, ids: &[impl AsRef<str>]) -> Result<Vec<QueueItem<'a>>, Error> {
        let items = self.items(ids)?;
        if items.iter().any(QueueItem::is_contradiction) {
            Err(Error::Contradiction)
        } else {
            Ok(items)
        }
    }

    fn items(&self, ids: &[impl AsRef<str>]) -> Result<Vec<QueueItem<'a>>, Error> {
        let vault = self.survey.snapshot.site().vault();
        let find = |id: &str| self.item(&vault.relative_path(id)).map_err(|error| error.about(id));
        ids.iter().map(|id| find(id.as_ref())).collect()
    }
}
