use ziggurat_canon::Diagnostic;

/// Why a text is not a usable public key. The text is never repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum KeyError {
    #[error("this is a private key, which Ziggurat must never hold")]
    Private,
    #[error(
        "this key is neither Ed25519 nor, in OpenSSH form, ECDSA P-256; ssh-rsa, ssh-dss, other \
         curves and certificates are not accepted"
    )]
    Algorithm,
    #[error("this is a weak (small-order) key, under which anyone can forge a signature")]
    Weak,
    #[error("this is not one OpenSSH or PEM public key")]
    Malformed,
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
