use base64::{Engine, engine::general_purpose::STANDARD};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha512};

const SPKI_PREFIX: [u8; 12] =
    [0x30, 0x2a, 0x30, 0x05, 0x06, 0x03, 0x2b, 0x65, 0x70, 0x03, 0x21, 0x00];
const APPLICATION: &[u8] = b"ssh:";

/// A reviewer's throwaway key.
#[derive(Clone, Debug)]
pub struct Key {
    /// Whose it is.
    pub reviewer_id: String,
    /// Its name in the policy.
    pub key_id: String,
    secret: SigningKey,
    is_p256: bool,
}

impl Key {
    /// The key `<reviewer>-key`.
    pub fn of(reviewer_id: &str) -> Self {
        Self::new(reviewer_id, &format!("{reviewer_id}-key"))
    }

    /// The key with this name. One name always gives the same key.
    pub fn new(reviewer_id: &str, key_id: &str) -> Self {
        let secret = SigningKey::from_bytes(&Sha256::digest(key_id).into());
        Self { reviewer_id: reviewer_id.into(), key_id: key_id.into(), secret, is_p256: false }
    }

    /// The ECDSA P-256 key `<reviewer>-p256`, which has only the SSH forms.
    pub fn p256(reviewer_id: &str) -> Self {
        Self { is_p256: true, ..Self::new(reviewer_id, &format!("{reviewer_id}-p256")) }
    }

    /// Its entry in a trust policy, in PEM.
    pub fn entry(&self) -> Value {
        let der =
            STANDARD.encode([&SPKI_PREFIX[..], self.secret.verifying_key().as_bytes()].concat());
        self.entry_with(
            "public_key_pem",
            format!("-----BEGIN PUBLIC KEY-----\n{der}\n-----END PUBLIC KEY-----\n"),
        )
    }

    /// Its entry as an OpenSSH key.
    pub fn ssh_entry(&self) -> Value {
        self.entry_with(
            "ssh_public_key",
            format!("{} {}", self.ssh_type(false), STANDARD.encode(self.blob(false))),
        )
    }

    /// Its entry as if it lived in a hardware device.
    pub fn hardware_entry(&self) -> Value {
        self.entry_with(
            "ssh_public_key",
            format!("{} {}", self.ssh_type(true), STANDARD.encode(self.blob(true))),
        )
    }

    /// 64 raw bytes, as `openssl pkeyutl` writes.
    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.secret.sign(message).to_vec()
    }

    /// The bytes of an SSH signature, in a device's format if there are `flags`.
    pub fn ssh_signature(&self, message: &[u8], namespace: &str, flags: Option<u8>) -> Vec<u8> {
        let middle = strings(&[namespace.as_bytes(), b"", b"sha512"]);
        let signed = [b"SSHSIG", &middle[..], &strings(&[&Sha512::digest(message)])].concat();
        let signature = match flags {
            None => strings(&[self.ssh_type(false).as_bytes(), &self.bare_signature(&signed)]),
            Some(flags) => {
                let trailer = [flags, 0, 0, 0, 7];
                let signed =
                    [&Sha256::digest(APPLICATION)[..], &trailer, &Sha256::digest(signed)].concat();
                [
                    &strings(&[self.ssh_type(true).as_bytes(), &self.bare_signature(&signed)])[..],
                    &trailer,
                ]
                .concat()
            }
        };
        [
            b"SSHSIG\0\0\0\x01",
            &strings(&[&self.blob(flags.is_some())])[..],
            &middle,
            &strings(&[&signature]),
        ]
        .concat()
    }

    /// Wraps the bytes of an SSH signature as `ssh-keygen` does.
    pub fn armor(signature: &[u8]) -> Vec<u8> {
        let lines =
            STANDARD.encode(signature).into_bytes().chunks(70).collect::<Vec<_>>().join(&b'\n');
        [b"-----BEGIN SSH SIGNATURE-----\n", &lines[..], b"\n-----END SSH SIGNATURE-----\n"]
            .concat()
    }

    fn entry_with(&self, field: &str, written: String) -> Value {
        let algorithm = if self.is_p256 { self.ssh_type(false) } else { "ed25519" };
        json!({"reviewer_id": self.reviewer_id, "key_id": self.key_id, "algorithm": algorithm, field: written})
    }

    fn ssh_type(&self, hardware: bool) -> &'static str {
        match (self.is_p256, hardware) {
            (false, false) => "ssh-ed25519",
            (false, true) => "sk-ssh-ed25519@openssh.com",
            (true, false) => "ecdsa-sha2-nistp256",
            (true, true) => "sk-ecdsa-sha2-nistp256@openssh.com",
        }
    }

    fn p256_secret(&self) -> p256::ecdsa::SigningKey {
        p256::ecdsa::SigningKey::from_slice(self.secret.as_bytes()).unwrap()
    }

    fn bare_signature(&self, message: &[u8]) -> Vec<u8> {
        if !self.is_p256 {
            return self.sign(message);
        }
        let signature: p256::ecdsa::Signature = self.p256_secret().sign(message);
        let (r, s) = signature.split_bytes();
        strings(&[&ssh_integer(&r), &ssh_integer(&s)])
    }

    fn blob(&self, hardware: bool) -> Vec<u8> {
        let public = if self.is_p256 {
            let point = self.p256_secret().verifying_key().to_sec1_point(false);
            strings(&[b"nistp256", point.as_bytes()])
        } else {
            strings(&[self.secret.verifying_key().as_bytes()])
        };
        let application = if hardware { strings(&[APPLICATION]) } else { Vec::new() };
        [strings(&[self.ssh_type(hardware).as_bytes()]), public, application].concat()
    }
}

/// SSH's integers are signed, and as short as they can be.
fn ssh_integer(big_endian: &[u8]) -> Vec<u8> {
    let digits = big_endian.iter().copied().skip_while(|byte| *byte == 0).collect::<Vec<_>>();
    if digits[0] < 0x80 { digits } else { [&[0], &digits[..]].concat() }
}

/// SSH's strings: each led by its length.
fn strings(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|part| [&(part.len() as u32).to_be_bytes()[..], part].concat()).collect()
}
