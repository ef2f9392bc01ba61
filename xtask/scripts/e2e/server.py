"""`ziggurat mcp --http` on loopback, and a plain HTTP client for it."""

import json
import re
import ssl
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPMessage, HTTPSConnection
from typing import Any

from .host import PATIENCE, Word, background, wait_for
from .vault import Vault

MCP_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def tool_call(name: str, **arguments: object) -> bytes:
    params = {"name": name, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return json.dumps(message).encode()


def tool_answer(message: bytes) -> Any:
    return json.loads(json.loads(message)["result"]["content"][0]["text"])


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes


@dataclass
class Endpoint:
    port: int
    headers: dict[str, str] = field(default_factory=dict)
    tls: ssl.SSLContext | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/mcp"

    def connect(self) -> HTTPConnection:
        if self.tls:
            return HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.tls)
        return HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def ask(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """A POST if there is a body, else a GET."""
        with closing(self.connect()) as connection:
            sent = {**MCP_HEADERS, **self.headers, **(headers or {})}
            connection.request("GET" if body is None else "POST", path, body, sent)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def call(self, name: str, **arguments: object) -> Any:
        reply = self.ask("/mcp", tool_call(name, **arguments))
        assert reply.status == 200, reply
        return tool_answer(reply.body)


@contextmanager
def serve(
    vault: Vault, arguments: Sequence[Word] = ("mcp", "--http", "127.0.0.1:0")
) -> Iterator[tuple[Endpoint, subprocess.Popen[bytes]]]:
    log = vault.home / "server.log"
    with background([vault.binary, *arguments], log, vault.env) as process:
        wait_for("the server", lambda: "/mcp\n" in log.read_text() or process.poll() is not None)
        listening = re.search(r"listening at http://127\.0\.0\.1:(\d+)/mcp", log.read_text())
        assert listening, "the server did not start"
        yield Endpoint(int(listening[1])), process
