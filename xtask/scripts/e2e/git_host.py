"""A Git host on loopback: one folder of bare repositories, behind real `sshd` and Git's HTTP backend.

A check calls `isolate()` first, and names "sshd" and "ip" in its `NEEDS`.
"""

import base64
import getpass
import os
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .agent import require_isolation
from .host import background, environment, free_port, is_listening, run, tool, wait_for
from .team import make_key

USER, PASSWORD = "member", "open-sesame"


@dataclass
class GitHost:
    """Its addresses lack only a repository's name."""

    folder: Path
    ssh_url: str
    http_url: str
    ssh_command: str  # Has the key, and knows the host's.
    answers: threading.Event = field(default_factory=threading.Event)  # Clear it, and HTTP hangs.

    def create(self, name: str) -> Path:
        run("git", "init", "--quiet", "--bare", "--initial-branch=main", self.folder / name)
        return self.folder / name

    def store_password(self, home: Path) -> None:
        """Gives a user what a credential helper would have kept."""
        home.mkdir(parents=True, exist_ok=True)
        (home / ".gitconfig").write_text("[credential]\nhelper = store\n")
        (home / ".git-credentials").write_text(f"{self.http_url_with_password()}\n")

    def http_url_with_password(self) -> str:
        return self.http_url.replace("//", f"//{USER}:{PASSWORD}@")


def http_backend(host: GitHost) -> type[BaseHTTPRequestHandler]:
    expected = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()

    class Handler(BaseHTTPRequestHandler):
        def body(self) -> bytes:
            if "chunked" not in self.headers.get("Transfer-Encoding", ""):
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            chunks = []
            while size := int(self.rfile.readline(), 16):
                chunks.append(self.rfile.read(size + 2)[:-2])
            self.rfile.readline()
            return b"".join(chunks)

        def answer(self) -> None:
            body = self.body()
            host.answers.wait()
            if self.headers.get("Authorization") != expected:
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.end_headers()
                return
            path, _, query = self.path.partition("?")
            variables = {
                "GIT_PROJECT_ROOT": str(host.folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REMOTE_USER": USER,
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            }
            backend = ["git", "http-backend"]
            ended = subprocess.run(
                backend, input=body, env=environment(variables), capture_output=True, check=False
            )
            head, _, content = ended.stdout.partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
            self.send_response(int(headers.pop("Status", "200").split()[0]))
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = answer

        def log_message(self, format: str, *args: object) -> None:
            """Stays quiet."""

    return Handler


class QuietServer(ThreadingHTTPServer):
    def handle_error(self, request: object, client_address: object) -> None:
        """A sync that is killed, or gives up, leaves in the middle of an answer."""


@contextmanager
def git_host(home: Path) -> Iterator[GitHost]:
    require_isolation()
    # sshd needs a folder in /run, and this check's mounts are its own.
    run("mount", "-t", "tmpfs", "empty", "/run")
    os.mkdir("/run/sshd", 0o755)
    folder, port = home / "repositories", free_port()
    folder.mkdir(parents=True)
    host_key, member_key = make_key(home / "host"), make_key(home / "member")
    (home / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key.read_text()}")
    (home / "ssh_config").write_text(
        f"IdentityFile {home}/member\nIdentitiesOnly yes\nUserKnownHostsFile {home}/known_hosts\n"
    )
    (home / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {home}/host\nAuthorizedKeysFile {member_key}\n"
        "PidFile none\nStrictModes no\nPasswordAuthentication no\nAcceptEnv GIT_PROTOCOL\n"
        f"KexAlgorithms curve25519-sha256\nPermitUserRC no\nSetEnv HOME={home}\n"
    )
    ssh_url = f"ssh://{getpass.getuser()}@127.0.0.1:{port}{folder}"
    host = GitHost(folder, ssh_url, "", f"ssh -F {home}/ssh_config")
    host.answers.set()
    sshd = [str(tool("sshd")), "-D", "-e", "-f", f"{home}/sshd_config"]
    with (
        background(sshd, home / "sshd.log"),
        QuietServer(("127.0.0.1", 0), http_backend(host)) as server,
    ):
        host.http_url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        wait_for("sshd", lambda: is_listening(port))
        try:
            yield host
        finally:
            host.answers.set()
            server.shutdown()


@contextmanager
def silent_port() -> Iterator[int]:
    """A port that takes a connection, and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield int(listener.getsockname()[1])
