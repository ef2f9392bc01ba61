use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

/// A small MCP client over stdio. Dropping it ends the server.
#[derive(Debug)]
pub struct Client {
    server: Child,
    answers: BufReader<ChildStdout>,
    last_id: u64,
    /// What the server answered to `initialize`.
    pub greeting: Value,
    /// How long the last request took, up to the last byte of its answer.
    pub round_trip: Duration,
}

impl Client {
    /// Starts a server and shakes hands.
    pub fn start(mut command: Command) -> Self {
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap());
        let mut client =
            Self { server, answers, last_id: 0, greeting: Value::Null, round_trip: Duration::ZERO };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "testkit", "version": "0"}});
        client.greeting = client.request("initialize", hello)["result"].take();
        client.send_line(
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string().as_bytes(),
        );
        client
    }

    /// The server's process ID.
    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    /// Sends any bytes as one line.
    pub fn send_line(&mut self, line: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// Sends a request, and returns the whole message that answers it.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string();
        let sent = Instant::now();
        self.send_line(request.as_bytes());
        loop {
            let line = (&mut self.answers).lines().next().expect("the server stopped").unwrap();
            self.round_trip = sent.elapsed();
            let message: Value = serde_json::from_str(&line).expect("stdout carries protocol only");
            if message["id"] == self.last_id {
                return message;
            }
        }
    }

    /// Calls a tool, and returns the JSON of its first text block, or the code of its refusal.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let answer = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let Some([block, ..]) = answer["result"]["content"].as_array().map(Vec::as_slice) else {
            panic!("{answer}")
        };
        let value: Value = serde_json::from_str(block["text"].as_str().unwrap()).unwrap();
        if answer["result"]["isError"] == true {
            Err(value["error"]["code"].as_str().unwrap().into())
        } else {
            Ok(value)
        }
    }

    /// The hits of `search_context`.
    pub fn search(&mut self, query: &str) -> Result<Value, String> {
        self.call("search_context", json!({"query": query}))
    }

    /// The paths that a search finds, sorted.
    #[track_caller]
    pub fn found(&mut self, query: &str) -> Vec<String> {
        let mut found = paths(&self.search(query).unwrap());
        found.sort();
        found
    }

    /// The first part of the page behind a hit.
    pub fn read(&mut self, hit: &Value) -> Result<Value, String> {
        self.call("read_context", json!({"citation_id": hit["citation_id"]}))
    }

    /// Closes the server's input, and returns its exit code.
    pub fn close(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub(crate) fn paths(hits: &Value) -> Vec<String> {
    // A compact result has its hits in an object.
    let hits = hits.get("hits").unwrap_or(hits);
    hits.as_array().unwrap().iter().map(|hit| hit["path"].as_str().unwrap().into()).collect()
}
