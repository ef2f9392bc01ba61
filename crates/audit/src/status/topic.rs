use ziggurat_canon::PagePath;
use ziggurat_cmdline::Step;
use ziggurat_loader::Survey;

ziggurat_canon::words! {
    /// A kind of thing that needs attention. The most pressing come first.
    #[non_exhaustive]
    pub enum Topic {
        NoReviewer = "no-reviewer",
        Faults = "faults",
        DatedAhead = "dated-ahead",
        Sync = "sync",
        PullRequest = "pull-request",
        PolicyFork = "policy-fork",
        WithdrawalGone = "withdrawal-gone",
        UndoneRevocation = "undone-revocation",
        Index = "index",
        Endpoint = "endpoint",
        Model = "model",
        Contradictions = "contradictions",
        Changed = "changed",
        Disputed = "disputed",
        NewerTextSeen = "newer-text-seen",
        Deleted = "deleted",
        Erasure = "unfinished-erasure",
        Expired = "expired",
        NearExpiry = "near-expiry",
        ReviewDue = "review-due",
        ChangedSinceBuild = "changed-since-build",
        Unsigned = "unsigned",
        PolicyChange = "policy-change",
        Waiting = "waiting",
        OtherText = "other-text",
        Blocked = "blocked",
        Inbox = "inbox",
        NewerImport = "newer-import",
        OlderImport = "older-import",
        Notes = "notes",
        InstructionFiles = "instruction-files",
        Amendments = "amendments",
        Proposals = "proposals",
        Unsent = "unsent",
        RefusedRef = "refused-ref",
        Revoked = "revoked",
    }
}

impl Topic {
    /// Whether it is a reviewer's work, and keeps no page from anyone meanwhile.
    pub(super) fn is_only_for_reviewers(self) -> bool {
        use Topic::*;
        matches!(
            self,
            Disputed
                | Deleted
                | Erasure
                | NearExpiry
                | ReviewDue
                | PolicyChange
                | Waiting
                | OtherText
                | Inbox
                | NewerImport
                | OlderImport
                | Notes
                | InstructionFiles
                | Amendments
                | Proposals
                | Revoked
        )
    }
}

/// The topic in words, and what to do about its first path.
pub(super) fn advice(topic: Topic, first: &str) -> (&'static str, Step) {
    let renew = Step::Renew { days: Survey::NEAR_EXPIRY_DAYS };
    let explain = Step::Explain { page: first.into() };
    let for_page = |step: fn(PagePath) -> Step| first.parse().map_or(Step::Check, step);
    match topic {
        Topic::NoReviewer => ("No reviewer is trusted", Step::AddReviewer),
        Topic::Faults => ("Files that do not parse or verify", Step::Check),
        Topic::DatedAhead => {
            ("Dated in the future, so this machine's clock or a reviewer's is wrong", Step::Check)
        }
        Topic::Sync => ("Problems with syncing", Step::Sync),
        Topic::PullRequest => ("Signed changes that a protected main has not taken", Step::Sync),
        Topic::Unsent => ("Changes that stay on this machine", Step::Sync),
        Topic::RefusedRef => ("Refs on the remote that were not taken whole", Step::Sync),
        Topic::Disputed => ("Pages that one reviewer accepted and another rejected", Step::Triage),
        Topic::Index => ("The index has to be built", Step::Build),
        Topic::Model => ("The model for search by meaning cannot be used", Step::AddModel),
        Topic::Contradictions => ("Contradictions that block a page", Step::Triage),
        Topic::Changed => {
            ("Pages whose signature no longer holds", for_page(|page| Step::SignPage { page }))
        }
        Topic::Expired => ("Pages that have expired", renew),
        Topic::NearExpiry => ("Pages near expiry", renew),
        Topic::ReviewDue => ("Pages near their review_after", explain),
        Topic::ChangedSinceBuild => ("Pages that the index is out of date for", Step::Build),
        Topic::Unsigned => ("Pages that lack a signature or a co-signature", Step::SignPending),
        Topic::Blocked => ("Pages blocked by a rule", explain),
        Topic::NewerImport => ("Pages whose source has a newer import", Step::Triage),
        Topic::OlderImport => (
            "Pages to rewrite or revoke, as a newer import changed or dropped their source",
            for_page(|page| Step::RevokePage { page, reason: "Outdated.".into() }),
        ),
        Topic::Inbox => ("Files in the inbox", Step::Triage),
        Topic::Notes => ("Notes that nothing cites", Step::Triage),
        Topic::InstructionFiles => ("Instruction files that were submitted", Step::Triage),
        Topic::Amendments => {
            ("Pages that are reported as wrong or stale, or were sent cues", Step::Triage)
        }
        Topic::Erasure => {
            ("Erased notes that are back, or are still cited", Step::Erase { path: first.into() })
        }
        Topic::Deleted => {
            ("Deleted pages that anyone can put back, until they are revoked", Step::Triage)
        }
        Topic::Proposals => ("Proposals waiting", Step::Triage),
        Topic::PolicyFork => {
            ("Other branches of the trust policy, which a fresh clone refuses", Step::ShowPolicy)
        }
        Topic::WithdrawalGone => (
            "Withdrawals that are gone from the vault, and still hold on this machine",
            Step::Check,
        ),
        Topic::UndoneRevocation => {
            ("Pages that are served again after another reviewer revoked them", Step::TurnOnHistory)
        }
        Topic::NewerTextSeen => (
            "Pages that are out because this machine has seen newer text, as on another branch",
            for_page(|page| Step::ForgetPage { page }),
        ),
        Topic::PolicyChange => ("Changes of policy that lack a co-signature", Step::SignPending),
        Topic::Waiting => {
            ("New texts that wait for a co-signature, or for a choice", Step::SignPending)
        }
        Topic::OtherText => (
            "Pages with another text that was admitted at the same time",
            for_page(|page| Step::SignPage { page }),
        ),
        Topic::Endpoint => {
            ("Model servers that the vault names, and this machine has not accepted", Step::Status)
        }
        Topic::Revoked => ("Revoked pages whose files can be deleted", explain),
    }
}
