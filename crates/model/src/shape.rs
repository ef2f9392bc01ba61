//! The sizes of all-MiniLM-L6-v2, which is a small BERT.

/// The values that stand for one token, and for a whole text.
pub(crate) const WIDTH: usize = 384;
/// The values for one token in the middle of a layer's second half.
pub(crate) const INNER_WIDTH: usize = 1_536;
pub(crate) const HEADS: usize = 12;
pub(crate) const LAYERS: usize = 6;
pub(crate) const VOCABULARY_SIZE: usize = 30_522;
/// The model was trained on texts of up to this many tokens, with those that mark the two ends.
pub(crate) const MAX_TOKENS: usize = 256;
