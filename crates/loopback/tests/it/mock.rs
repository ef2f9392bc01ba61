use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use ziggurat_loopback::{ChatRequest, LoopbackUrl};

pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A server for one request.
pub(crate) struct Mock {
    pub(crate) endpoint: LoopbackUrl,
    pub(crate) requests: Receiver<Value>,
}

impl Mock {
    pub(crate) fn with(
        respond: impl FnOnce(&mut TcpStream) -> io::Result<()> + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}/v1", listener.local_addr().unwrap()).parse().unwrap();
        let (sender, requests) = channel();
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept()?;
            let _ = sender.send(read_request(&stream)?);
            respond(&mut stream)
        });
        Self { endpoint, requests }
    }

    pub(crate) fn answering(status: u16, body: impl ToString) -> Self {
        let body = body.to_string();
        let response =
            format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        Self::with(move |stream| stream.write_all(response.as_bytes()))
    }
}

fn read_request(stream: &TcpStream) -> io::Result<Value> {
    let mut reader = BufReader::new(stream);
    let mut length = 0;
    for line in reader.by_ref().lines() {
        match line?.to_lowercase().split_once(": ") {
            Some(("content-length", value)) => length = value.parse().unwrap(),
            None if length > 0 => break,
            _ => {}
        }
    }
    Ok(serde_json::from_reader(reader.take(length))?)
}

pub(crate) fn request() -> ChatRequest {
    ChatRequest {
        model: "local".into(),
        system: "rules".into(),
        user: "question".into(),
        schema_name: "draft".into(),
        schema: json!({"type": "object"}),
        max_tokens: 2048,
    }
}
