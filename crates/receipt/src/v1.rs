//! Receipt version 1: one page, signed as compact JSON.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Limit, PageTime, ParseError, Sha256, Timestamp, Version, json};

use crate::{Policy, Refusal, RefusalKind, Subject, TrustedKey};

const DOMAIN: &str = "ziggurat-authorization-receipt-v1";

/// A well-formed version 1 receipt, not yet verified.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    #[serde(rename = "schema_version")]
    _schema_version: Version<1>,
    decision: String,
    target_path: String,
    content_sha256: Sha256,
    reviewer_id: String,
    reviewed_at: String,
    key_id: String,
    algorithm: String,
    signature: String,
}

/// The fields that a version 1 signature covers, in their order.
#[derive(Clone, Debug, Serialize)]
pub struct Payload<'a> {
    domain: &'static str,
    schema_version: Version<1>,
    decision: &'static str,
    target_path: &'a str,
    content_sha256: Sha256,
    reviewer_id: &'a str,
    reviewed_at: &'a str,
    key_id: &'a str,
    algorithm: &'static str,
}

/// A cache that lets a caller skip verifying a signature that it has verified before.
///
/// Whoever can add to it can forge a receipt, so keep it where the vault's writers cannot reach.
pub trait SignatureMemo {
    /// Whether `verify` holds for `check`, a hash of the key, the message and the signature.
    fn holds(&self, check: Sha256, verify: &dyn Fn() -> bool) -> bool;
}

/// Verifies every signature afresh.
#[derive(Clone, Copy, Debug)]
pub struct NoMemo;

impl SignatureMemo for NoMemo {
    fn holds(&self, _: Sha256, verify: &dyn Fn() -> bool) -> bool {
        verify()
    }
}

/// What [`Receipt::verify`] says of a page's receipt.
pub type Outcome = Result<Verified, Vec<Refusal>>;

/// A version 1 receipt that a trusted key signed for one exact page.
#[derive(Clone, Debug)]
pub struct Verified {
    pub(crate) key: TrustedKey,
    pub(crate) digest: Sha256,
    pub(crate) at: PageTime,
    pub(crate) hash: Sha256,
}

impl<'a> Payload<'a> {
    /// What `key_id` must sign to admit the page, if the page names its reviewer and time.
    pub fn for_page(page: &Subject<'a>, key_id: &'a str) -> Option<Self> {
        Some(Self::new(
            page.path.as_str(),
            page.digest,
            page.reviewed_by?,
            page.reviewed_at?,
            key_id,
        ))
    }

    fn new(path: &'a str, digest: Sha256, reviewer: &'a str, at: &'a str, key: &'a str) -> Self {
        Self {
            domain: DOMAIN,
            schema_version: Version,
            decision: "admit",
            target_path: path,
            content_sha256: digest,
            reviewer_id: reviewer,
            reviewed_at: at,
            key_id: key,
            algorithm: "ed25519",
        }
    }

    /// The exact text to sign.
    pub fn to_json(&self) -> String {
        json::compact(self)
    }
}

impl Receipt {
    /// Reads the bytes of an `.authorization.json` file.
    ///
    /// # Errors
    /// If the file is too large or malformed.
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        if !Limit::RECEIPT_V1.allows(bytes.len()) {
            return Err(ParseError::schema(format!("it is over {}", Limit::RECEIPT_V1)).into());
        }
        let receipt: Self = json::parse(bytes)?;
        if receipt.decision != "admit" || receipt.algorithm != "ed25519" {
            return Err(ParseError::schema("it must say `admit` and `ed25519`").into());
        }
        receipt.time()?;
        Ok(receipt)
    }

    /// Checks the receipt against the page and the policy.
    ///
    /// # Errors
    /// Every way in which the receipt does not match them.
    pub fn verify(&self, page: &Subject<'_>, policy: &Policy, memo: &dyn SignatureMemo) -> Outcome {
        use RefusalKind::*;
        let matches = [
            (self.target_path == page.path.as_str(), TargetMismatch),
            (self.content_sha256 == page.digest, ContentMismatch),
            (Some(&*self.reviewer_id) == page.reviewed_by, ReviewerMismatch),
            (Some(&*self.reviewed_at) == page.reviewed_at, ReviewedAtMismatch),
        ];
        let mut refusals: Vec<Refusal> =
            matches.into_iter().filter(|(holds, _)| !holds).map(|(_, kind)| kind.into()).collect();
        let message = self.signed_text();
        match self.signer_of(&message, policy, memo).and_then(|key| Ok((key, self.time()?))) {
            Ok((key, reviewed_at)) if refusals.is_empty() => {
                let last_verified =
                    page.last_verified.and_then(|time| time.parse::<PageTime>().ok());
                let later = last_verified.filter(|time| time.instant() > reviewed_at.instant());
                let at = later.unwrap_or(reviewed_at);
                return Ok(Verified {
                    key: key.clone(),
                    digest: page.digest,
                    at,
                    hash: Sha256::of(message),
                });
            }
            Ok(_) => {}
            Err(refusal) => refusals.push(refusal),
        }
        Err(refusals)
    }

    /// When the review took place, if a trusted key signed the receipt, for whichever text.
    pub fn signed_time(&self, policy: &Policy) -> Option<Timestamp> {
        self.signer(policy)?;
        self.time().ok().map(PageTime::instant)
    }

    /// The hash of the signed text, which identifies the receipt however its file is formatted.
    pub fn hash(&self) -> Sha256 {
        Sha256::of(self.signed_text())
    }

    /// The text that the receipt admits, if a trusted key signed it.
    pub fn signed_digest(&self, policy: &Policy) -> Option<Sha256> {
        self.signer(policy).map(|_| self.content_sha256)
    }

    fn signed_text(&self) -> String {
        let Self { target_path, content_sha256, reviewer_id, reviewed_at, key_id, .. } = self;
        Payload::new(target_path, *content_sha256, reviewer_id, reviewed_at, key_id).to_json()
    }

    fn time(&self) -> Result<PageTime, Refusal> {
        let invalid = |error| ParseError::schema(format!("reviewed_at: {error}")).into();
        self.reviewed_at.parse().map_err(invalid)
    }

    /// The key of `policy` that signed the receipt, for whichever text.
    pub fn signer<'p>(&self, policy: &'p Policy) -> Option<&'p TrustedKey> {
        self.signer_of(&self.signed_text(), policy, &NoMemo).ok()
    }

    /// `message` is the receipt's signed text.
    fn signer_of<'p>(
        &self,
        message: &str,
        policy: &'p Policy,
        memo: &dyn SignatureMemo,
    ) -> Result<&'p TrustedKey, Refusal> {
        let trusted =
            policy.key(&self.reviewer_id, &self.key_id).ok_or(RefusalKind::KeyUntrusted)?;
        let decoded = STANDARD.decode(&self.signature).ok().and_then(|bytes| bytes.try_into().ok());
        let signature: [u8; 64] = decoded.ok_or(RefusalKind::SignatureEncoding)?;

        let key = &trusted.public_key;
        let check = Sha256::of_parts([key.bytes().as_ref(), message.as_bytes(), &signature]);
        let valid = !key.is_hardware()
            && memo.holds(check, &|| key.signed_raw(message.as_bytes(), &signature));
        valid.then_some(trusted).ok_or(RefusalKind::SignatureInvalid.into())
    }
}

impl Verified {
    /// The date of the admit: `reviewed_at` or, if later, the page's `last_verified`.
    pub fn decided_at(&self) -> Timestamp {
        self.at.instant()
    }
}
