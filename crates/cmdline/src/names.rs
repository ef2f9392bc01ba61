//! The command for each step, and the flag for each setting.

use ziggurat_canon::{Setting, Step};

use self::Word::{Fixed, Reviewer};

/// A part of a command.
pub(crate) enum Word {
    /// Our own words, which need no quotes.
    Fixed(&'static str),
    /// Text from a vault or a person, which is quoted as one word.
    Value(String),
    /// The flag that names the reviewer, with its value.
    Reviewer,
}

fn value(text: impl ToString) -> Word {
    Word::Value(text.to_string())
}

pub(crate) fn of_step(step: &Step) -> Vec<Word> {
    let draft = |from: Vec<Word>| {
        let ending = [Reviewer, Fixed("--share internal --out ~/drafts")];
        [Fixed("page")].into_iter().chain(from).chain(ending).collect()
    };
    let request = |what: Vec<Word>| [Fixed("request"), Reviewer].into_iter().chain(what).collect();
    match step {
        Step::Init => vec![Fixed("init")],
        Step::Import { file } => vec![Fixed("import"), value(file)],
        Step::IngestAll => vec![Fixed("ingest --all")],
        Step::Build => vec![Fixed("build")],
        Step::Check => vec![Fixed("check")],
        Step::Explain { page } => vec![Fixed("explain"), value(page)],

        Step::ListProposals => vec![Fixed("review")],
        Step::ListNotes => vec![Fixed("review --notes")],
        Step::Show { id } => vec![Fixed("review show"), value(id)],
        Step::Dismiss { id } => vec![Fixed("review dismiss"), value(id)],
        Step::DraftNotes => draft(vec![Fixed("--uncited --each")]),
        Step::DraftRecord { path } => draft(vec![Fixed("--source"), value(path)]),
        Step::DraftProposal { id, resolve } => {
            let from = [Fixed("--proposal"), value(id)];
            draft(from.into_iter().chain(resolve.then_some(Fixed("--resolve"))).collect())
        }

        Step::ShowPolicy => vec![Fixed("trust show")],
        Step::AddReviewer => vec![Fixed("trust entry --reviewer NAME KEY.pub")],
        Step::ForgetDecisions => vec![Fixed("trust forget")],
        Step::SignPage { page } => request(vec![value(page)]),
        Step::SignDrafts { from } => request(vec![Fixed("--from"), value(from)]),
        Step::SignPending => request(vec![Fixed("--pending")]),
        Step::Renew { days } => request(vec![Fixed("--expiring"), value(days)]),
        Step::RevokePage { page, reason } => {
            request(vec![Fixed("--revoke --reason"), value(reason), value(page)])
        }
        Step::RevokeSource { path } => {
            request(vec![Fixed("--revoke --source"), value(path), Fixed("--reason WHY")])
        }
        Step::RequireUnchanged { list } => vec![Fixed("unchanged"), value(list)],

        // `status` names the next step for anything that has no command of its own.
        _ => vec![Fixed("status")],
    }
}

pub(crate) fn of_setting(setting: Setting) -> &'static str {
    match setting {
        Setting::Vault => "--root",
        Setting::StateFolder => crate::STATE_VARIABLE,
        Setting::PrivacyLabels => "--sensitivity and --pii of `ziggurat ingest`",

        Setting::Sources => "--source",
        Setting::Target => "--target",
        Setting::AnswerFile => "--draft",
        Setting::Timeout => "--timeout",
        Setting::MaxTokens => "--max-tokens",
        Setting::TokenFile => "--token-file",

        Setting::Cursor => "--cursor",
        Setting::PagePerRecord => "--each",
        Setting::Force => "--force",

        Setting::Key => "--key",
        Setting::KeyFile => "--key-file",
        Setting::Drafts => "--from",
        Setting::AllowHidden => "--allow-hidden",
        Setting::ReceiptV1 => "--v1",
        _ => "see --help",
    }
}
