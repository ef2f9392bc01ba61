use serde_json::{Value, json};
use ziggurat_canon::{PagePath, Sha256, Timestamp};
use ziggurat_receipt::{
    Authorization, Ledger, Policy, Refusal, RefusalKind, Source, Subject, v1, v2,
};
pub(crate) use ziggurat_testkit::seeded;
use ziggurat_testkit::{Key, Page};

pub(crate) const VAULT_ID: &str = "6f1c0a52-7d3e-4b8a-9c41-2e5f8d7a1b90";
pub(crate) const SOURCE: &str = "bronze/article/2026-01-02-rota.md";
pub(crate) const EVIDENCE: &str = "Water at sunrise.\n";
/// The day on which verdicts are given, unless a test says otherwise.
pub(crate) const TODAY: i64 = 20;

pub(crate) type Verdict = Result<Authorization, Vec<Refusal>>;

/// Midnight of this day of January 2026.
pub(crate) fn day(number: i64) -> Timestamp {
    format!("2026-01-{number:02}T00:00:00Z").parse().unwrap()
}

pub(crate) fn chair() -> Key {
    Key::of("chair")
}

pub(crate) fn with(mut object: Value, changes: Value) -> Value {
    let fields = object.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    object
}

pub(crate) fn policy_text(reviewers: &[Value], settings: Value) -> String {
    format!("trust: {}\n", with(json!({"vault_id": VAULT_ID, "reviewers": reviewers}), settings))
}

pub(crate) fn policy(reviewers: &[Value], settings: Value) -> Policy {
    Policy::parse(policy_text(reviewers, settings).as_bytes()).unwrap()
}

pub(crate) fn chair_policy() -> Policy {
    policy(&[chair().entry()], json!({}))
}

pub(crate) fn retired(key: &Key, on: i64) -> Value {
    with(key.entry(), json!({"retired_at": day(on)}))
}

pub(crate) fn receipt(key: &Key, at: Timestamp, decisions: &[Value]) -> Value {
    json!({
        "domain": "ziggurat-authorization-receipt-v2", "vault_id": VAULT_ID,
        "reviewer_id": key.reviewer_id, "key_id": key.key_id, "decided_at": at, "decisions": decisions,
    })
}

pub(crate) fn signed(key: &Key, receipt: &Value, policy: &Policy) -> Result<v2::Verified, Refusal> {
    let file = receipt.to_string().into_bytes();
    v2::verify(&file, &key.sign(&file), policy)
}

/// A ledger of receipts with one decision each, signed on the given days.
pub(crate) fn ledger(policy: &Policy, decisions: &[(&Key, i64, Value)]) -> Ledger {
    let mut ledger = Ledger::new(policy.clone());
    for (key, on, decision) in decisions {
        let file = receipt(key, day(*on), std::slice::from_ref(decision));
        ledger.add(&format!("{}-{on}.json", key.key_id), &signed(key, &file, policy).unwrap());
    }
    ledger
}

pub(crate) fn kinds<T>(verdict: &Result<T, Vec<Refusal>>) -> Vec<RefusalKind> {
    verdict.as_ref().err().into_iter().flatten().map(Refusal::kind).collect()
}

/// One version of `knowledge/watering.md`, with what its source holds.
#[derive(Clone)]
pub(crate) struct Text {
    pub(crate) page: Page,
    pub(crate) path: PagePath,
    digest: Sha256,
    sources: [Source; 1],
}

impl Text {
    /// A page that was reviewed on day 1.
    pub(crate) fn new(body: &str) -> Self {
        Self::reviewed_on(1, body)
    }

    pub(crate) fn reviewed_on(on: i64, body: &str) -> Self {
        let (page, at) = (Page::new("watering", body, &[SOURCE]), day(on).to_string());
        Self::of(page.with("reviewed_at", &*at).with("last_verified", &*at), EVIDENCE)
    }

    pub(crate) fn of(page: Page, evidence: &str) -> Self {
        Self {
            path: page.path.parse().unwrap(),
            digest: page.digest().parse().unwrap(),
            sources: [Source { path: SOURCE.parse().unwrap(), body_sha256: Sha256::of(evidence) }],
            page,
        }
    }

    pub(crate) fn with(&self, field: &str, value: impl Into<Value>) -> Self {
        Self::of(self.page.with(field, value), EVIDENCE)
    }

    pub(crate) fn subject(&self) -> Subject<'_> {
        let field = |name| self.page.fields.get(name).and_then(Value::as_str);
        Subject::new(&self.path, self.digest, field("title").unwrap(), &self.sources).reviewed(
            field("reviewed_by"),
            field("reviewed_at"),
            field("last_verified"),
        )
    }

    pub(crate) fn admit(&self) -> Value {
        self.page.admit(|_| self.sources[0].body_sha256.to_string())
    }

    pub(crate) fn revoke(&self) -> Value {
        ziggurat_testkit::revoke(&self.page.path)
    }

    pub(crate) fn check_v1(
        &self,
        receipt: &Value,
        policy: &Policy,
    ) -> Result<v1::Verified, Vec<Refusal>> {
        let receipt = v1::Receipt::parse(receipt.to_string().as_bytes()).map_err(|it| vec![it])?;
        receipt.verify(&self.subject(), policy, &v1::NoMemo)
    }

    /// The verdict today, with no v1 receipt.
    pub(crate) fn under(&self, ledger: &Ledger) -> Verdict {
        ledger.authorize(&self.subject(), None, day(TODAY))
    }

    /// The verdict today, with the chair's v1 receipt for this very text.
    pub(crate) fn with_v1_under(&self, ledger: &Ledger) -> Verdict {
        let v1 = self.check_v1(&self.page.receipt_v1(&chair()), ledger.policy());
        ledger.authorize(&self.subject(), Some(&v1), day(TODAY))
    }
}
