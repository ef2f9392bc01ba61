"""The files in config/, with only their paths, names and ports changed to scratch ones."""

import os
import re
import shlex
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from string import Template
from subprocess import CompletedProcess

import yaml

from .host import CHECKOUT, attempt, background, free_port, is_listening, run, tool, wait_for
from .server import Endpoint
from .vault import Vault

CONFIG = CHECKOUT / "config"
PUBLIC_HOST = "memory.example.com"


def adapted(name: str, changes: Mapping[str, object]) -> str:
    text = (CONFIG / name).read_text()
    for old, new in changes.items():
        assert old in text, f"config/{name} no longer has {old}"
        text = text.replace(old, str(new))
    return text


def path_with_binary(home: Path) -> str:
    if not (link := home / "bin/ziggurat").exists():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(tool("binary"))
    return f"{link.parent}{os.pathsep}{os.environ['PATH']}"


class Replica(Vault):
    """A machine that has joined, with the environment of replica.env and the command line of the systemd unit."""

    def __init__(self, home: Path, origin: Path, pin: str, token: str) -> None:
        super().__init__(home)
        (home / "token").write_text(f"{token}\n")
        places = {
            "/srv/ziggurat/vault": self.root,
            "/var/lib/ziggurat": home / "state",
            "/var/cache/ziggurat": home / "cache",
            "FINGERPRINT": pin,
            "0.0.0.0:8765": "127.0.0.1:0",
        }
        settings = re.findall(r"(?m)^(\w+)=(.*)$", adapted("replica/replica.env", places))
        self.env = {**dict(settings), "PATH": path_with_binary(home)}
        self.run("join", origin, "--no-connect", "--manual", "--receive-only")
        folder = shlex.quote(str(home))
        folders = {"${CREDENTIALS_DIRECTORY}": folder, "/var/log/ziggurat": folder}
        unit = adapted("replica/ziggurat.service", {**folders, "\\\n": " "})
        (command,) = re.findall(r"(?m)^ExecStart=(.*)$", unit)
        self.arguments = shlex.split(Template(command).substitute(self.env))[1:]

    def pull(self) -> CompletedProcess[str]:
        unit = adapted("replica/ziggurat-sync.service", {"/usr/local/bin/": ""})
        (command,) = re.findall(r"(?m)^ExecStart=(.*)$", unit)
        return attempt("sh", "-c", command, env=self.env)

    def served(self) -> int:
        return len((self.home / "served.jsonl").read_bytes().splitlines())


@contextmanager
def nginx(home: Path, first: Endpoint, second: Endpoint) -> Iterator[Endpoint]:
    home.mkdir()
    port, certificate = free_port(), home / "tls.crt"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=e2e -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", home / "tls.key", "-out", certificate)
    places = {
        "replica-1.internal:8765": f"127.0.0.1:{first.port}",
        "replica-2.internal:8765": f"127.0.0.1:{second.port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ziggurat": home,
    }
    (home / "site.conf").write_text(adapted("replica/nginx.conf", places))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (home / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
        f"http {{ access_log off; {folders} include site.conf; }}\n"
    )
    command = [str(tool("nginx")), "-e", "stderr", "-p", str(home), "-c", "nginx.conf"]
    with background(command, home / "nginx.log") as process:
        wait_for("nginx", lambda: is_listening(port) or process.poll() is not None)
        tls = ssl.create_default_context(cafile=certificate)
        yield Endpoint(port, {**first.headers, "Host": PUBLIC_HOST}, tls)


def pull_request_check(clone: Vault, pin: str) -> CompletedProcess[str]:
    """Runs the last step of the example workflow, as a runner with no memory would."""
    workflow = yaml.safe_load((CONFIG / "github/vault-check.yml").read_text())
    env = {
        "PATH": path_with_binary(clone.home),
        "GITHUB_WORKSPACE": str(clone.root),
        "ZIGGURAT_TRUST_PIN": pin,
        "ZIGGURAT_STATE_DIR": str(clone.home / "runner-state"),
        "ZIGGURAT_CACHE_DIR": str(clone.home / "runner-cache"),
    }
    script = workflow["jobs"]["check"]["steps"][-1]["run"]
    return attempt("bash", "-e", "-c", script, cwd=clone.root, env=env)
