//! Every receipt that a reviewer signed goes both ways, and no other does.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ziggurat_canon::{Sha256, VaultPath};
use ziggurat_loader::{KnownDecisions, Loader};
use ziggurat_receipt::{Policy, SignedReceipt, Succession};
use ziggurat_state::Site;
use ziggurat_vault::{Cause, FileError, MirrorWriter, layout};

use super::{plan::Departure, sides::Sides};
use crate::{Error, Moved, kind::Kind};

/// The receipts at the paths where the two sides differ.
pub(super) struct Receipts {
    here: BTreeMap<VaultPath, SignedReceipt>,
    on_main: BTreeMap<VaultPath, SignedReceipt>,
    /// The files here that are no receipt at all.
    unparsed: Vec<VaultPath>,
}

/// Tells signed receipts from others.
struct Judge<'a> {
    policy: &'a Policy,
    /// The changes of policy that a trusted key has approved.
    changes: Vec<&'a Succession>,
}

impl Receipts {
    pub(super) fn read(sides: &Sides) -> Result<Self, Error> {
        let differing = sides.differing.iter().filter(|it| Kind::of(it) == Some(Kind::Receipt));
        let paths = differing.flat_map(|it| it.as_str().trim_end_matches(".sig").parse());
        let mut found =
            Self { here: BTreeMap::new(), on_main: BTreeMap::new(), unparsed: Vec::new() };
        let parse = |(file, signature)| SignedReceipt::parse(file, signature).ok();
        for path in paths.collect::<BTreeSet<VaultPath>>() {
            let Ok(signature) = signature_of(&path) else { continue };
            let on_main = sides.on_main(&path)?.zip(sides.on_main(&signature)?);
            found.on_main.extend(on_main.and_then(parse).map(|it| (path.clone(), it)));
            match sides.here(&path).zip(sides.here(&signature)).and_then(parse) {
                Some(receipt) => _ = found.here.insert(path, receipt),
                None => found.unparsed.extend(sides.local.contains(&path).then_some(path)),
            }
        }
        Ok(found)
    }

    /// Copies in the signed receipts that the vault lacks, each after all that it follows. So a
    /// request that comes meanwhile finds no gap, unless main itself has one.
    pub(super) fn receive(
        &self,
        site: &Site,
        sides: &Sides,
        writer: &mut MirrorWriter,
        moved: &mut Moved,
    ) -> Result<(), Error> {
        let mut written = HashSet::new();
        // A change of policy can add the key that signed the next receipts.
        while !self.on_main.is_empty() {
            let known = Loader::cached(&site.reopen()?).known_decisions()?;
            let judge = self.judge(&known);
            let in_vault = known.receipts().filter(|it| !it.origin.is_remembered_only);
            let mut present: HashSet<Sha256> = in_vault.map(|it| it.origin.hash).collect();
            present.extend(
                written.iter().copied().chain(judge.signed(&self.here).map(|it| it.1.hash())),
            );
            let mut seen = present.clone();
            let new =
                Vec::from_iter(judge.signed(&self.on_main).filter(|it| seen.insert(it.1.hash())));
            present.extend(known.policy().waived());

            let ready = in_order(&new, &present);
            let next = if ready.is_empty() { new } else { ready };
            if next.is_empty() {
                break;
            }
            for (path, receipt) in next {
                let is_taken = self.here.get(path).is_some_and(|it| judge.is_signed(it));
                let path = name_for(path, receipt, is_taken)?;
                for (path, bytes) in
                    [(signature_of(&path)?, receipt.signature()), (path, receipt.file())]
                {
                    if !writer.put(&path, sides.here(&path).map(Sha256::of), Some(bytes))? {
                        return Err(FileError::new(path, Cause::Exists).into());
                    }
                    moved.count(&path, Some(bytes));
                }
                written.insert(receipt.hash());
            }
        }
        Ok(())
    }

    /// The files of the signed receipts that main lacks, and the files that are not signed.
    pub(super) fn to_send(
        &self,
        known: &KnownDecisions,
        sides: &Sides,
    ) -> Result<(Vec<Departure>, Vec<VaultPath>), Error> {
        let (judge, mut departures) = (self.judge(known), Vec::new());
        let is_shared = |file: &str| {
            [file.into(), format!("{file}.sig")]
                .iter()
                .flat_map(|it| it.parse())
                .all(|it| sides.is_shared(&it))
        };
        let shared = known
            .receipts()
            .filter(|it| !it.origin.is_remembered_only && is_shared(&it.origin.file));
        let mut on_main: HashSet<Sha256> = shared.map(|it| it.origin.hash).collect();
        on_main.extend(judge.signed(&self.on_main).map(|(_, receipt)| receipt.hash()));
        for (path, receipt) in judge.signed(&self.here).filter(|it| on_main.insert(it.1.hash())) {
            let is_taken = self.on_main.get(path).is_some_and(|it| judge.is_signed(it));
            let to = name_for(path, receipt, is_taken)?;
            departures.push(Departure::copy(
                signature_of(&to)?,
                signature_of(path)?,
                receipt.signature(),
            ));
            departures.push(Departure::copy(to, path.clone(), receipt.file()));
        }
        let unsigned =
            self.here.iter().filter(|(_, it)| !judge.is_signed(it)).map(|(path, _)| path);
        Ok((departures, unsigned.chain(&self.unparsed).cloned().collect()))
    }

    fn judge<'a>(&'a self, known: &'a KnownDecisions) -> Judge<'a> {
        let all = known
            .receipts()
            .map(|it| &*it.receipt)
            .chain(self.here.values())
            .chain(self.on_main.values());
        let approved = all.flat_map(|receipt| {
            receipt.successions().filter(|it| {
                known.descends_from(&[it.from_fingerprint]) && receipt.approver(&it.from).is_some()
            })
        });
        Judge { policy: known.policy(), changes: approved.collect() }
    }
}

impl Judge<'_> {
    /// A change of policy also needs the keys that only its old or its new policy has.
    fn is_signed(&self, receipt: &SignedReceipt) -> bool {
        let approves = |change: &&Succession| {
            receipt.claims_to_approve(change)
                && [&change.from, &change.to].iter().any(|it| receipt.approver(it).is_some())
        };
        receipt.verify(self.policy).is_ok() || self.changes.iter().any(approves)
    }

    fn signed<'r>(
        &self,
        receipts: &'r BTreeMap<VaultPath, SignedReceipt>,
    ) -> impl Iterator<Item = (&'r VaultPath, &'r SignedReceipt)> {
        receipts.iter().filter(|(_, receipt)| self.is_signed(receipt))
    }
}

/// Those of the new receipts that leave no gap, each after the ones that it follows.
fn in_order<'r>(
    new: &[(&'r VaultPath, &'r SignedReceipt)],
    present: &HashSet<Sha256>,
) -> Vec<(&'r VaultPath, &'r SignedReceipt)> {
    let (mut followers, mut lacking) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for (place, (_, receipt)) in new.iter().enumerate() {
        let absent = receipt.follows().iter().filter(|it| !present.contains(it));
        lacking.push(absent.map(|hash| followers.entry(*hash).or_default().push(place)).count());
    }
    let mut ready: Vec<usize> = (0..new.len()).filter(|place| lacking[*place] == 0).collect();
    let mut ordered = Vec::new();
    while let Some(place) = ready.pop() {
        ordered.push(new[place]);
        for follower in followers.remove(&new[place].1.hash()).unwrap_or_default() {
            lacking[follower] -= 1;
            ready.extend((lacking[follower] == 0).then_some(follower));
        }
    }
    ordered
}

/// A receipt keeps its name, unless another signed receipt has that name on the other side.
fn name_for(
    path: &VaultPath,
    receipt: &SignedReceipt,
    is_taken: bool,
) -> Result<VaultPath, FileError> {
    match is_taken {
        true => parse(format!("{}/{}.json", layout::DECISIONS, receipt.hash())),
        false => Ok(path.clone()),
    }
}

pub(crate) fn signature_of(receipt: &VaultPath) -> Result<VaultPath, FileError> {
    parse(format!("{receipt}.sig"))
}

pub(crate) fn parse(path: String) -> Result<VaultPath, FileError> {
    path.parse().map_err(|_| FileError::new(path, Cause::BadName))
}
