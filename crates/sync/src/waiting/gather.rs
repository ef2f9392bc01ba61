//! Which of the vault's files are this machine's to send to the reviewers.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use ziggurat_bronze::Record;
use ziggurat_canon::{Pii, Sha256, VaultPath, slug};
use ziggurat_guard::Submission;
use ziggurat_loader::Survey;
use ziggurat_review::{Claims, Order, Queue};
use ziggurat_vault::layout;

use super::{ALL_FILES, FILE, MAX_FILES};
use crate::{
    Error, Unsent, UnsentKind,
    item::{Item, is_named},
    kind::{Kind, is_below},
    signed::{Sides, parse_path},
    syncer::Run,
};

/// The files of this machine's ref.
#[derive(Default)]
pub(super) struct Outbox {
    pub(super) files: BTreeMap<VaultPath, Vec<u8>>,
    pub(super) ids: BTreeSet<Sha256>,
    bytes: usize,
    /// The vault's files that need no word in `status`.
    accounted_for: HashSet<String>,
    held: Vec<Unsent>,
}

impl Run<'_> {
    /// Also takes out of `unsent` what travels on the ref, came from another, or is decided.
    pub(super) fn gather(&mut self, survey: &Survey, sides: &Sides) -> Result<Outbox, Error> {
        let (ledger, now) = (survey.snapshot.ledger(), self.syncer.clock.now());
        let (asked, received) = (super::asked(&self.folder)?, super::received(&self.folder)?);
        let read = |path: &VaultPath| {
            let bytes = sides.here(path)?;
            Some((Item::parse(path, &bytes)?, bytes))
        };
        let mut outbox = Outbox::default();

        let inbox = sides.local.iter().filter(|it| Kind::of(it) == Some(Kind::InboxFile));
        let inbox =
            inbox.map(|path| (path, path.stem(), is_below(path.as_str(), layout::AGENT_INBOX)));
        let unshared = |record: &&Record| !sides.main.contains_key(&**record.path());
        let mut records = Vec::new();
        for record in survey.catalog.records().iter().filter(unshared) {
            match is_named(&record.sha256(), ledger) {
                true => _ = outbox.accounted_for.insert(record.path().to_string()),
                false => {
                    records.push((&**record.path(), record.source_id(), record.is_agent_note()))
                }
            }
        }
        let cited: HashSet<_> =
            survey.proposals.iter().flat_map(|it| &it.summary.sources).map(|it| it.1).collect();
        for (path, name, is_note) in inbox.filter(|it| !sides.is_shared(it.0)).chain(records) {
            // An import can be large, and is read only if a person may have asked to send it.
            let is_submission = name.starts_with("instruction-file-");
            let may_travel = is_note || is_submission || !asked.is_empty() || !received.is_empty();
            let Some((item, _)) = may_travel.then(|| read(path)).flatten() else { continue };
            let is_submission = is_submission && Submission::is_one(&item.text);
            // A reviewer's redacted copy is made from a capture, so it stays here as that does.
            let is_note = is_note && Claims::of(&item.text).redacted_from.is_none();
            let is_asked = asked.contains(&item.id);
            if received.contains(&item.id) || item.is_decided(ledger, now) {
                outbox.accounted_for.insert(path.to_string());
            } else if is_note || is_submission || is_asked && !cited.contains(&item.id) {
                let folder = if is_submission { layout::FILES_INBOX } else { layout::AGENT_INBOX };
                let to = outbox.free_path(folder, name, item.id)?;
                outbox.add(path, to, &item, item.text.as_bytes(), is_asked);
            }
        }

        let waiting = Queue::new(survey)?.proposals(Order::Oldest);
        let is_own = |it: &&ziggurat_loader::CheckedProposal| {
            !sides.main.contains_key(&it.summary.path)
                && !received.contains(&it.summary.content_sha256)
        };
        for proposal in waiting.into_iter().filter(is_own) {
            let (path, evidence) =
                (&proposal.summary.path, proposal.evidence.as_deref().unwrap_or_default());
            let Some((item, bytes)) = read(path) else { continue };
            let (is_asked, mut private) =
                (asked.contains(&item.id), evidence.iter().filter(unshared));
            if !is_asked && private.any(|record| record.pii() == Pii::True) {
                outbox.hold(path, UnsentKind::Sensitive);
            } else if outbox.add(path, path.clone(), &item, &bytes, is_asked) {
                for record in evidence.iter().filter(unshared) {
                    let (path, is_asked) =
                        (record.path(), is_asked || asked.contains(&record.sha256()));
                    let is_free = is_asked || record.is_policy_safe() || record.is_agent_note();
                    match is_free.then(|| read(path)).flatten() {
                        Some((item, bytes)) => {
                            _ = outbox.add(path, VaultPath::clone(path), &item, &bytes, is_asked)
                        }
                        None => outbox.hold(path, UnsentKind::Evidence),
                    }
                }
            }
        }
        self.unsent.retain(|it| !outbox.accounted_for.contains(&it.path));
        self.unsent.append(&mut outbox.held);
        Ok(outbox)
    }
}

impl Outbox {
    /// Says whether the file goes. Intake refuses a secret, but a file may have come another way.
    fn add(
        &mut self,
        from: &VaultPath,
        to: VaultPath,
        item: &Item,
        bytes: &[u8],
        is_asked: bool,
    ) -> bool {
        let fits = self.files.len() < MAX_FILES
            && FILE.allows(bytes.len())
            && ALL_FILES.allows(self.bytes + bytes.len());
        if !fits {
            self.hold(from, UnsentKind::OverLimit);
        } else if !is_asked && !ziggurat_inspect::secrets(&item.text).is_empty() {
            self.hold(from, UnsentKind::Sensitive);
        } else {
            self.accounted_for.insert(from.to_string());
            self.ids.insert(item.id);
            self.bytes += bytes.len();
            self.files.insert(to, bytes.into());
            return true;
        }
        false
    }

    fn hold(&mut self, path: &VaultPath, kind: UnsentKind) {
        if self.accounted_for.insert(path.to_string()) {
            self.held.push(Unsent { path: path.to_string(), kind });
        }
    }

    /// A note's name becomes its page's, so every reviewer must get it under the same one.
    fn free_path(&self, folder: &str, name: &str, id: Sha256) -> Result<VaultPath, Error> {
        let usual = format!("{folder}/{name}.md").parse().ok();
        let is_free = |path: &VaultPath| {
            path.folder_and_name().0 == folder
                && Kind::of(path) == Some(Kind::InboxFile)
                && (self.ids.contains(&id) || !self.files.contains_key(path))
        };
        match usual.filter(is_free) {
            Some(path) => Ok(path),
            None => Ok(parse_path(format!("{folder}/{}-{}.md", slug(name), id.short()))?),
        }
    }
}
