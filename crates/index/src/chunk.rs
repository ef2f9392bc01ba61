use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_bronze::Record;
use ziggurat_canon::{Sha256, VaultPath};
use ziggurat_gold::{GoldPage, Page};
use ziggurat_loader::{CheckedProposal, Loader, Survey, VaultSnapshot};
use ziggurat_silver::Summary;

ziggurat_canon::words! {
    /// Which of the three indexes.
    pub enum Profile { Gold = "gold", Review = "review", Evidence = "evidence" }
}

ziggurat_canon::words! {
    /// What a text is: a signed page, a model's draft, or evidence.
    pub enum Tier { Gold = "gold", Silver = "silver", Bronze = "bronze" }
}

impl Profile {
    /// Whether an index of this profile may list a text of this tier.
    pub(crate) fn allows(self, tier: Tier) -> bool {
        matches!(
            (self, tier),
            (_, Tier::Gold) | (Self::Review, Tier::Silver) | (Self::Evidence, Tier::Bronze)
        )
    }
}

/// One page, proposal or record in an index. It holds hashes, not text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Chunk {
    /// A hash of the profile and of every other field.
    pub id: Sha256,
    /// The tier.
    pub tier: Tier,
    /// The file.
    pub path: VaultPath,
    /// A page's digest, or the hash of a proposal's file or of a record's body.
    pub content_sha256: Sha256,
    /// For a page, the hash of its body with only CRLF converted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body_sha256: Option<Sha256>,
    /// For a page, a hash of its sources' hashes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lineage_sha256: Option<Sha256>,
}

impl Chunk {
    /// The chunk of a Gold page.
    pub fn of_page(profile: Profile, gold: &GoldPage) -> Self {
        let (page, lineage) = (gold.page(), gold.lineage().iter().map(|source| source.body_sha256));
        let pins = (page.pinned_body_sha256(), Sha256::of_parts(lineage));
        Self::new(profile, Tier::Gold, page.path(), page.digest(), Some(pins))
    }

    pub(crate) fn of_proposal(proposal: &Summary) -> Self {
        Self::new(Profile::Review, Tier::Silver, &proposal.path, proposal.content_sha256, None)
    }

    pub(crate) fn of_record(record: &Record) -> Self {
        Self::new(Profile::Evidence, Tier::Bronze, record.path(), record.sha256(), None)
    }

    fn new(
        profile: Profile,
        tier: Tier,
        path: &VaultPath,
        content: Sha256,
        pins: Option<(Sha256, Sha256)>,
    ) -> Self {
        let (body_sha256, lineage_sha256) = pins.unzip();
        let chunk = Self {
            id: content,
            tier,
            path: path.clone(),
            content_sha256: content,
            body_sha256,
            lineage_sha256,
        };
        Self { id: chunk.expected_id(profile), ..chunk }
    }

    /// The page at its path, whether or not that is signed.
    pub(crate) fn page(&self, loader: &Loader) -> Option<Page> {
        loader.page(&self.path.as_str().parse().ok()?).ok()
    }

    pub(crate) fn expected_id(&self, profile: Profile) -> Sha256 {
        let [body, lineage] = [&self.body_sha256, &self.lineage_sha256]
            .map(|pin| pin.as_ref().map_or(&[][..], AsRef::as_ref));
        let [profile, tier, path] =
            [profile.as_str(), self.tier.as_str(), self.path.as_str()].map(str::as_bytes);
        Sha256::of_parts([profile, tier, path, self.content_sha256.as_ref(), body, lineage])
    }

    /// The ID that a client cites it by. It holds across restarts and replicas.
    pub fn citation_id(&self) -> Uuid {
        uuid::Builder::from_custom_bytes(self.id.first_half()).into_uuid()
    }
}

/// What a profile's index must list, in its order: pages, then the rest, each by path.
pub fn chunks_of(survey: &Survey, profile: Profile) -> Vec<Chunk> {
    let mut chunks: Vec<Chunk> =
        survey.gold.par_iter().map(|gold| Chunk::of_page(profile, gold)).collect();
    match profile {
        Profile::Gold => {}
        Profile::Review => {
            let safe = survey.proposals.iter().filter(|it| may_list_proposal(it, &survey.snapshot));
            chunks.extend(safe.map(|proposal| Chunk::of_proposal(&proposal.summary)));
        }
        Profile::Evidence => {
            let safe = survey
                .catalog
                .records()
                .par_iter()
                .filter(|it| may_list_record(it, &survey.snapshot));
            chunks.par_extend(safe.map(Chunk::of_record));
        }
    }
    chunks
}

/// Whether a record is neither private nor revoked.
pub(crate) fn may_list_record(record: &Record, snapshot: &VaultSnapshot) -> bool {
    record.is_policy_safe() && !snapshot.ledger().is_source_revoked(&record.sha256())
}

/// Whether a proposal has no personal data, and quotes only records that may be listed.
pub(crate) fn may_list_proposal(proposal: &CheckedProposal, snapshot: &VaultSnapshot) -> bool {
    proposal.is_policy_safe()
        && proposal.evidence.iter().flatten().all(|record| may_list_record(record, snapshot))
}
