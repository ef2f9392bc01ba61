mod error;

use std::fmt;

use ed25519_dalek::pkcs8::{DecodePublicKey, EncodePublicKey, spki};
use p256::ecdsa::signature::Verifier;
use serde::{Deserialize, Serialize};
use ssh_key::{
    Algorithm, EcdsaCurve,
    public::{EcdsaPublicKey, Ed25519PublicKey, KeyData, SkEcdsaSha2NistP256, SkEd25519},
};
use ziggurat_canon::Sha256;

pub use error::KeyError;

/// The OpenSSH key types that are refused by name.
const OTHER_TYPES: [&str; 4] = ["ssh-rsa", "ssh-dss", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521"];
const P256: Algorithm = Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 };

/// A reviewer's Ed25519 or ECDSA P-256 public key, known not to be weak.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    point: Point,
    form: KeyForm,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Point {
    Ed25519(ed25519_dalek::VerifyingKey),
    P256(p256::ecdsa::VerifyingKey),
}

/// How a key was written, which tells which tool signs with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyForm {
    /// `-----BEGIN PUBLIC KEY-----`, as `openssl` writes it.
    Pem,
    /// `ssh-ed25519` or `ecdsa-sha2-nistp256`.
    Ssh,
    /// One of those with `sk-` before it: the private half lives in a security key.
    Hardware {
        /// The application that the device made the key for, usually `ssh:`.
        application: String,
    },
}

ziggurat_canon::words! {
    /// A key's `algorithm`, as the trust policy spells it.
    #[non_exhaustive]
    pub enum KeyAlgorithm { Ed25519 = "ed25519", P256 = "ecdsa-sha2-nistp256" }
}

/// The 32 bytes that identify a key, whatever its form or name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KeyBytes(Sha256);

impl PublicKey {
    /// Reads the line of a `.pub` file, or an Ed25519 key in PEM.
    ///
    /// # Errors
    /// If the text is a private key, a weak key, a key of another type, or no key.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        let text = text.trim();
        // The label is enough to tell, so no byte of a private key reaches a parser.
        if text.contains("PRIVATE KEY") || text.starts_with("PuTTY-User-Key-File") {
            return Err(KeyError::Private);
        }
        let key =
            if text.starts_with("-----") { Self::from_pem(text) } else { Self::from_ssh(text) }?;
        match key.point {
            Point::Ed25519(point) if point.is_weak() => Err(KeyError::Weak),
            _ => Ok(key),
        }
    }

    fn from_pem(text: &str) -> Result<Self, KeyError> {
        let lines: Vec<&str> =
            text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        match ed25519_dalek::VerifyingKey::from_public_key_pem(&lines.join("\n")) {
            Ok(point) => Ok(Self { point: Point::Ed25519(point), form: KeyForm::Pem }),
            Err(spki::Error::OidUnknown { .. }) => Err(KeyError::Algorithm),
            Err(_) if text.starts_with("-----BEGIN RSA") => Err(KeyError::Algorithm),
            Err(_) => Err(KeyError::Malformed),
        }
    }

    fn from_ssh(text: &str) -> Result<Self, KeyError> {
        let name = text.split(' ').next().unwrap_or_default();
        if OTHER_TYPES.contains(&name) || name.ends_with("-cert-v01@openssh.com") {
            return Err(KeyError::Algorithm);
        }
        let ed25519 = |key: &Ed25519PublicKey| {
            ed25519_dalek::VerifyingKey::from_bytes(&key.0).ok().map(Point::Ed25519)
        };
        let p256 = |bytes| p256::ecdsa::VerifyingKey::from_sec1_bytes(bytes).ok().map(Point::P256);
        let hardware = |application: &str| KeyForm::Hardware { application: application.into() };

        let parsed = ssh_key::PublicKey::from_openssh(text).ok().filter(|_| !text.contains('\n'));
        let parsed = parsed.ok_or(KeyError::Malformed)?;
        let (point, form) = match parsed.key_data() {
            KeyData::Ed25519(key) => (ed25519(key), KeyForm::Ssh),
            KeyData::SkEd25519(key) => (ed25519(key.public_key()), hardware(key.application())),
            KeyData::Ecdsa(EcdsaPublicKey::NistP256(key)) => (p256(key.as_bytes()), KeyForm::Ssh),
            KeyData::SkEcdsaSha2NistP256(key) => {
                (p256(key.ec_point().as_bytes()), hardware(key.application()))
            }
            _ => return Err(KeyError::Algorithm),
        };
        Ok(Self { point: point.ok_or(KeyError::Malformed)?, form })
    }

    /// The bytes that identify the key: an Ed25519 key itself, or the hash of a P-256 key.
    pub fn bytes(&self) -> KeyBytes {
        KeyBytes(match &self.point {
            Point::Ed25519(point) => point.to_bytes().into(),
            Point::P256(point) => Sha256::of(point.to_sec1_point(false)),
        })
    }

    /// How the key was written.
    pub fn form(&self) -> &KeyForm {
        &self.form
    }

    /// The key's algorithm.
    pub(crate) fn algorithm(&self) -> KeyAlgorithm {
        match self.point {
            Point::Ed25519(_) => KeyAlgorithm::Ed25519,
            Point::P256(_) => KeyAlgorithm::P256,
        }
    }

    /// The key as the line of a `.pub` file, without a comment.
    pub fn to_openssh(&self) -> String {
        ssh_key::PublicKey::from(self.key_data()).to_openssh().unwrap_or_default()
    }

    /// The key in PEM.
    pub fn to_pem(&self) -> String {
        let line_end = spki::der::pem::LineEnding::LF;
        let pem = match &self.point {
            Point::Ed25519(point) => point.to_public_key_pem(line_end),
            Point::P256(point) => p256::PublicKey::from(point).to_public_key_pem(line_end),
        };
        pem.unwrap_or_default()
    }

    /// The fingerprint that `ssh-keygen -l` prints.
    pub fn fingerprint(&self) -> String {
        self.key_data().fingerprint(ssh_key::HashAlg::Sha256).to_string()
    }

    pub(crate) fn key_data(&self) -> KeyData {
        match (&self.point, &self.form) {
            (Point::Ed25519(point), KeyForm::Hardware { application }) => {
                KeyData::SkEd25519(SkEd25519::new(Ed25519PublicKey(point.to_bytes()), application))
            }
            (Point::Ed25519(point), _) => KeyData::Ed25519(Ed25519PublicKey(point.to_bytes())),
            (Point::P256(point), KeyForm::Hardware { application }) => {
                let key = SkEcdsaSha2NistP256::new(point.to_sec1_point(false), application);
                KeyData::SkEcdsaSha2NistP256(key)
            }
            (Point::P256(point), _) => {
                KeyData::Ecdsa(EcdsaPublicKey::NistP256(point.to_sec1_point(false)))
            }
        }
    }

    pub(crate) fn is_hardware(&self) -> bool {
        matches!(self.form, KeyForm::Hardware { .. })
    }

    /// Checks a bare signature: 64 bytes for Ed25519, or SSH's two integers for P-256.
    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        match &self.point {
            Point::Ed25519(point) => ed25519_dalek::Signature::from_slice(signature)
                .is_ok_and(|signature| point.verify_strict(message, &signature).is_ok()),
            Point::P256(point) => ssh_key::Signature::new(P256, signature)
                .and_then(|signature| p256::ecdsa::Signature::try_from(&signature))
                .is_ok_and(|signature| point.verify(message, &signature).is_ok()),
        }
    }

    /// Checks 64 raw bytes, which only an Ed25519 key outside a security key can make.
    pub(crate) fn signed_raw(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        self.key_data().is_ed25519() && self.signed(message, signature)
    }
}

impl AsRef<[u8]> for KeyBytes {
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl fmt::Display for KeyBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
