/// Why a text is not a usable public key. The text is never repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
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
