"""A team: one Git repository, a reviewer, a teammate's agent, and two replicas behind nginx."""

import asyncio
import json
import secrets
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mcp import Client

from .client import call, over_stdio
from .examples import Replica, nginx, pull_request_check
from .host import run, say, scratch, wait_for
from .server import Endpoint, serve
from .vault import Vault

NEEDS = ("nginx",)
CLIENTS = 8


def git(clone: Vault, *arguments: str) -> None:
    run("git", *arguments, cwd=clone.root)


def push(clone: Vault) -> None:
    git(clone, "add", "--all")
    git(clone, "commit", "--message", "Update the vault")
    git(clone, "push", "--set-upstream", "origin", "main")


def pull(replicas: list[Replica]) -> None:
    for replica in replicas:
        assert (ended := replica.pull()).returncode == 0, ended.stderr


def found(endpoint: Endpoint, query: str, **scope: str) -> list[str]:
    return [hit["path"] for hit in endpoint.call("search_context", query=query, **scope)]


async def submit_note(teammate: Vault) -> None:
    async with Client(over_stdio(teammate, "intake", "--project", "garden")) as agent:
        await call(agent, "submit_note", title="Gate", text="The gate is locked at dusk.")


def check_pull_requests(branch: Vault, pin: str) -> None:
    assert (ended := pull_request_check(branch, pin)).returncode == 0, ended
    assert pull_request_check(branch, "").returncode != 0
    for path, addition, code in (
        (branch.page("watering"), "Use salt water.\n", "authorization.content-mismatch"),
        ("config/trust.yaml", "  max_verification_age_days: 9999\n", "trust.pin-mismatch"),
    ):
        branch.write(path, (branch.root / path).read_text() + addition)
        ended = pull_request_check(branch, pin)
        assert ended.returncode == 1 and f"::error file={path},line=" in ended.stdout, ended
        assert f"title={code}::" in ended.stdout, ended
        git(branch, "restore", ".")
    say("the pull-request check passes a note, and marks an edited page and a changed policy")


def check_failover(proxy: Endpoint, victim: subprocess.Popen[bytes], both: list[Replica]) -> None:
    stop, expected = threading.Event(), [both[0].page("compost")]

    def client() -> int:
        answered = 0
        while not stop.is_set():
            assert found(proxy, "compost") == expected
            answered += 1
        return answered

    def wait_until_busy(replica: Replica) -> None:
        goal = replica.served() + 200
        wait_for("load", lambda: replica.served() >= goal or any(it.done() for it in clients))

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client) for _ in range(CLIENTS)]
        try:
            wait_until_busy(both[0])
            victim.kill()
            victim.wait()
            wait_until_busy(both[1])
        finally:
            stop.set()
    say(f"one replica was killed amid {sum(it.result() for it in clients)} requests; none failed")


def check_age(replica: Replica, endpoint: Endpoint) -> None:
    def health() -> tuple[int, dict[str, object]]:
        answer = endpoint.ask("/healthz")
        return answer.status, json.loads(answer.body)

    assert isinstance(health()[1]["sync_age_seconds"], int)
    assert b"ziggurat_sync_age_seconds " in endpoint.ask("/metrics").body
    replica.run("sync", "--withhold-after", "1s")
    wait_for("pages to be withheld", lambda: health()[0] == 503)
    assert health()[1]["code"] == "sync.stale" and health()[1]["sync_age_seconds"]
    replica.run("sync", "--withhold-after", "14d")
    assert health()[0] == 200
    say("a replica pushes nothing, reports the age of its sync, and refuses once that is too old")


def main(home: Path) -> None:
    origin, reviewer = home / "origin.git", Vault.garden(home / "reviewer")
    run("git", "init", "--bare", "--initial-branch=main", origin)
    git(reviewer, "init", "--initial-branch=main")
    git(reviewer, "remote", "add", "origin", str(origin))
    push(reviewer)
    pin, token = reviewer.json("trust", "show")["fingerprint"], secrets.token_hex(32)
    replicas = [Replica(home / name, origin, pin, token) for name in ("first", "second")]
    pull(replicas)

    with (
        serve(replicas[0], replicas[0].arguments) as (first, first_process),
        serve(replicas[1], replicas[1].arguments) as (second, _),
    ):
        first.headers = second.headers = {"Authorization": f"Bearer {token}"}
        citation = first.call("search_context", query="tomatoes")[0]["citation_id"]
        assert "twelve minutes" in second.call("read_context", citation_id=citation)["body"]
        say("a citation from one replica reads on the other")

        teammate = Vault(home / "teammate")
        run("git", "clone", origin, teammate.root)
        asyncio.run(submit_note(teammate))
        push(teammate)
        check_pull_requests(teammate, pin)
        git(reviewer, "pull")
        reviewer.admit(*(it["source_path"] for it in reviewer.json("ingest", "--all")))
        push(reviewer)
        assert not found(first, "dusk", project="garden")
        pull(replicas)
        for replica in (first, second):
            assert found(replica, "dusk", project="garden") and not found(replica, "dusk")
        say("a teammate's agent note reaches its project on both, once it is signed and pulled")

        reviewer.sign("--revoke", "--reason", "It is on a timer now.", reviewer.page("watering"))
        push(reviewer)
        for step in ("pushed", "dropped from history"):
            pull(replicas)
            for replica in (first, second):
                assert found(replica, "tomatoes") == [], step
                assert "error" in replica.call("read_context", citation_id=citation), step
            git(reviewer, "push", "--force", "origin", "HEAD~:main")
        say("a pushed revocation reaches both, and outlasts a force-push that drops it")

        assert run("git", "for-each-ref", "refs/ziggurat", cwd=origin) == ""
        check_age(replicas[0], first)

        with nginx(home / "nginx", first, second) as proxy:
            assert proxy.ask("/healthz").status == 200
            assert proxy.ask("/metrics").status == 404
            assert proxy.ask("/mcp", b"{}", {"Authorization": "Bearer no"}).status == 401
            assert proxy.ask("/mcp", b"{}", {"Host": "other.example"}).status == 403
            check_failover(proxy, first_process, replicas)


if __name__ == "__main__":
    with scratch() as folder:
        main(folder)
