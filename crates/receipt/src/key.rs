use std::fmt;

use ed25519_dalek::{Signature, VerifyingKey, pkcs8::DecodePublicKey};
use serde::{Deserialize, Serialize};
use ssh_key::public::{Ed25519PublicKey, KeyData, SkEd25519};
use ziggurat_canon::{Diagnostic, Sha256};

/// A reviewer's Ed25519 public key, known not to be weak.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    point: VerifyingKey,
    form: KeyForm,
}

/// How a key was written, which tells which tool signs with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyForm {
    /// `-----BEGIN PUBLIC KEY-----`, as `openssl` writes it.
    Pem,
    /// `ssh-ed25519`.
    Ssh,
    /// `sk-ssh-ed25519@openssh.com`: the private half lives in a device.
    Hardware {
        /// The application that the device made the key for, usually `ssh:`.
        application: String,
    },
}

/// The 32 bytes that identify a key, whatever its form or name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KeyBytes(Sha256);

/// Why a text is not a usable public key. The text is never repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum KeyError {
    #[error("this is a private key, which Ziggurat must never hold")]
    Private,
    #[error("this key is of another algorithm; only Ed25519 is accepted")]
    Algorithm,
    #[error("this is a weak (small-order) key, under which anyone can forge a signature")]
    Weak,
    #[error("this is not one OpenSSH or PEM public key")]
    Malformed,
}

impl PublicKey {
    /// Reads the line of a `.pub` file, or a PEM public key.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        let text = text.trim();
        // Told by its label alone: no byte of a private key reaches a parser.
        if text.contains("PRIVATE KEY") || text.starts_with("PuTTY-User-Key-File") {
            return Err(KeyError::Private);
        }
        let key =
            if text.starts_with("-----") { Self::from_pem(text) } else { Self::from_ssh(text) }?;
        if key.point.is_weak() { Err(KeyError::Weak) } else { Ok(key) }
    }

    fn from_pem(text: &str) -> Result<Self, KeyError> {
        use ed25519_dalek::pkcs8::spki::Error::OidUnknown;
        let lines: Vec<&str> =
            text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        match VerifyingKey::from_public_key_pem(&lines.join("\n")) {
            Ok(point) => Ok(Self { point, form: KeyForm::Pem }),
            Err(OidUnknown { .. }) => Err(KeyError::Algorithm),
            Err(_) if text.starts_with("-----BEGIN RSA") => Err(KeyError::Algorithm),
            Err(_) => Err(KeyError::Malformed),
        }
    }

    fn from_ssh(text: &str) -> Result<Self, KeyError> {
        let other_algorithms = ["ssh-rsa", "ssh-dss", "ecdsa-", "sk-ecdsa-"];
        if other_algorithms.iter().any(|name| text.starts_with(name)) {
            return Err(KeyError::Algorithm);
        }
        let parsed = ssh_key::PublicKey::from_openssh(text).ok().filter(|_| !text.contains('\n'));
        let (bytes, form) = match parsed.ok_or(KeyError::Malformed)?.key_data() {
            KeyData::Ed25519(key) => (key.0, KeyForm::Ssh),
            KeyData::SkEd25519(key) => {
                (key.public_key().0, KeyForm::Hardware { application: key.application().into() })
            }
            _ => return Err(KeyError::Algorithm),
        };
        Ok(Self { point: VerifyingKey::from_bytes(&bytes).map_err(|_| KeyError::Malformed)?, form })
    }

    /// The bytes that identify the key.
    pub fn bytes(&self) -> KeyBytes {
        KeyBytes(self.point.to_bytes().into())
    }

    /// How the key was written.
    pub fn form(&self) -> &KeyForm {
        &self.form
    }

    /// The key as the line of a `.pub` file, without a comment.
    pub fn to_openssh(&self) -> String {
        ssh_key::PublicKey::from(self.key_data()).to_openssh().unwrap_or_default()
    }

    /// The key in PEM.
    pub fn to_pem(&self) -> String {
        use ed25519_dalek::pkcs8::{EncodePublicKey, spki::der::pem::LineEnding};
        self.point.to_public_key_pem(LineEnding::LF).unwrap_or_default()
    }

    /// The fingerprint that `ssh-keygen -l` prints.
    pub fn fingerprint(&self) -> String {
        self.key_data().fingerprint(ssh_key::HashAlg::Sha256).to_string()
    }

    pub(crate) fn key_data(&self) -> KeyData {
        let key = Ed25519PublicKey(self.point.to_bytes());
        match &self.form {
            KeyForm::Hardware { application } => {
                KeyData::SkEd25519(SkEd25519::new(key, application))
            }
            KeyForm::Pem | KeyForm::Ssh => KeyData::Ed25519(key),
        }
    }

    pub(crate) fn is_hardware(&self) -> bool {
        matches!(self.form, KeyForm::Hardware { .. })
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        self.point.verify_strict(message, &Signature::from_bytes(signature)).is_ok()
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

impl Diagnostic for KeyError {
    fn code(&self) -> &'static str {
        match self {
            Self::Private => "trust.private-key",
            Self::Algorithm => "trust.key-algorithm",
            Self::Weak => "trust.weak-key",
            Self::Malformed => "trust.key-malformed",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Private | Self::Malformed => {
                "give the public half: the `.pub` file, or the output of `openssl pkey -pubout`"
            }
            Self::Algorithm | Self::Weak => "make a key with `ssh-keygen -t ed25519`",
        }
        .into()
    }
}
