"""What the HTTP server refuses, counts and logs, and how it stops."""

import json
import secrets
import socket
from contextlib import ExitStack

from .host import PATIENCE, is_listening, say, scratch, wait_for
from .server import MCP_HEADERS, Endpoint, serve, tool_call
from .vault import Vault

LISTEN = ("mcp", "--http", "127.0.0.1:0")
SEARCH = tool_call("search_context", query="tomatoes")
MIB = 1 << 20


def connect(server: Endpoint) -> socket.socket:
    return socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE)


def status(connection: socket.socket) -> int:
    return int(connection.recv(65536).split()[1])


def announce(server: Endpoint, framing: str) -> tuple[socket.socket, int]:
    """Sends only a request's head. Status 100 says that the server now waits for the body."""
    headers = {**MCP_HEADERS, "Host": "localhost", "Expect": "100-continue"}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection = connect(server)
    connection.sendall(f"POST /mcp HTTP/1.1\r\n{lines}{framing}\r\n\r\n".encode())
    return connection, status(connection)


def begin_search(server: Endpoint) -> socket.socket:
    connection, answer = announce(server, f"Content-Length: {len(SEARCH)}")
    assert answer == 100, answer
    return connection


def check_access(vault: Vault) -> None:
    token, file = secrets.token_hex(32), vault.home / "token"
    file.write_text(f"{token}\n")
    options = (*LISTEN, "--token-file", str(file), "--allow-host", "memory.example")
    with serve(vault, options) as (server, _):
        assert server.ask("/healthz").status == 200
        assert server.ask("/metrics").status == 401
        for given in ("", "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}0", f"Basic {token}"):
            reply = server.ask("/mcp", SEARCH, {"Authorization": given})
            assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), given
        server.headers = {"Authorization": f"Bearer {token}"}
        for expected, headers in (
            (200, {}),
            (200, {"Host": "Memory.example:443"}),
            (200, {"Host": "memory.example", "Origin": "https://memory.example"}),
            (403, {"Host": "other.example"}),
            (403, {"Host": "localhost.other.example"}),
            (403, {"Host": "other.example@localhost"}),
            (403, {"Host": "other.example", "Origin": "http://other.example"}),
            (403, {"Origin": "http://other.example"}),
            (403, {"Origin": "http://127.0.0.1:1"}),
            (403, {"Origin": "null"}),
        ):
            for path, body in (("/mcp", SEARCH), ("/healthz", None), ("/metrics", None)):
                assert server.ask(path, body, headers).status == expected, (path, headers)
        assert (server.ask("/mcp").status, server.ask("/").status) == (405, 404)
    say("a foreign Host or Origin gets 403, and a wrong token 401")


def check_bounds(vault: Vault) -> None:
    with serve(vault) as (server, _):
        assert server.ask("/mcp", SEARCH.ljust(MIB)).status == 200
        connection, answer = announce(server, f"Content-Length: {MIB + 1}")
        with connection:
            assert answer == 413
        with announce(server, "Transfer-Encoding: chunked")[0] as connection:
            connection.sendall(b"%x\r\n%s" % (MIB + 1, SEARCH.ljust(MIB + 1)))
            assert status(connection) == 413
        with ExitStack() as held:
            for _request in range(128):
                held.enter_context(begin_search(server))
            reply = server.ask("/healthz")
            assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        wait_for("room for a request", lambda: server.ask("/healthz").status == 200)
    with serve(vault) as (server, _), ExitStack() as held:
        connections = [held.enter_context(connect(server)) for _connection in range(513)]
        assert status(connections[-1]) == 503
    with serve(vault, (*LISTEN, "--rate-limit", "1")) as (server, _):
        replies = [server.ask("/mcp", SEARCH) for _request in range(20)]
        assert replies[0].status == 200
        assert (429, "1") in {(it.status, it.headers["Retry-After"]) for it in replies}
        assert server.ask("/healthz").status == 200
    say("a large body gets 413, a crowd of requests or connections 503, and haste 429")


def check_reports(vault: Vault) -> None:
    log = vault.home / "served.jsonl"
    with serve(vault, (*LISTEN, "--log", str(log))) as (server, _):
        (hit,) = server.call("search_context", query="tomatoes")
        page = server.call("read_context", citation_id=hit["citation_id"])
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        assert all(line.pop("at") for line in lines)
        served = {"path": page["path"], "content_sha256": page["content_sha256"]}
        assert lines == [{"tool": it, **served} for it in ("search_context", "read_context")]
        assert {
            "ziggurat_ready 1",
            "ziggurat_pages_indexed 2",
            "ziggurat_pages_served_total 2",
            'ziggurat_tool_calls_total{tool="read_context",outcome="ok"} 1',
            'ziggurat_http_responses_total{status="200"} 2',
            "ziggurat_tool_call_seconds_count 2",
        } <= set(server.ask("/metrics").body.decode().splitlines())

        (vault.root / ".ziggurat/gold-index.json").unlink()
        reply, refusal = server.ask("/healthz"), server.call("search_context", query="tomatoes")
        assert (reply.status, json.loads(reply.body)["code"]) == (503, refusal["error"]["code"])
        assert b"ziggurat_ready 0\n" in server.ask("/metrics").body
        vault.run("build")
        assert server.ask("/healthz").status == 200
    say("the log has digests and no text; /healthz and /metrics follow a fault and its repair")


def check_shutdown(vault: Vault) -> None:
    with serve(vault) as (server, process), begin_search(server) as under_way:
        process.terminate()
        wait_for("the port to close", lambda: not is_listening(server.port))
        under_way.sendall(SEARCH)
        with under_way.makefile("rb") as answer:
            assert b"twelve minutes" in answer.read()
        assert process.wait(PATIENCE) == 0
    say("on SIGTERM the request under way is answered, and the exit code is 0")


def main() -> None:
    with scratch() as home:
        vault, other = Vault.garden(home / "garden"), Vault.create(home / "other")
        # These two wait for their timeouts while the other checks run.
        with serve(other) as (server, _), connect(server) as mute, begin_search(server) as stalled:
            for check in (check_access, check_bounds, check_reports, check_shutdown):
                check(vault)
            assert (mute.recv(1), status(stalled)) == (b"", 408)
            say("a silent connection is closed, and a body that never comes gets 408")


if __name__ == "__main__":
    main()
