//! What one check reads at most. Past a limit it cannot tell, so it does not pass.

/// One file, in bytes.
pub(crate) const FILE_BYTES: u64 = 8 << 20;

/// All files together, in bytes.
pub(crate) const TOTAL_BYTES: u64 = 128 << 20;

/// The files and folders in all skills, rules and the like, and the names that files mention.
pub const ENTRIES: usize = 10_000;

/// How many folders deep a skill's file may lie.
pub(crate) const DEPTH: usize = 32;

/// The folders below a project that a full listing looks into.
pub(crate) const PROJECT_FOLDERS: usize = 500_000;
