//! Measures of one ranking against graded judgements, as `trec_eval` defines them.
//!
//! A document is relevant if its grade is above zero. One that is ranked twice counts once.
//!
//! ```
//! use std::collections::HashMap;
//! use ziggurat_search::metrics::{ndcg_at, recall_at, reciprocal_rank};
//!
//! let grades = HashMap::from([("a", 1), ("b", 1)]);
//! assert_eq!(ndcg_at(10, &["b", "a"], &grades), 1.0);
//! assert_eq!(recall_at(2, &["x", "a", "b"], &grades), 0.5);
//! assert_eq!(reciprocal_rank(&["x", "a", "b"], &grades), 0.5);
//! ```

use std::collections::HashMap;

/// Discounted gain of the first `k`, over that of the best possible ranking. The gain is the grade.
pub fn ndcg_at<'a, Id, Grade>(
    k: usize,
    ranked: &[&str],
    judgements: impl IntoIterator<Item = (&'a Id, &'a Grade)>,
) -> f64
where
    Id: AsRef<str> + 'a,
    Grade: Copy + Into<f64> + 'a,
{
    let relevant = relevant(judgements);
    let mut ideal: Vec<f64> = relevant.values().copied().collect();
    ideal.sort_unstable_by(|a, b| b.total_cmp(a));
    ratio(discounted(gains(ranked, relevant).take(k)), discounted(ideal.into_iter().take(k)))
}

/// The share of the relevant documents that are among the first `k`.
pub fn recall_at<'a, Id, Grade>(
    k: usize,
    ranked: &[&str],
    judgements: impl IntoIterator<Item = (&'a Id, &'a Grade)>,
) -> f64
where
    Id: AsRef<str> + 'a,
    Grade: Copy + Into<f64> + 'a,
{
    let relevant = relevant(judgements);
    let total = relevant.len();
    let found = gains(ranked, relevant).take(k).filter(|&gain| gain > 0.0).count();
    ratio(found as f64, total as f64)
}

/// One over the rank of the first relevant document, or zero.
pub fn reciprocal_rank<'a, Id, Grade>(
    ranked: &[&str],
    judgements: impl IntoIterator<Item = (&'a Id, &'a Grade)>,
) -> f64
where
    Id: AsRef<str> + 'a,
    Grade: Copy + Into<f64> + 'a,
{
    let first = gains(ranked, relevant(judgements)).position(|gain| gain > 0.0);
    first.map_or(0.0, |place| 1.0 / (place + 1) as f64)
}

fn relevant<'a, Id: AsRef<str> + 'a, Grade: Copy + Into<f64> + 'a>(
    judgements: impl IntoIterator<Item = (&'a Id, &'a Grade)>,
) -> HashMap<&'a str, f64> {
    let graded = judgements.into_iter().map(|(id, &grade)| (id.as_ref(), grade.into()));
    graded.filter(|&(_, grade)| grade > 0.0).collect()
}

fn gains(ranked: &[&str], mut relevant: HashMap<&str, f64>) -> impl Iterator<Item = f64> {
    ranked.iter().map(move |id| relevant.remove(*id).unwrap_or(0.0))
}

fn discounted(gains: impl Iterator<Item = f64>) -> f64 {
    gains.enumerate().map(|(place, gain)| gain / (place as f64 + 2.0).log2()).sum()
}

fn ratio(part: f64, whole: f64) -> f64 {
    if part > 0.0 { part / whole } else { 0.0 }
}
