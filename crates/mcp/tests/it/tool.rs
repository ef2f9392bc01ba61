use rmcp::model::ErrorCode;
use serde_json::{Value, json};
use ziggurat_mcp::{McpServer, tool};

fn limit(given: Value) -> Option<usize> {
    #[derive(serde::Deserialize)]
    struct Arguments {
        limit: usize,
    }
    let read = tool::arguments::<Arguments>(json!({"limit": given}).as_object().cloned());
    read.ok().map(|arguments| arguments.limit)
}

#[test]
fn a_number_with_no_fraction_is_an_integer() {
    assert_eq!([json!(5), json!(5.0), json!(0.0)].map(limit), [Some(5), Some(5), Some(0)]);
    assert_eq!([json!(5.5), json!(-1.0), json!(1e300), json!("5")].map(limit), [None; 4]);
}

#[test]
fn a_cursor_that_the_server_never_gave_is_invalid() {
    let list = |params| tool::list(serde_json::from_value(params).unwrap(), McpServer::tools());
    assert_eq!(list(json!({"cursor": "2"})).unwrap_err().code, ErrorCode::INVALID_PARAMS);
    for params in [json!(null), json!({}), json!({"cursor": ""})] {
        assert_eq!(list(params).unwrap().tools, McpServer::tools());
    }
}
