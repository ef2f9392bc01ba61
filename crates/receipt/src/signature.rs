use ssh_key::{LineEnding, SshSig};
use ziggurat_canon::{Sha256, text};

use crate::{KeyForm, PublicKey, Refusal, RefusalKind};

/// What `ssh-keygen -Y sign -n` must be given, so that no other signature passes for a receipt.
pub const NAMESPACE: &str = "ziggurat";

const TOUCH_FLAG: u8 = 0x01;
const ARMOR_BEGIN: &str = "-----BEGIN SSH SIGNATURE-----";
const ARMOR_END: &str = "-----END SSH SIGNATURE-----";
const ARMOR_WIDTH: usize = 70;

/// A detached signature that is well-formed, but not yet verified.
pub(crate) enum Detached {
    Raw([u8; 64]),
    Ssh(Box<SshSig>),
}

/// Whether a valid signature proves that a person touched the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Touched,
    Unknown,
}

impl Detached {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        if let Ok(raw) = bytes.try_into() {
            return Ok(Self::Raw(raw));
        }
        let signature = parse_armored(bytes).ok_or(Refusal::new(
            RefusalKind::SignatureEncoding,
            "the signature is neither one whole SSH signature of version 1 nor 64 raw bytes",
        ))?;
        if signature.namespace() != NAMESPACE {
            let message = "the signature is for another namespace; sign with `-n ziggurat`";
            return Err(Refusal::new(RefusalKind::SignatureInvalid, message));
        }
        Ok(Self::Ssh(Box::new(signature)))
    }

    pub(crate) fn verify(&self, key: &PublicKey, file: &[u8]) -> Result<Presence, Refusal> {
        if matches!(self, Self::Ssh(signature) if *signature.public_key() != key.key_data()) {
            let message = "the signature is by another key than the one that the receipt names";
            return Err(Refusal::new(RefusalKind::SignatureInvalid, message));
        }
        self.check(key, file).ok_or_else(|| {
            if other_line_ends(file).iter().any(|file| self.check(key, file.as_bytes()).is_some()) {
                let message = "the file's line ends changed after it was signed; restore them, \
                               and keep `authorizations/** -text` in .gitattributes";
                return Refusal::new(RefusalKind::SignatureInvalid, message);
            }
            RefusalKind::SignatureInvalid.into()
        })
    }

    fn check(&self, key: &PublicKey, file: &[u8]) -> Option<Presence> {
        let signature = match self {
            Self::Ssh(signature) => signature,
            Self::Raw(raw) => return key.signed_raw(file, raw).then_some(Presence::Unknown),
        };
        if signature.algorithm() != key.key_data().algorithm() {
            return None;
        }
        let message = SshSig::signed_data(NAMESPACE, signature.hash_alg(), file).ok()?;
        let KeyForm::Hardware { application } = key.form() else {
            return key.signed(&message, signature.signature_bytes()).then_some(Presence::Unknown);
        };
        // A device signs a byte of flags and a counter between two hashes (OpenSSH's PROTOCOL.u2f).
        let (bare, trailer) = signature.signature_bytes().split_last_chunk::<5>()?;
        let (application, message) = (Sha256::of(application), Sha256::of(message));
        let signed = [application.as_ref(), trailer, message.as_ref()].concat();
        let touched = trailer[0] & TOUCH_FLAG != 0;
        let presence = if touched { Presence::Touched } else { Presence::Unknown };
        key.signed(&signed, bare).then_some(presence)
    }
}

/// Tools wrap the Base64 at different widths, and the parser knows only that of `ssh-keygen`.
fn parse_armored(bytes: &[u8]) -> Option<SshSig> {
    let saved = text::decode(bytes).ok()?;
    let base64 = saved.trim().strip_prefix(ARMOR_BEGIN)?.strip_suffix(ARMOR_END)?;
    let base64: Vec<u8> = base64.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let lines = String::from_utf8(base64.chunks(ARMOR_WIDTH).collect::<Vec<_>>().join(&b'\n'));
    let armored = format!("{ARMOR_BEGIN}\n{}\n{ARMOR_END}", lines.ok()?);
    let signature = SshSig::from_pem(&armored).ok()?;
    // The parser ignores trailing bytes, so write the signature again and compare.
    let whole = signature.to_pem(LineEnding::LF).ok()?.trim() == armored;
    (whole && signature.version() == 1 && signature.reserved().is_empty()).then_some(signature)
}

fn other_line_ends(file: &[u8]) -> Vec<String> {
    let Ok(file) = str::from_utf8(file) else { return Vec::new() };
    let with_lf = ziggurat_canon::text::with_crlf_as_lf(file).into_owned();
    let mut forms = vec![with_lf.replace('\n', "\r\n"), with_lf];
    forms.retain(|form| form != file);
    forms
}
