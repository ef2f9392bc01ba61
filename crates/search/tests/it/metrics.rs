use std::collections::BTreeMap;

use ziggurat_search::metrics::{ndcg_at, recall_at, reciprocal_rank};

#[test]
fn graded_judgements_score_as_in_trec_eval() {
    let grades = BTreeMap::from([("a", 3), ("b", 1), ("c", 2), ("zero", 0), ("spam", -1)]);
    let ranked = ["spam", "b", "zero", "a", "x"];
    // From pytrec_eval.
    assert!((ndcg_at(2, &ranked, &grades) - 0.148041).abs() < 1e-6);
    assert!((ndcg_at(10, &ranked, &grades) - 0.403825).abs() < 1e-6);
    assert_eq!(recall_at(2, &ranked, &grades), 1.0 / 3.0);
    assert_eq!(reciprocal_rank(&ranked, &grades), 0.5);
}

#[test]
fn a_repeat_counts_once_and_nothing_relevant_scores_zero() {
    let grades = BTreeMap::from([("a".to_owned(), 1_u32)]);
    assert_eq!(ndcg_at(10, &["a", "a"], &grades), 1.0);
    assert_eq!(recall_at(10, &["a", "a"], &grades), 1.0);
    assert_eq!(reciprocal_rank(&["x"], &grades), 0.0);
    assert_eq!(ndcg_at(10, &["a"], &BTreeMap::<String, u32>::new()), 0.0);
}
