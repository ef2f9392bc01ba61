"""The tools that xtask located, and the processes that a check starts."""

import importlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

CHECKOUT = Path(__file__).resolve().parents[3]
PATIENCE = 120  # Seconds after which a step has hung, even on a loaded machine.

Word = str | Path


def tool(name: str) -> Path:
    return Path(os.environ[f"E2E_{name.upper()}"])


def shared_module(name: str) -> ModuleType:
    sys.path.append(str(tool("shared") / "tools"))
    return importlib.import_module(name)


def say(text: str) -> None:
    print(f"  {text}")


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ziggurat-e2e-") as folder:
        yield Path(folder).resolve()


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The user's variables, less those that lead to their own vault, clients or Git."""
    theirs = (
        "ZIGGURAT_",
        "GIT_",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_",
        "XDG_CONFIG_",
        "COPILOT_",
        "QWEN_",
    )
    own = {k: v for k, v in os.environ.items() if not k.startswith(theirs)}
    git = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        git |= {f"GIT_{role}_NAME": "chair", f"GIT_{role}_EMAIL": "chair@example.com"}
    return {**own, **git, "no_proxy": "127.0.0.1,localhost", **(extra or {})}


def attempt(
    *command: Word, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=cwd,
        env=environment(env),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def run(*command: Word, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    ended = attempt(*command, cwd=cwd, env=env)
    assert ended.returncode == 0, f"{command} failed:\n{ended.stdout[-4000:]}{ended.stderr}"
    return ended.stdout


@contextmanager
def background(
    command: Sequence[Word], log: Path, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=environment(env), stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        yield process
    except Exception:
        print(f"{log.name} ends:\n{log.read_text(errors='replace')[-2000:]}", file=sys.stderr)
        raise
    finally:
        process.terminate()
        try:
            process.wait(timeout=20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def wait_for(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
