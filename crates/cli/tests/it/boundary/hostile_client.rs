//! An MCP client that sends junk, never reads, or vanishes.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use ziggurat_testkit::{Client, Vault};

use super::{
    capped::{self, AMPLE_MEMORY, LITTLE_MEMORY},
    support::{build, now},
};

const MIB: usize = 1 << 20;

fn built_vault() -> Vault {
    let vault = Vault::new();
    vault.signed_page("a", "The garden.\n");
    build(&vault, now());
    vault
}

fn start(vault: &Vault, server: &str) -> Child {
    let mut command = capped::command(vault, AMPLE_MEMORY, &[server]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn search(id: usize) -> String {
    let params = json!({"name": "search_context", "arguments": {"query": "garden"}});
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
}

#[test]
fn the_server_answers_after_any_junk() {
    let vault = built_vault();
    let before = vault.files("");
    let mut client = Client::start(capped::command(&vault, LITTLE_MEMORY, &["mcp"]));
    for junk in [
        &b""[..],
        b"\0\xff\xfe\x80",
        b"GET / HTTP/1.1\r",
        b"null",
        b"[]",
        br#"{"jsonrpc":"2.0","id":"#,
        br#"{"jsonrpc":"2.0","id":{},"method":7}"#,
        br#"{"jsonrpc":"2.0","id":"x","result":{}}"#,
        br#"{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"\ud800"}}"#,
        br#"{"jsonrpc":"2.0","id":1e999,"method":"tools/call","params":[]}"#,
        br#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"x"}}"#,
        &b"[".repeat(500_000),
        &br#"{"params":"#.repeat(50_000),
        // One line that is longer than the server has memory.
        &b"x".repeat(LITTLE_MEMORY + MIB),
    ] {
        client.send_line(junk);
        assert_eq!(client.found("garden"), ["knowledge/a.md"]);
    }
    assert_eq!(client.close(), Some(0));
    assert_eq!(vault.files(""), before);
}

#[test]
fn a_message_may_have_1_mib_with_its_newline() {
    let vault = built_vault();
    let mut server = start(&vault, "mcp");
    for (id, size) in [(1, MIB), (2, MIB + 1), (3, 200)] {
        let line = search(id) + &" ".repeat(size - search(id).len() - 1) + "\n";
        server.stdin.as_ref().unwrap().write_all(line.as_bytes()).unwrap();
    }
    drop(server.stdin.take());
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let answers: Vec<Value> = lines.map(|line| line.unwrap().parse().unwrap()).collect();
    let is_served = |id| answers.iter().any(|it| it["id"] == id && it["result"].is_object());
    assert_eq!([1, 2, 3].map(is_served), [true, false, true], "{answers:?}");
    assert_eq!(capped::wait(server), Some(0));
}

#[test]
fn a_client_that_never_reads_is_made_to_wait_and_loses_no_answer() {
    const FLOOD: usize = 100_000;
    let vault = built_vault();
    let mut server = start(&vault, "mcp");
    let (mut requests, (tell, progress)) = (server.stdin.take().unwrap(), mpsc::channel());
    let writer = thread::spawn(move || {
        let mut send = |id| requests.write_all((search(id) + "\n").as_bytes()).unwrap();
        (0..FLOOD).take_while(|id| tell.send(*id).is_ok()).map(&mut send).count()
    });
    progress.recv().unwrap();
    while progress.recv_timeout(Duration::from_millis(500)).is_ok() {}
    drop(progress);

    let answers = BufReader::new(server.stdout.take().unwrap()).lines().count();
    let sent = writer.join().unwrap();
    assert!(sent < FLOOD / 10, "the server took {sent} requests that it could not answer");
    assert_eq!((answers, capped::wait(server)), (sent, Some(0)));
}

#[test]
fn both_servers_end_when_their_client_vanishes() {
    let vault = built_vault();
    let unanswered: String = (0..100).map(|id| search(id) + "\n").collect();
    for name in ["mcp", "intake"] {
        for last_words in ["", &search(1)[..40], &unanswered] {
            let mut server = start(&vault, name);
            server.stdin.as_ref().unwrap().write_all(last_words.as_bytes()).unwrap();
            drop((server.stdout.take(), server.stdin.take()));
            assert_eq!(capped::wait(server), Some(0), "{name}");
        }
    }
}
