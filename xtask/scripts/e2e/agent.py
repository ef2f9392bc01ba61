"""A real client, talking to a scripted model. `agents` has a class for each.

A check calls `isolate()` first, and names "clients", "node" and "ip" in its `NEEDS`:

    isolate()
    for kind in AGENTS:
        agent = kind(scratch_folder / kind.name)
        agent.ziggurat(vault, "connect", agent.name, "--install")
        agent.trust_hooks()
        turn = agent.ask("When do we water?", Call("search_context", {"query": "water"}))
        assert "sunrise" in turn.results[0]
"""

import os
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .host import PATIENCE, Word, run, tool
from .scripted_model import Call, Json, Step, scripted_model, strings, tool_results
from .vault import Vault

# Where an administrator's settings are, which a client under test must not read.
MANAGED_FOLDERS = (
    "/etc/claude-code",
    "/etc/codex",
    "/etc/gemini-cli",
    "/etc/github-copilot",
    "/etc/opencode",
    "/etc/qwen-code",
)
ISOLATED = "E2E_ISOLATED"


def isolate() -> None:
    """Restarts the check in namespaces of its own: only loopback, and private mounts."""
    if ISOLATED not in os.environ:
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        command = ["unshare", *user, "--net", "--mount", *sys.orig_argv]
        os.execvpe("unshare", command, {**os.environ, ISOLATED: "1"})
    require_isolation()
    run(tool("ip"), "link", "set", "lo", "up")
    for folder in filter(os.path.isdir, MANAGED_FOLDERS):
        run("mount", "-t", "tmpfs", "empty", folder)


def require_isolation() -> None:
    interfaces = [name for _, name in socket.if_nameindex()]
    assert ISOLATED in os.environ and interfaces == ["lo"], f"not isolated: {interfaces}"


@dataclass
class Turn:
    """One prompt, from the client's start to its exit."""

    code: int
    output: str  # What the person saw, on both streams.
    requests: list[Json]  # What the model was sent. A stopped prompt sends nothing.

    @property
    def received(self) -> str:
        """All the text of the model's last request, with the conversation so far."""
        assert self.requests, f"the model was sent nothing:\n{self.output}"
        return "\n".join(strings(self.last_request))

    @property
    def results(self) -> list[str]:
        """The tool results of the conversation, as the model got them."""
        return tool_results(self.last_request)

    @property
    def last_request(self) -> Json:
        return [request for request in self.requests if request.get("tools")][-1]


class Agent(ABC):
    """A client with a scratch home and an emptied environment, started in `project`."""

    name: str  # As `ziggurat connect` calls it.
    settings_file: str  # From the home folder.
    hooks_file = ""  # If it is another.
    instructions = "AGENTS.md"  # The project's file that it obeys.
    own_instructions: str  # The same in the home folder.
    skills = ".agents/skills"
    can_fork = True

    def __init__(self, folder: Path, project: Path | None = None) -> None:
        require_isolation()
        self.home, self.project = folder / "home", project or folder / "project"
        for made in (self.home, self.project, folder / "tmp"):
            made.mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "PATH": f"{tool('node').parent}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
        }
        self.write(self.settings_file, self.first_settings())

    @abstractmethod
    def first_settings(self) -> str:
        """What the user's settings hold before Ziggurat is connected."""

    @abstractmethod
    def program(self) -> list[Word]:
        """The command that starts the client."""

    @abstractmethod
    def invocation(
        self, url: str, prompt: str, resume: bool, fork: bool
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and variables that send one prompt to the model at `url`."""

    @abstractmethod
    def reading(self, path: str) -> Call:
        """The tool call with which it reads a file of the project."""

    @abstractmethod
    def shell(self, command: str) -> Call:
        """The tool call with which it runs a command."""

    def trust_project(self, top: Path) -> None:
        """Does what a person must do before the client reads a project's settings, if anything."""

    def trust_hooks(self) -> None:
        """Does what a person must do before the client runs new or changed hooks, if anything."""

    def write(self, path: str, text: str) -> None:
        """Writes a file in the home folder."""
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)

    def attempt(self, *command: Word, **variables: str) -> subprocess.CompletedProcess[str]:
        """Runs any command as this user, in the project."""
        return subprocess.run(
            command,
            cwd=self.project,
            env=self.env | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
        )

    def ziggurat(self, vault: Vault, *arguments: Word) -> subprocess.CompletedProcess[str]:
        """Runs a command on the vault as this user. It must succeed."""
        ended = self.attempt(vault.binary, *arguments, **vault.env | {"HOME": str(self.home)})
        assert ended.returncode == 0, ended
        return ended

    def ask(
        self,
        prompt: str,
        *steps: Step,
        resume: bool = False,
        fork: bool = False,
        flags: Sequence[str] = (),
    ) -> Turn:
        """Sends a prompt, in a new conversation, the last one or a fork of that.

        The model makes `steps`.
        """
        assert self.can_fork or not fork
        with scripted_model(steps) as model:
            arguments, variables = self.invocation(model.url, prompt, resume, fork)
            ended = self.attempt(*self.program(), *arguments, *flags, **variables)
        return Turn(ended.returncode, ended.stdout + ended.stderr, model.requests)
