use std::io::{self, Write};
use std::time::Duration;

use ziggurat_loopback::chat;

use crate::mock::{Mock, PATIENCE, request};

const BRIEF: Duration = Duration::from_millis(200);

fn code(mock: &Mock, timeout: Duration) -> &'static str {
    chat(&mock.endpoint, &request(), timeout).unwrap_err().code()
}

/// Sends `head`, then `piece` again and again until the client leaves.
fn endless(head: &'static str, piece: String, pause: Duration) -> Mock {
    Mock::with(move |stream| {
        stream.write_all(head.as_bytes())?;
        loop {
            stream.write_all(piece.as_bytes())?;
            std::thread::sleep(pause);
        }
    })
}

#[test]
fn a_server_that_stalls_times_out() {
    let mock = Mock::with(|stream| io::copy(stream, &mut io::sink()).map(drop));
    assert_eq!(code(&mock, BRIEF), "timeout");
}

#[test]
fn a_server_that_drips_times_out() {
    for (head, piece) in [
        ("HTTP/1.1 200 OK\r\nX-Drip: ", "a"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n", " "),
        ("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "1\r\n \r\n"),
    ] {
        let mock = endless(head, piece.into(), Duration::from_millis(1));
        assert_eq!(code(&mock, BRIEF), "timeout", "{head}");
    }
}

#[test]
fn a_server_that_floods_is_cut_off() {
    for head in ["HTTP/1.1 200 OK\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9999999999\r\n\r\n"]
    {
        let mock = endless(head, " ".repeat(1 << 16), Duration::ZERO);
        assert_eq!(code(&mock, PATIENCE), "response_limit", "{head}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    for status in [301, 302, 307] {
        let target = Mock::answering(200, "");
        let location = &target.endpoint;
        let head =
            format!("HTTP/1.1 {status} X\r\nLocation: {location}\r\nContent-Length: 0\r\n\r\n");
        let mock = Mock::with(move |stream| stream.write_all(head.as_bytes()));
        assert_eq!(code(&mock, PATIENCE), "redirect");
        assert!(target.requests.try_recv().is_err());
    }
}

#[test]
fn a_broken_exchange_is_a_transport_error() {
    for response in ["", "not http\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"] {
        let mock = Mock::with(move |stream| stream.write_all(response.as_bytes()));
        assert_eq!(code(&mock, PATIENCE), "transport_error", "{response}");
    }
}
