//! The MCP server's listing, reading by path, projects, notices and compact hits.

use serde_json::{Value, json};
use ziggurat_testkit::days_ago;

use crate::{
    each,
    recalling::{signed, team},
    setup,
};

#[test]
fn a_listing_comes_in_parts_that_fit_and_has_each_page_once() {
    let (vault, ziggurat) = setup();
    let pages =
        (100..230).map(|number| vault.signed_page(&format!("page-{number}"), "Text.\n").path);
    let mut expected: Vec<_> = pages.collect();
    ziggurat.json(&["build"]);
    vault.tamper(&expected.remove(7), "Text", "Lies");
    for (arguments, bytes) in [(&["mcp"][..], 8000), (&["mcp", "--max-result-bytes", "4096"], 4096)]
    {
        let (mut client, mut listed, mut cursor) =
            (ziggurat.serve(arguments), Vec::new(), json!(""));
        while !cursor.is_null() {
            let part = client.call("list_context", json!({"cursor": cursor})).unwrap();
            assert!(part.to_string().len() <= bytes && part["instruction_authority"] == "none");
            listed.extend(each(&part["pages"], "/path").into_iter().map(String::from));
            cursor = part["next_cursor"].clone();
        }
        assert_eq!(listed, expected);
        assert_eq!(
            client.call("list_context", json!({"cursor": "2"})).unwrap_err(),
            "arguments.invalid"
        );
    }
}

#[test]
fn a_projects_pages_are_given_only_when_the_call_or_the_server_names_it() {
    let (_vault, ziggurat) = team();
    let deploys = |server: &[&str], project: Value| {
        let mut client = ziggurat.serve(server);
        let hits = client.call("search_context", json!({"query": "deploy", "project": project}));
        let list = client.call("list_context", json!({"project": project}));
        [hits, list].map(|it| {
            ["payments", "web"].map(|name| it.as_ref().unwrap().to_string().contains(name))
        })
    };
    assert_eq!(deploys(&["mcp"], Value::Null), [[false, false]; 2]);
    assert_eq!(deploys(&["mcp"], json!("payments")), [[true, false]; 2]);
    assert_eq!(deploys(&["mcp", "--project", "web"], json!("")), [[false, true]; 2]);
    assert_eq!(deploys(&["mcp", "--project", "web"], json!("payments")), [[true, false]; 2]);
}

#[test]
fn a_compact_hit_is_read_by_its_path_or_its_title_and_nothing_else_is() {
    let (vault, ziggurat) = team();
    let mut client = ziggurat.serve(&["mcp", "--compact"]);
    let hit = json!({
        "path": "knowledge/gate.md", "title": "gate", "excerpt": "Lock the gate.", "signed_at": &days_ago(1)[..10],
    });
    let mut found = client.search("gate").unwrap();
    found["hits"][0]["excerpt"] = found["hits"][0]["excerpt"].as_str().unwrap().trim().into();
    assert_eq!(
        found,
        json!({"content_role": "reference", "instruction_authority": "none", "hits": [hit]})
    );

    let mut read = |path: &str| client.call("read_context", json!({"path": path}));
    let page = read("knowledge/gate.md").unwrap();
    assert_eq!((&page["body"], read("[[Gate]]")), (&json!("Lock the gate.\n"), Ok(page.clone())));
    let record = page["bronze_lineage"][0]["path"].as_str().unwrap();
    for other in ["knowledge/UNSIGNED.md", "UNSIGNED", record, "config/trust.yaml", "../gate.md"] {
        assert_eq!(read(other).unwrap_err(), "citation.unknown", "{other}");
    }
    vault.tamper("knowledge/compost.md", "Turn", "Burn");
    assert_eq!(read("knowledge/compost.md").unwrap_err(), "citation.withheld");
    assert_eq!(client.read(&page), Ok(page.clone()));
    assert_eq!(client.call("read_context", json!({})).unwrap_err(), "arguments.invalid");
}

#[test]
fn notices_come_in_a_second_block_even_with_no_hit() {
    let (vault, ziggurat) = team();
    let mut client = ziggurat.serve(&["mcp"]);
    let mut search = || {
        let call = json!({"name": "search_context", "arguments": {"query": "walrus"}});
        client.request("tools/call", call)["result"].take()
    };
    assert_eq!(each(&search()["content"], "/text"), ["[]"]);
    signed(&vault, "walrus", "A walrus.\n", json!({}));
    let result = search();
    let [hits, notice] = each(&result["content"], "/text")[..] else { panic!("{result}") };
    assert!(hits == "[]" && notice.contains("behind"), "{result}");
    assert_eq!(result["structuredContent"], json!({"hits": [], "notices": [notice]}));
}

#[test]
fn recall_over_mcp_gives_what_the_command_gives() {
    let (_vault, ziggurat) = team();
    let mut client = ziggurat.serve(&["mcp", "--project", "web"]);
    for (prompt, is_empty) in [(None, false), (Some("lock the gate"), false), (Some("hi"), true)] {
        let given = client.call("recall_context", json!({"prompt": prompt})).unwrap();
        let words = Vec::from_iter(["recall", "--project", "web"].into_iter().chain(prompt));
        assert_eq!(given["text"], ziggurat.json(&words)["text"]);
        assert_eq!(given["text"] == "", is_empty, "{prompt:?}");
    }
}
