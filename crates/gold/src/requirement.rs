//! What a page must meet, and the reason codes for each way to fail.
//!
//! A new admission rule gets its line here, and its check in `rules.rs`, which `admit.rs` calls.

macro_rules! requirements {
    ($($requirement:ident = $words:literal { $($rule:ident = $code:literal),* $(,)? })+) => {
        ziggurat_canon::words! {
            /// One thing that a page must meet. It is written as a sentence about the page.
            #[non_exhaustive]
            pub enum Requirement { $($requirement = $words),+ }
        }

        ziggurat_canon::words! {
            /// The ways in which a page fails a [`Requirement`], by reason code. Records and
            /// receipts have codes of their own.
            #[non_exhaustive]
            pub enum Rule { $($($rule = $code,)*)+ }
        }

        impl Rule {
            /// The requirement that a page with this code fails.
            pub(crate) fn requirement(self) -> Requirement {
                match self {
                    $($(Self::$rule => Requirement::$requirement,)*)+
                }
            }
        }
    };
}

requirements! {
    Reviewed = "it is marked reviewed" { Status = "gold.status" }
    Eligible = "it is retrieval-eligible" { RetrievalEligible = "gold.retrieval-eligible" }
    NoPersonalData = "it holds no personal data" { Pii = "gold.pii" }
    NotRestricted = "it is not restricted" { Sensitivity = "gold.sensitivity" }
    FitForCloud = "it may reach a cloud model" { Egress = "gold.egress" }
    NamesReviewer = "it names its reviewer" { ReviewerRequired = "gold.reviewer-required" }
    NamesReviewTime = "it names a past review time" {
        ReviewedAtRequired = "gold.reviewed-at-required",
        ReviewedAtInvalid = "gold.reviewed-at-invalid",
        ReviewedAtFuture = "gold.reviewed-at-future",
    }
    Fresh = "its age is within the policy's" {
        LastVerifiedRequired = "gold.last-verified-required",
        LastVerifiedInvalid = "gold.last-verified-invalid",
        LastVerifiedFuture = "gold.last-verified-future",
        LastVerifiedStale = "gold.last-verified-stale",
    }
    NotDue = "it is not due for review" {
        ReviewAfterInvalid = "gold.review-after-invalid",
        ReviewAfterDue = "gold.review-after-due",
    }
    HasSources = "it has sources" { SourcesRequired = "gold.sources-required" }
    SourcesVerify = "each source verifies and is not revoked" { SourceRevoked = "lineage.revoked" }
    Uncontradicted = "no contradiction is unresolved" {
        ContradictionsUnresolved = "gold.contradictions-unresolved",
        ProposalMalformed = "silver.malformed",
    }
    Signed = "it is signed as it stands, and not revoked" {}
}

impl Requirement {
    /// Whether a page that fails this has itself asked not to be served, as a draft or a private
    /// page does.
    pub fn is_authors_choice(self) -> bool {
        use Requirement::*;
        matches!(self, Reviewed | Eligible | NoPersonalData | NotRestricted | FitForCloud)
    }
}
