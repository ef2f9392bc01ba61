"""The HTTP server under wrk on the standard workload, beside one stdio client."""

import itertools
import os
import subprocess
import time
from pathlib import Path

from .host import environment, run, say, scratch, tool
from .server import serve, tool_call
from .vault import Vault
from .workload import build_workload

NEEDS = ("shared", "wrk")
ON_REQUEST = True
CONNECTIONS = 64
SECONDS = 10
ROUNDS = 3
FLAT = 1.1  # The most that memory may grow after the warm-up.
UNLIMITED = ("--rate-limit", "1000000")


def resident_mib(pid: int) -> float:
    return int(run("ps", "-o", "rss=", "-p", str(pid))) / 1024


def stdio_rate(vault: Vault, requests: list[bytes]) -> float:
    """Calls a second, one at a time, after every query was asked once."""
    command, pipe = [str(vault.binary), "mcp", *UNLIMITED], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment(vault.env)) as server:

        def ask(request: bytes) -> None:
            assert server.stdin and server.stdout
            server.stdin.write(request + b"\n")
            server.stdin.flush()
            assert b"citation_id" in server.stdout.readline()

        for request in requests:
            ask(request)
        started, calls, endless = time.monotonic(), 0, itertools.cycle(requests)
        while (elapsed := time.monotonic() - started) < SECONDS:
            ask(next(endless))
            calls += 1
    return calls / elapsed


def wrk(url: str, requests: Path) -> tuple[float, float, int]:
    """Requests a second, p99 in milliseconds, and errors."""
    options = f"--threads 1 --connections {CONNECTIONS} --duration {SECONDS} --timeout 15".split()
    script = Path(__file__).with_suffix(".lua")
    output = run(tool("wrk"), *options, "--script", script, url, "--", requests)
    rate, p99, errors = output.splitlines()[-1].split()
    return float(rate), float(p99), int(errors)


def main() -> None:
    with scratch() as home:
        vault, queries = build_workload(home)
        requests = [tool_call("search_context", query=query) for query in queries]
        (home / "requests").write_bytes(b"\n".join(requests))
        alone = stdio_rate(vault, requests)
        say(f"one stdio client: {alone:.0f} requests a second; {os.cpu_count()} cores")
        with serve(vault, ("mcp", "--http", "127.0.0.1:0", *UNLIMITED)) as (server, process):
            assert server.ask("/healthz").status == 200
            memory = [resident_mib(process.pid)]
            for name in ("warm-up", *(f"round {it + 1}" for it in range(ROUNDS))):
                rate, p99, errors = wrk(server.url, home / "requests")
                memory.append(resident_mib(process.pid))
                say(
                    f"{name}: {rate:.0f} requests a second ({rate / alone:.2f} times stdio), "
                    f"p99 {p99:.1f} ms, {errors} errors, {memory[-2]:.1f} to {memory[-1]:.1f} MiB"
                )
                assert rate and not errors
            assert memory[-1] <= FLAT * memory[1], "memory is not flat"


if __name__ == "__main__":
    main()
