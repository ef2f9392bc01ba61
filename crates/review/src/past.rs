//! What was already decided about a record or a proposal, so that it is not offered again as new.

use std::collections::HashMap;

use ziggurat_bronze::Record;
use ziggurat_canon::{Limit, PagePath, Timestamp, VaultPath, slug};
use ziggurat_gold::Page;
use ziggurat_loader::Survey;
use ziggurat_receipt::{RefusalKind, v1};
use ziggurat_silver::{Operation, Summary};
use ziggurat_state::VerifiedTexts;
use ziggurat_vault::layout;

/// Why a page that once existed is not there to be served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    Revoked,
    Deleted,
    /// The file is there, but does not parse.
    Broken,
}

/// The records that pages cited, where neither the page nor a receipt says so any more.
#[derive(Debug)]
pub(crate) struct LostCitations(HashMap<String, String>);

impl Loss {
    /// What happened to the page at this path, if there was one and it is lost.
    pub(crate) fn of(page: &PagePath, survey: &Survey) -> Option<Self> {
        let (vault, ledger) = (survey.snapshot.site().vault(), survey.snapshot.ledger());
        match survey.verdict(page) {
            Some(Ok(_)) => None,
            Some(Err(out)) => out.reasons.contains(RefusalKind::Revoked).then_some(Self::Revoked),
            None if vault.is_taken(page) => Some(Self::Broken),
            None if ledger.is_page_revoked(page) => Some(Self::Revoked),
            None => {
                (ledger.knows(page) || vault.is_taken(&page.receipt_v1())).then_some(Self::Deleted)
            }
        }
    }

    /// Completes "the page …".
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Revoked => "was revoked",
            Self::Deleted => "was deleted",
            Self::Broken => "exists but cannot be read",
        }
    }
}

impl LostCitations {
    /// Looks in the page files that do not parse, and in the last verified text of each lost page.
    /// A version 1 receipt names no sources, and a page that was never signed has no receipt.
    pub(crate) fn find(survey: &Survey) -> Self {
        let (site, vault) = (survey.snapshot.site(), survey.snapshot.site().vault());
        let broken = (survey.findings.iter().map(|finding| &finding.path))
            .filter(|path| path.split('/').next() == Some(layout::KNOWLEDGE));
        let receipts = vault.list(layout::AUTHORIZATIONS).unwrap_or_default();
        let signed = receipts.iter().filter_map(|receipt| {
            let name = receipt.name().strip_suffix(".authorization.json")?;
            Some(format!("{}/{name}", layout::KNOWLEDGE))
        });

        let (mut texts, mut cited) = (None, HashMap::new());
        for file in broken.cloned().chain(signed) {
            let page = file.parse::<PagePath>().ok();
            if page.as_ref().is_some_and(|page| survey.verdict(page).is_some()) {
                continue;
            }
            let read = |path: VaultPath| vault.read(&path, Limit::PAGE).ok();
            let bytes = file.parse().ok().and_then(read).map(|it| it.bytes).unwrap_or_default();
            let texts = texts.get_or_insert_with(|| VerifiedTexts::open(site));
            let last = page.and_then(|page| texts.get(&page)).unwrap_or_default();
            for text in [&*String::from_utf8_lossy(&bytes), last] {
                cited.extend(record_paths(text).map(|record| (record, file.clone())));
            }
        }
        Self(cited)
    }

    /// The file of the page that was made from this record, whether or not it is still there.
    pub(crate) fn page_of(&self, record: &Record, survey: &Survey) -> Option<String> {
        let signed = survey.snapshot.ledger().page_signed_on(&record.sha256());
        // A draft is named after its record, which helps when nothing else is left of the page.
        let by_name = || {
            let name = format!("knowledge/{}-{:.8}.md", slug(record.source_id()), record.sha256());
            Loss::of(&name.parse().ok()?, survey).map(|_| name)
        };
        (signed.map(PagePath::to_string))
            .or_else(|| self.0.get(record.path().as_str()).cloned())
            .or_else(by_name)
    }
}

/// Whatever looks like a record's path in a text that need not parse.
fn record_paths(text: &str) -> impl Iterator<Item = String> {
    let after_each = text.split("bronze/").skip(1);
    after_each.filter_map(|rest| Some(format!("bronze/{}.md", rest.split_once(".md")?.0)))
}

/// The page that parses at this path, whether or not it is admitted.
pub(crate) fn page_at<'a>(path: &PagePath, survey: &'a Survey) -> Option<&'a Page> {
    Some(survey.verdict(path)?.map_or_else(|rejection| &rejection.page, |gold| gold.page()))
}

/// Whether a signed decision has answered the proposal.
pub(crate) fn is_settled(proposal: &Summary, survey: &Survey) -> bool {
    let path = &proposal.target_path;
    match (Loss::of(path, survey), proposal.operation) {
        (None, _) => {}
        // No page is left for the contradiction to keep offline.
        (Some(Loss::Deleted | Loss::Revoked), Operation::Contradict) => return true,
        _ => return last_decision(proposal, survey).is_some_and(|at| at >= proposal.staged_at),
    }
    let (page, authorization) = match survey.verdict(path) {
        Some(Ok(gold)) => (gold.page(), Some(gold.authorization())),
        Some(Err(rejection)) => (&rejection.page, rejection.authorization.as_ref()),
        None => return false,
    };
    let Some(authorization) = authorization else { return false };
    if proposal.operation == Operation::Contradict {
        return page.resolves(proposal.path.stem());
    }
    // Renewing the text that the model already saw does not answer its proposal.
    let first = survey.snapshot.ledger().first_admit(page.path(), page.digest());
    let mut signed = authorization.signers().iter().map(|it| it.decided_at).chain(first);
    let signed_since = signed.all(|at| at >= proposal.staged_at);
    Some(page.file_sha256()) != proposal.base_content_sha256
        && (signed_since || page.body_sha256() == proposal.body_sha256)
}

/// The date of the last known decision on the proposal's page.
fn last_decision(proposal: &Summary, survey: &Survey) -> Option<Timestamp> {
    let page = &proposal.target_path;
    let (vault, ledger) = (survey.snapshot.site().vault(), survey.snapshot.ledger());
    let by_v1 = || {
        let file = vault.read(&page.receipt_v1(), Limit::RECEIPT_V1).ok()?;
        v1::Receipt::parse(&file.bytes).ok()?.signed_time(ledger.policy())
    };
    ledger.last_decided_at(page).or_else(by_v1)
}
