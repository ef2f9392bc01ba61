"""What the checks of the guard share: a user who signs files."""

import json
from pathlib import Path

from .agent import Agent, Turn
from .host import Word, run
from .scripted_model import strings
from .vault import Vault


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def sign(agent: Agent, vault: Vault, *what: Word) -> None:
    word = ("--reviewer", "chair", "--key-file", vault.key, "--yes", "--json")
    asked = json.loads(agent.ziggurat(vault, "request", *word, *what).stdout)
    run("sh", "-c", asked["command"], env=vault.env)


def statuses(agent: Agent, vault: Vault, folder: Path | None = None) -> dict[str, str]:
    variables = vault.env | {"HOME": str(agent.home)}
    ended = agent.attempt(vault.binary, "guard", folder or agent.project, "--json", **variables)
    report = json.loads(ended.stdout)
    assert ended.returncode == (0 if report["pass"] else 1), ended
    return {file["path"]: file["status"] for file in report["files"]}


def sent(turn: Turn) -> str:
    """Everything that reached the model, in any request."""
    return "\n".join(strings(turn.requests))
