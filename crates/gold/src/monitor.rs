use std::{collections::HashMap, sync::Arc};

use ziggurat_canon::{Finding, PagePath};
use ziggurat_receipt::Authorization;
use ziggurat_silver::{MALFORMED_CODE, Operation, Summary, summarize};
use ziggurat_state::Site;
use ziggurat_vault::{Depth, Watch, layout};

use crate::{Fault, VaultSnapshot, trust::TrustWatch};

/// Keeps the [`VaultSnapshot`] of one vault current, at a cost that follows what changed.
#[derive(Debug)]
pub struct Monitor {
    trust: Option<TrustWatch>,
    proposals: Watch<Arc<Summary>, Finding>,
    shelf: Arc<Shelf>,
}

/// The proposals, as the rules need them.
#[derive(Debug, Default)]
pub(crate) struct Shelf {
    pub(crate) all: Vec<Arc<Summary>>,
    pub(crate) contradictions: HashMap<PagePath, Vec<Arc<Summary>>>,
    pub(crate) malformed: Vec<Finding>,
}

impl Default for Monitor {
    fn default() -> Self {
        Self { trust: None, proposals: Watch::new(layout::PROPOSALS, None), shelf: Arc::default() }
    }
}

impl Monitor {
    /// Takes up every change to the policy, the v2 receipts, the memory and the proposals.
    pub fn refresh(&mut self, site: &Site, depth: Depth) -> Result<VaultSnapshot, Fault> {
        let trust = self.trust(site)?.refresh(site, depth)?;
        let load = |path: &str| Ok(summarize(site, path)?.map(Arc::new));
        let changed = self.proposals.refresh(site.vault(), depth, load).map_err(|error| {
            Fault::MalformedProposal(Finding::new(
                error.path,
                MALFORMED_CODE,
                format_args!("it {}", error.cause),
            ))
        })?;
        if changed {
            self.shelf = Arc::new(self.shelve());
        }
        Ok(VaultSnapshot::new(site.clone(), trust, self.shelf.clone()))
    }

    /// Remembers the admits behind pages that are built or served, so that no older version of
    /// them can come back.
    pub fn remember<'a>(
        &mut self,
        site: &Site,
        admits: impl IntoIterator<Item = &'a Authorization>,
    ) -> Result<(), Fault> {
        self.trust(site)?.remember(site, admits.into_iter())
    }

    fn trust(&mut self, site: &Site) -> Result<&mut TrustWatch, Fault> {
        match &mut self.trust {
            Some(trust) => Ok(trust),
            unset => Ok(unset.insert(TrustWatch::new(site)?)),
        }
    }

    fn shelve(&self) -> Shelf {
        let mut shelf = Shelf::default();
        for (_, file) in self.proposals.files() {
            match file {
                Ok(summary) => shelf.all.push(summary.clone()),
                Err(finding) => shelf.malformed.push(finding.clone()),
            }
        }
        for summary in shelf.all.iter().filter(|summary| summary.operation == Operation::Contradict)
        {
            shelf
                .contradictions
                .entry(summary.target_path.clone())
                .or_default()
                .push(summary.clone());
        }
        shelf
    }
}
