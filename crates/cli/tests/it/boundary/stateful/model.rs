//! What may be served, worked out with no product code.
//!
//! The model parses nothing. It knows the meaning of each file that the test wrote, by its exact
//! bytes, and takes any other bytes for junk.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    path::PathBuf,
};

pub(super) const PAGES: [&str; 3] = ["knowledge/a.md", "knowledge/b.md", "knowledge/c.md"];
pub(super) const POLICY: &str = "config/trust.yaml";
pub(super) const DECISIONS: &str = "authorizations/decisions";
pub(super) const PROPOSALS: &str = ".ziggurat/proposals";

const MAX_AGE_MINUTES: i64 = 90 * 24 * 60;

/// One text of a page. No two have the same body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Text {
    pub(super) path: String,
    pub(super) body: String,
    pub(super) source: String,
    pub(super) minute: i64,
    pub(super) resolves: Vec<String>,
}

/// A page's body and, in a v2 receipt, its source's.
type Version = (String, Option<String>);
/// When it was decided, and what.
pub(super) type Decision = (i64, Act);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Act {
    Admit(String, Version),
    Revoke(String),
    RevokeSource(String),
}

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    PinnedPolicy,
    Record {
        body: String,
    },
    Page(Text),
    ReceiptV1(Text),
    ReceiptV2 {
        decision: Decision,
        signature: Vec<u8>,
    },
    Proposal {
        id: String,
        contradicts: Option<String>,
    },
    /// A proposal that was spoilt in place, which a reader need not notice before a new index.
    SpoiltProposal,
}

pub(super) struct Model {
    pub(super) root: PathBuf,
    pub(super) meanings: HashMap<Vec<u8>, Meaning>,
    pub(super) memory: BTreeSet<Decision>,
    pub(super) minute: i64,
}

impl Model {
    /// The body of each page that may be served now.
    pub(super) fn allowed(&self, index_is_new: bool) -> BTreeMap<String, String> {
        let passes = |path: &&str| {
            let (text, (signed, _)) = self.authorized(path)?;
            let source = Act::RevokeSource(self.source_of(&text)?);
            let revoked = self.memory.iter().any(|(_, act)| *act == source);
            let contradicted = self.files_in(PROPOSALS).iter().any(|file| {
                matches!(self.at(file), Some(Meaning::Proposal { id, contradicts: Some(target) })
                    if target == path && !text.resolves.contains(id))
            });
            let stale = self.minute > signed.max(text.minute) + MAX_AGE_MINUTES;
            (!revoked && !contradicted && !stale).then_some((text.path, text.body))
        };
        PAGES.iter().filter(|_| self.is_sound(index_is_new)).filter_map(passes).collect()
    }

    /// Whether there is no fault of the whole.
    pub(super) fn is_sound(&self, strictly: bool) -> bool {
        let valid = |file: &String| match self.at(file) {
            Some(Meaning::Proposal { .. }) => true,
            Some(Meaning::SpoiltProposal) => !strictly,
            _ => false,
        };
        self.sees_decisions()
            && !self.is_linked(PROPOSALS)
            && self.files_in(PROPOSALS).iter().all(valid)
    }

    /// Any request or build remembers the revocations that it can verify.
    pub(super) fn remember_revocations(&mut self) {
        if self.sees_decisions() {
            let signed = self.signed().into_iter();
            self.memory.extend(signed.filter(|(_, act)| !matches!(act, Act::Admit(..))));
        }
    }

    /// Building or serving a page remembers the admit that authorizes it.
    pub(super) fn remember_admit(&mut self, path: &str) {
        self.memory.extend(self.authorized(path).map(|(_, admit)| admit));
    }

    pub(super) fn at(&self, path: &str) -> Option<&Meaning> {
        self.meanings.get(&self.bytes(path)?)
    }

    pub(super) fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.root.join(path)).ok().filter(|_| !self.is_linked(path))
    }

    pub(super) fn source_of(&self, text: &Text) -> Option<String> {
        let Meaning::Record { body } = self.at(&text.source)? else { return None };
        Some(body.clone())
    }

    /// The page at a path, with the latest admit of it that counts.
    fn authorized(&self, path: &str) -> Option<(Text, Decision)> {
        let Meaning::Page(text) = self.at(path)? else { return None };
        let signed = self.signed();
        let history = || signed.iter().chain(&self.memory);
        let in_v2 =
            history().any(|(_, act)| matches!(act, Act::Admit(of, (_, Some(_))) if of == path));
        let source = if in_v2 { Some(self.source_of(text)?) } else { None };
        let live = Act::Admit(text.path.clone(), (text.body.clone(), source));

        let receipt_v1 = path.replace("knowledge", "authorizations") + ".authorization.json";
        let at = match self.at(&receipt_v1) {
            _ if in_v2 => signed.iter().filter(|(_, act)| *act == live).map(|(at, _)| *at).max()?,
            Some(Meaning::ReceiptV1(of)) if of == text => text.minute,
            _ => return None,
        };
        let shut_out = history().any(|(then, act)| match act {
            Act::Revoke(of) => of == path && *then >= at,
            Act::Admit(of, (_, source)) => {
                of == path && source.is_some() == in_v2 && *act != live && *then > at
            }
            Act::RevokeSource(_) => false,
        });
        (text.path == path && !shut_out).then(|| (text.clone(), (at, live)))
    }

    fn signed(&self) -> Vec<Decision> {
        let decision = |file: &String| {
            let Meaning::ReceiptV2 { decision, signature } = self.at(file)? else { return None };
            (self.bytes(&format!("{file}.sig"))? == *signature).then(|| decision.clone())
        };
        self.files_in(DECISIONS).iter().filter_map(decision).collect()
    }

    fn sees_decisions(&self) -> bool {
        matches!(self.at(POLICY), Some(Meaning::PinnedPolicy)) && !self.is_linked(DECISIONS)
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let paths = entries.map(|entry| format!("{folder}/{}", entry.file_name().display()));
        paths.filter(|path| path.ends_with(".json")).collect()
    }

    fn is_linked(&self, path: &str) -> bool {
        self.root.join(path).is_symlink()
            || path.rsplit_once('/').is_some_and(|(folder, _)| self.is_linked(folder))
    }
}
