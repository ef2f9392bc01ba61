"""Over real `sshd` and HTTP: a host that hangs, a password prompt, and refs of a hostile size."""

import json
import shlex
import subprocess
import time
from pathlib import Path

from .agent import isolate
from .git_host import GitHost, git_host, silent_port
from .host import environment, run, say, scratch, wait_for
from .laptop import Laptop
from .team import make_key

NEEDS = ("ip", "sshd")


def forge(repository: Path, name: str, files: str) -> None:
    """Makes a ref of the files that a script prints in the form of `git fast-import`."""
    head = f"commit refs/ziggurat/{name}\ncommitter x <x> 0 +0000\ndata 0\n"
    script = f"{{ printf %s {shlex.quote(head)}; {files}; }} | git -c core.compression=1 fast-import --quiet"
    subprocess.run(["sh", "-c", script], cwd=repository, env=environment(), check=True)


def one_file(size: int, source: str) -> str:
    return f"printf 'M 100644 inline inbox/agent/a.md\\ndata {size}\\n'; head -c {size} {source}"


def hostile_refs(repository: Path, founder: Laptop, teammate: Laptop) -> None:
    forge(
        repository,
        "0-many",
        "seq 100000 | sed 's|.*|M 100644 inline inbox/agent/&.md\\ndata 1\\nx|'",
    )
    forge(repository, "0-zeros", one_file(1 << 30, "/dev/zero"))
    forge(repository, "0-noise", one_file(100 << 20, "/dev/urandom"))
    forge(repository, "0-link", "printf 'M 120000 inline inbox/agent/a.md\\ndata 7\\n../../x\\n'")
    teammate.do("ziggurat note The hoses hang on the wall. && ziggurat sync")
    started = time.monotonic()
    assert founder.result("ziggurat sync")["received"]["notes"] == 1
    seconds = time.monotonic() - started
    (refused,) = (
        it for it in founder.result("ziggurat status")["attention"] if it["topic"] == "refused-ref"
    )
    assert refused["count"] == 4 and len(list(founder.root.glob("inbox/**/*.md"))) == 1, refused
    kept = sum(it.stat().st_size for it in (founder.home / ".local").rglob("*") if it.is_file())
    assert kept < 1 << 20, kept
    say(
        f"refs with 100,000 files, 1 GiB, 100 MiB of noise and a link were refused in {seconds:.0f} s"
    )
    say("a teammate's note came all the same, and nothing of them was kept")


def prompt(laptop: Laptop) -> None:
    event = shlex.quote(json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Hello."}))
    answer = laptop.do(f"echo {event} | ZIGGURAT_SYNC_SECONDS=0 ziggurat hook claude-code")
    assert "decision" not in json.loads(answer), answer


def last_problem(laptop: Laptop) -> str:
    wait_for("the sync to give up", lambda: not laptop.running_syncs())
    return str(laptop.result("ziggurat status")["attention"][0]["details"])


def hanging_hosts(host: GitHost, by_ssh: Laptop, by_http: Laptop) -> None:
    by_http.do("ziggurat sync --automatic")
    host.answers.clear()
    prompt(by_http)
    assert by_http.running_syncs()
    with silent_port() as port:
        rewritten = f'[url "ssh://127.0.0.1:{port}/"]\ninsteadOf = {host.ssh_url}\n'
        (by_ssh.home / ".gitconfig").write_text(rewritten)
        ended = by_ssh.type_in("ziggurat sync")
        assert "did not answer for 15 s [sync.timeout]" in ended.stderr, ended
        assert not by_ssh.running_syncs()
    assert "[sync.timeout]" in last_problem(by_http)
    host.answers.set()
    say("a silent host was given up over SSH and over HTTP, and no process was left")


def lost_password(laptop: Laptop) -> None:
    (laptop.home / ".git-credentials").unlink()
    asked = laptop.home / "asked"
    (laptop.home / ".gitconfig").write_text(f"[core]\naskPass = {laptop.home}/ask\n")
    (laptop.home / "ask").write_text(f"#!/bin/sh\n: > {asked}\n")
    (laptop.home / "ask").chmod(0o755)
    prompt(laptop)
    assert "[sync.unreachable]" in last_problem(laptop) and not asked.exists()
    say("with its password gone, the background asked nobody, and status said why")


def main(home: Path, host: GitHost) -> None:
    repository, founder = host.create("memory.git"), Laptop(home / "chair/home", host)
    key = make_key(founder.home / ".ssh/review")
    founder.do(f"ziggurat init --root memory --reviewer chair --key {key}")
    url = f"{host.ssh_url}/memory.git"
    line = founder.result(f"ziggurat sync --root memory --manual --remote {url}")["join"]
    teammate = Laptop(home / "member/home", host)
    host.store_password(teammate.home)
    teammate.do(f"{line.replace(host.ssh_url, host.http_url)} --manual")
    hostile_refs(repository, founder, teammate)
    hanging_hosts(host, founder, teammate)
    lost_password(teammate)
    assert run("git", "branch", cwd=repository).split() == ["*", "main"]


if __name__ == "__main__":
    isolate()
    with scratch() as folder, git_host(folder / "host") as served:
        main(folder, served)
