//! What a file is, going by its path.

use ziggurat_canon::{BronzePath, Limit, PagePath, VaultPath};
use ziggurat_vault::{Config, layout};

const V1_ENDING: &str = ".authorization.json";
/// The longest name that file systems take.
const MAX_NAME_BYTES: usize = 255;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A receipt of version 2 or 3, or its signature.
    Receipt,
    ReceiptV1(PagePath),
    Page(PagePath),
    /// Another text of this page.
    WaitingText(PagePath),
    Record(BronzePath),
    Proposal,
    InboxFile,
    Policy,
    Setting,
    /// Sync never copies it.
    Other,
}

impl Kind {
    /// Nothing for a path that Ziggurat ignores, such as one in `.git`.
    pub(crate) fn of(path: &VaultPath) -> Option<Self> {
        let (whole, (folder, name)) = (path.as_str(), path.folder_and_name());
        let parts = if folder == layout::PROPOSALS { name } else { whole };
        if parts.split('/').any(|part| layout::is_leftover(part) || part.len() > MAX_NAME_BYTES) {
            return None;
        }
        let page = |name: &str| format!("{}/{name}", layout::KNOWLEDGE).parse().ok();
        let is_receipt = name.trim_end_matches(".sig").ends_with(".json");
        let known = match folder {
            layout::DECISIONS => is_receipt.then_some(Self::Receipt),
            layout::AUTHORIZATIONS => {
                name.strip_suffix(V1_ENDING).and_then(page).map(Self::ReceiptV1)
            }
            layout::KNOWLEDGE => page(name).map(Self::Page),
            layout::PROPOSALS => name.ends_with(".json").then_some(Self::Proposal),
            _ if whole == layout::TRUST => Some(Self::Policy),
            _ if Config::FILES.contains(&whole) => Some(Self::Setting),
            _ if is_below(whole, layout::WAITING) => page(name).map(Self::WaitingText),
            _ if is_below(whole, layout::INBOX) => {
                layout::is_markdown(name).then_some(Self::InboxFile)
            }
            _ => BronzePath::try_from(path).ok().map(Self::Record),
        };
        Some(known.unwrap_or(Self::Other))
    }

    pub(crate) fn limit(&self) -> Limit {
        match self {
            Self::Receipt => Limit::RECEIPT_V2,
            Self::ReceiptV1(_) => Limit::RECEIPT_V1,
            Self::Page(_) | Self::WaitingText(_) | Self::Other => Limit::PAGE,
            Self::Record(_) => Limit::RECORD,
            Self::Proposal => Limit::PROPOSAL,
            Self::InboxFile => Limit::EVIDENCE,
            Self::Policy | Self::Setting => Limit::CONFIG,
        }
    }
}

/// Whether a path lies in a folder, at any depth.
pub(crate) fn is_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// The limit for the file at a path.
pub(crate) fn limit_of(path: &VaultPath) -> Limit {
    Kind::of(path).unwrap_or(Kind::Other).limit()
}
