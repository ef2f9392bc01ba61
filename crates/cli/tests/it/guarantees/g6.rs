//! G6: The memory server has no tool that writes, and no path to Bronze or Silver text.

use proptest::{prelude::*, test_runner::TestRunner};
use serde_json::{Value, json};

use crate::{cases, each, setup};

#[test]
fn g6_no_request_writes_or_reaches_bronze_or_silver() {
    let (vault, ziggurat) = setup();
    let source = vault.record("secret", "Water BRONZEWORD.\n");
    let proposal = vault.proposal("create", "knowledge/new.md", &source, "Water SILVERWORD.\n");
    vault.put_signed(
        &vault.page("watering", "Water at sunrise.\n").with("sources", json!([source])),
    );
    ziggurat.json(&["build"]);

    // Everything that names the unsigned texts, as a client that could read the vault would know it.
    let mut names = vec![
        source,
        proposal,
        "water bronzeword silverword".into(),
        "knowledge/new.md".into(),
        "A draft".into(),
        "secret".into(),
        "evidence".into(),
        "review".into(),
    ];
    for profile in ["review", "evidence"] {
        let hits = ziggurat.json(&["query", "water", "--profile", profile]);
        assert!(hits.to_string().contains("WORD"));
        names.extend(each(&hits, "/citation_id").into_iter().map(String::from));
    }
    let (before, client) = (vault.files(""), std::cell::RefCell::new(ziggurat.serve(&["mcp"])));
    let tools = client.borrow_mut().request("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!(
        each(&tools, "/name"),
        ["search_context", "read_context", "list_context", "recall_context"]
    );

    let pick = |words: &'static [&'static str]| prop::sample::select(words);
    let method = pick(&[
        "tools/call",
        "tools/call",
        "tools/call",
        "resources/read",
        "resources/list",
        "prompts/get",
    ]);
    let tool = pick(&[
        "search_context",
        "read_context",
        "list_context",
        "recall_context",
        "submit_note",
        "write",
    ]);
    let keys = pick(&[
        "query",
        "query",
        "prompt",
        "citation_id",
        "citation_id",
        "path",
        "path",
        "cursor",
        "project",
        "profile",
        "tier",
    ]);
    let arguments = prop::collection::btree_map(keys, prop::sample::select(names), 1..3);
    let held =
        TestRunner::new(cases(400)).run(&(method, tool, arguments), |(method, name, arguments)| {
            let uri = arguments.values().next().cloned();
            let answer: Value = client
                .borrow_mut()
                .request(method, json!({"name": name, "arguments": arguments, "uri": uri}));
            prop_assert!(!answer.to_string().contains("WORD"), "{}", answer);
            Ok(())
        });
    held.unwrap();
    assert_eq!(vault.files(""), before);
}

#[test]
fn g6_an_index_of_another_profile_is_not_served_as_gold() {
    let (vault, ziggurat) = setup();
    vault.record("secret", "Water BRONZEWORD.\n");
    ziggurat.json(&["build"]);
    let evidence = vault.read(".ziggurat/evidence-index.json");
    for forged in [evidence.replace("\"evidence\"", "\"gold\""), evidence] {
        vault.write(".ziggurat/gold-index.json", forged);
        assert_eq!(ziggurat.serve(&["mcp"]).search("water").unwrap_err(), "index.corrupt");
    }
}
