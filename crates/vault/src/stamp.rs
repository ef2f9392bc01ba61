use cap_std::fs::Metadata;
use serde::{Deserialize, Serialize};
use ziggurat_canon::Sha256;

/// A file's identity, size, mtime and ctime. While it stays the same, so does the file.
///
/// A file that changed a moment ago has no stamp, as it could change again within one tick of
/// the file system's clock and look the same: Git's "racily clean" case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp([u8; 16]);

impl Stamp {
    /// The stamp of a file that is not there.
    pub const MISSING: Self = Self([0; 16]);

    /// The stamp of a file with this metadata, unless it changed a moment ago.
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::time::{Duration, SystemTime};

        use cap_std::fs::MetadataExt;

        if crate::host::acts_as_plainest_system() {
            return None;
        }
        let (seconds, nanoseconds) = (metadata.ctime(), metadata.ctime_nsec());
        let changed = Duration::new(seconds.try_into().ok()?, nanoseconds.try_into().ok()?);
        // File systems that keep whole seconds may round to two.
        let tick = Duration::from_millis(if nanoseconds == 0 { 2_500 } else { 50 });
        #[expect(clippy::disallowed_methods, reason = "compares with the file system's own clock")]
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).ok()?;

        // With both fractions in one number, all of it fits in one block of the hash.
        let fractions = metadata.mtime_nsec() << 32 | nanoseconds;
        let [modified, seconds, fractions] =
            [metadata.mtime(), seconds, fractions].map(i64::cast_unsigned);
        let parts = [metadata.dev(), metadata.ino(), metadata.len(), modified, seconds, fractions];
        let hash = Sha256::of(parts.map(u64::to_le_bytes).as_flattened());
        (now.checked_sub(changed)? > tick).then(|| Self(hash.first_half()))
    }

    /// Always nothing. This system shows no ctime, and a writer can set every other time back.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }

    /// One stamp for two files that belong together.
    pub fn and(self, other: Self) -> Self {
        Self(Sha256::of([self.0, other.0].as_flattened()).first_half())
    }

    /// Whether an earlier stamp and a later one prove that the file has not changed.
    pub fn holds(then: Option<Self>, now: Option<Self>) -> bool {
        then.is_some() && then == now
    }
}
