use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use ziggurat_canon::{Finding, Limit, PagePath, Sha256, text};
use ziggurat_receipt::Authorization;
use ziggurat_silver::{MALFORMED_CODE, Operation, Summary, summarize};
use ziggurat_state::Site;
use ziggurat_vault::{Depth, Stamp, Vault, Watch, layout};

use crate::{Fault, Trust, VaultSnapshot, trust::TrustWatch};

/// Keeps the [`VaultSnapshot`] of one vault current, at a cost that follows what changed.
#[derive(Debug)]
pub struct Monitor {
    trust: Option<TrustWatch>,
    files: Watch<Arc<Summary>, Malformed>,
    proposals: Arc<Proposals>,
}

/// A file among the proposals that is not a valid one.
#[derive(Debug)]
struct Malformed {
    finding: Finding,
    /// The hash of its text, by which a copy of a valid proposal is recognized.
    content_sha256: Option<Sha256>,
}

impl Malformed {
    fn read(vault: &Vault, finding: Finding) -> Self {
        let file =
            finding.path.parse().ok().and_then(|path| vault.read(&path, Limit::PROPOSAL).ok());
        let content_sha256 =
            file.and_then(|file| Some(Sha256::of(&*text::markdown(&file.bytes).ok()?)));
        Self { finding, content_sha256 }
    }
}

/// The proposals, as the rules need them.
#[derive(Debug, Default)]
pub(crate) struct Proposals {
    pub(crate) all: Vec<Arc<Summary>>,
    pub(crate) contradictions: HashMap<PagePath, Vec<Arc<Summary>>>,
    pub(crate) malformed: Vec<Finding>,
}

impl Default for Monitor {
    fn default() -> Self {
        Self { trust: None, files: Watch::new(layout::PROPOSALS, None), proposals: Arc::default() }
    }
}

impl Monitor {
    /// Takes up every change to the policy, the receipts, the remembered decisions and the
    /// proposals.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, and succeeds again once that is fixed.
    pub fn refresh(&mut self, site: &Site, depth: Depth) -> Result<VaultSnapshot, Fault> {
        let trust = self.trust(site)?.refresh(site, depth)?;
        trust.history().require_complete()?;
        self.snapshot(site, trust, depth)
    }

    pub(crate) fn snapshot(
        &mut self,
        site: &Site,
        trust: Arc<Trust>,
        depth: Depth,
    ) -> Result<VaultSnapshot, Fault> {
        let load = |path: &str, stamp: Option<Stamp>| {
            let cached = stamp.and_then(|stamp| Summary::cached(site, path, stamp));
            let summary = cached.map_or_else(|| summarize(site, path), |it| Ok(Ok(it)))?;
            Ok(summary.map(Arc::new).map_err(|it| Malformed::read(site.vault(), it)))
        };
        let changed =
            self.files.refresh_with_stamps(site.vault(), depth, load).map_err(|error| {
                Fault::MalformedProposal(Finding::new(
                    error.path,
                    MALFORMED_CODE,
                    format_args!("it {}", error.cause),
                ))
            })?;
        if changed {
            self.proposals = Arc::new(self.sort_proposals());
        }
        Ok(VaultSnapshot::new(site.clone(), trust, self.proposals.clone()))
    }

    /// Remembers the admits behind pages that are built or served, so that no older version of
    /// them can come back.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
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

    fn sort_proposals(&self) -> Proposals {
        let mut proposals = Proposals::default();
        let files = || self.files.files().map(|(_, file)| file.as_ref());
        proposals.all.extend(files().flatten().cloned());
        // A sync tool's copy of a valid proposal has the wrong name, but cannot hide anything.
        let valid: HashSet<_> = proposals.all.iter().map(|it| Some(it.content_sha256)).collect();
        let malformed =
            files().filter_map(Result::err).filter(|it| !valid.contains(&it.content_sha256));
        proposals.malformed.extend(malformed.map(|it| it.finding.clone()));
        for summary in
            proposals.all.iter().filter(|summary| summary.operation == Operation::Contradict)
        {
            proposals
                .contradictions
                .entry(summary.target_path.clone())
                .or_default()
                .push(summary.clone());
        }
        proposals
    }
}
