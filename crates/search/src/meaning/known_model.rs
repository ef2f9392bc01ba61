//! Every model has its own range of cosines and its own strengths. Only those of the English
//! MiniLM models were measured, so only their cosines are taken at face value.

/// Whether a model's name is that of an English MiniLM, such as `all-MiniLM-L6-v2` or Ollama's
/// `all-minilm`.
pub(super) fn is_minilm(name: &str) -> bool {
    name.to_lowercase().contains("all-minilm")
}
