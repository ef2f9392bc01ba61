use std::fmt;

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;

/// The most bytes that one kind of input may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    bytes: u64,
    subject: &'static str,
}

impl Limit {
    /// An inbox file, and the body of the record made from it.
    pub const EVIDENCE: Self = Self::new(64 * MIB, "an inbox file or a record's body");
    /// A whole record: the largest body under the largest frontmatter.
    pub const RECORD: Self = Self::new(64 * MIB + 65 * KIB, "a record");
    /// A page file.
    pub const PAGE: Self = Self::new(4 * MIB, "a page");
    /// The YAML between the two `---` lines.
    pub const FRONTMATTER: Self = Self::new(64 * KIB, "frontmatter");
    /// A file under `config/`.
    pub const CONFIG: Self = Self::new(256 * KIB, "a config file");
    /// A stored proposal.
    pub const PROPOSAL: Self = Self::new(16 * MIB, "a proposal");
    /// A version 1 receipt.
    pub const RECEIPT_V1: Self = Self::new(64 * KIB, "a v1 receipt");
    /// A version 2 receipt.
    pub const RECEIPT_V2: Self = Self::new(64 * MIB, "a v2 receipt");
    /// A detached signature, or a public key.
    pub const KEY_MATERIAL: Self = Self::new(64 * KIB, "a signature or public key");
    /// An index file.
    pub const INDEX: Self = Self::new(512 * MIB, "an index");
    /// One MCP message, or one answer of a model.
    pub const MESSAGE: Self = Self::new(MIB, "a message");

    /// A limit of `bytes` on `subject`, which completes "the limit for …".
    pub const fn new(bytes: u64, subject: &'static str) -> Self {
        Self { bytes, subject }
    }

    /// The largest size allowed.
    pub const fn bytes(self) -> u64 {
        self.bytes
    }

    /// Whether `length` bytes are within the limit.
    pub const fn allows(self, length: usize) -> bool {
        length as u64 <= self.bytes
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, name) = if self.bytes >= MIB { (MIB, "MiB") } else { (KIB, "KiB") };
        write!(f, "the {} {name} limit for {}", self.bytes / unit, self.subject)
    }
}
