use serde_json::{Value, json};
use ziggurat_loopback::embed;

use crate::mock::{Mock, PATIENCE};

fn answer(items: &[(usize, Value)]) -> Mock {
    let item = |(index, vector): &(usize, Value)| json!({"index": index, "embedding": vector});
    Mock::answering(200, json!({"data": items.iter().map(item).collect::<Vec<_>>()}))
}

#[test]
fn vectors_come_back_in_the_order_of_the_texts() {
    let mock = answer(&[(1, json!([0, 1])), (0, json!([0.5, 0]))]);
    let vectors = embed(&mock.endpoint, "mini", &["a", "b"], PATIENCE).unwrap();
    assert_eq!(vectors, [[0.5, 0.0], [0.0, 1.0]]);
    let expected = json!({"model": "mini", "input": ["a", "b"], "encoding_format": "float"});
    assert_eq!(mock.requests.recv().unwrap(), expected);
}

#[test]
fn no_texts_need_no_request() {
    let mock = answer(&[]);
    assert!(embed(&mock.endpoint, "mini", &[], PATIENCE).unwrap().is_empty());
    assert!(mock.requests.try_recv().is_err());
}

#[test]
fn nonsense_is_a_malformed_envelope() {
    for second in [
        None,
        Some((0, json!([1]))),
        Some((2, json!([1]))),
        Some((1, json!([]))),
        Some((1, json!([1, 2]))),
        Some((1, json!([1e300]))),
        Some((1, json!([null]))),
        Some((1, json!("AACAPw=="))),
    ] {
        let items: Vec<_> = [(0, json!([1]))].into_iter().chain(second).collect();
        let error = embed(&answer(&items).endpoint, "mini", &["a", "b"], PATIENCE).unwrap_err();
        assert_eq!(error.code(), "malformed_envelope", "{items:?}");
    }
}

#[test]
fn the_answer_is_bounded() {
    let mock = answer(&[(0, json!(vec![0.125; 200_000]))]);
    let error = embed(&mock.endpoint, "mini", &["a"], PATIENCE).unwrap_err();
    assert_eq!(error.code(), "response_limit");
}
