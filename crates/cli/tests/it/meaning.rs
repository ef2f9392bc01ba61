//! Search by meaning, against a scripted embeddings server.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use serde_json::json;
use ziggurat_testkit::ScriptedModel;

use crate::{each, setup};

#[test]
fn meaning_finds_other_words_embeds_only_changes_and_falls_back_to_words() {
    let (vault, ziggurat) = setup();
    let (embedded, broken) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    let (count, is_broken) = (embedded.clone(), broken.clone());
    let server = ScriptedModel::json(move |request| {
        let vectors = each(&request["input"], "").into_iter().enumerate().map(|(index, text)| {
            count.fetch_add(1, SeqCst);
            let wet = ["Water", "irrigation"].iter().any(|word| text.contains(word));
            json!({"index": index, "embedding": if wet { [1.0, 0.0] } else { [0.0, 1.0] }})
        });
        if is_broken.load(SeqCst) {
            json!("nonsense")
        } else {
            json!({"data": vectors.collect::<Vec<_>>()})
        }
    });
    vault.write(
        "config/adapters.yaml",
        format!("adapters: {{embedding_endpoint: '{}/embeddings'}}", server.url),
    );
    let page = vault.signed_page("beds", "Water at sunrise.\n");
    vault.signed_page("compost", "Turn it monthly.\n");
    ziggurat.json(&["build"]);
    let mut client = ziggurat.serve(&["mcp"]);
    assert_eq!(client.found("irrigation"), [&*page.path]);

    vault.signed_page("shed", "Lock it at night.\n");
    embedded.store(0, SeqCst);
    ziggurat.json(&["build"]);
    assert_eq!(embedded.load(SeqCst), 1);

    vault.tamper(&page.path, "sunrise", "EVILnow");
    assert_eq!(client.found("irrigation"), [""; 0], "meaning only reorders what verifies");

    broken.store(true, SeqCst);
    let hits = client.search("compost").unwrap();
    assert!(each(&hits, "/notice")[0].starts_with("search is by words alone"), "{hits}");
    vault.signed_page("gate", "Oil the hinge.\n");
    assert!(ziggurat.json(&["build"])["notice"].is_string());
    assert_eq!(client.found("hinge"), ["knowledge/gate.md"]);
}
