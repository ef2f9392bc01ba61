use base64::{Engine, engine::general_purpose::STANDARD};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha512};

const SPKI_PREFIX: [u8; 12] =
    [0x30, 0x2a, 0x30, 0x05, 0x06, 0x03, 0x2b, 0x65, 0x70, 0x03, 0x21, 0x00];
const PLAIN: &[u8] = b"ssh-ed25519";
const HARDWARE: &[u8] = b"sk-ssh-ed25519@openssh.com";
const APPLICATION: &[u8] = b"ssh:";

/// A reviewer's throwaway key.
#[derive(Clone, Debug)]
pub struct Key {
    /// Whose it is.
    pub reviewer_id: String,
    /// Its name in the policy.
    pub key_id: String,
    secret: SigningKey,
}

impl Key {
    /// The key `<reviewer>-key`.
    pub fn of(reviewer_id: &str) -> Self {
        Self::new(reviewer_id, &format!("{reviewer_id}-key"))
    }

    /// The key with this name. One name always gives the same key.
    pub fn new(reviewer_id: &str, key_id: &str) -> Self {
        let secret = SigningKey::from_bytes(&Sha256::digest(key_id).into());
        Self { reviewer_id: reviewer_id.into(), key_id: key_id.into(), secret }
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
            format!("ssh-ed25519 {}", STANDARD.encode(self.blob(false))),
        )
    }

    /// Its entry as if it lived in a hardware device.
    pub fn hardware_entry(&self) -> Value {
        self.entry_with(
            "ssh_public_key",
            format!("sk-ssh-ed25519@openssh.com {}", STANDARD.encode(self.blob(true))),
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
            None => strings(&[PLAIN, &self.sign(&signed)]),
            Some(flags) => {
                let trailer = [flags, 0, 0, 0, 7];
                let signed =
                    [&Sha256::digest(APPLICATION)[..], &trailer, &Sha256::digest(signed)].concat();
                [&strings(&[HARDWARE, &self.sign(&signed)])[..], &trailer].concat()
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
        json!({"reviewer_id": self.reviewer_id, "key_id": self.key_id, "algorithm": "ed25519", field: written})
    }

    fn blob(&self, hardware: bool) -> Vec<u8> {
        let public = self.secret.verifying_key().to_bytes();
        if hardware {
            strings(&[HARDWARE, &public, APPLICATION])
        } else {
            strings(&[PLAIN, &public])
        }
    }
}

/// SSH's strings: each led by its length.
fn strings(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|part| [&(part.len() as u32).to_be_bytes()[..], part].concat()).collect()
}
