"""A reviewer's desk: a real shell in tmux, a vault with history, and a key with a passphrase."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from .host import attempt, run, tool, wait_for
from .vault import Vault

PASSPHRASE = "correct horse"
PROMPT = "ready$"


class Desk(Vault):
    """The vault in `home/vault`, whose reviewer `chair` has their key in `home/.ssh`."""

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.key = home / ".ssh/review"
        self.env |= {"HOME": str(home), "LC_ALL": "C.UTF-8", "VISUAL": "", "NO_COLOR": ""}
        self.key.parent.mkdir()
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", PASSPHRASE, "-f", self.key)
        self.run("init", "--reviewer", "chair", "--key", f"{self.key}.pub")

    def note(self, title: str, text: str, **claims: str) -> None:
        """Puts a note into the inbox as `submit_note` does."""
        now = datetime.now(UTC).isoformat()
        fields = {"title": title, "unverified_author": "claude-code", "submitted_at": now, **claims}
        header = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        name = "-".join("".join(c if c.isalnum() else " " for c in title.lower()).split())
        self.write(f"inbox/agent/{name}-{uuid4().hex[:8]}.md", f"---\n{header}---\n{text}\n")

    def served(self) -> dict[str, str]:
        """Builds, and returns the body of each page that is served, by its title."""
        paths = (path for path, reasons in self.reasons().items() if not reasons)
        bodies = ((self.root / path).read_text().split("\n---\n", 1)[1] for path in paths)
        return {body.splitlines()[0].removeprefix("# "): body for body in bodies}


class Terminal:
    """One tmux window. It counts the keys that are pressed in triage."""

    def __init__(self, desk: Vault) -> None:
        self.desk, self.keys = desk, 0
        self.command = (tool("tmux"), "-u", "-f", "/dev/null", "-S", desk.home / "tmux")

    def tmux(self, *arguments: str) -> str:
        return run(*self.command, *arguments, cwd=self.desk.home, env=self.desk.env)

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def expect(self, text: str) -> str:
        try:
            wait_for(repr(text), lambda: text in self.screen())
        except AssertionError as error:
            raise AssertionError(f"{error}:\n{self.screen()}") from None
        return self.screen()

    def type_line(self, line: str) -> None:
        self.tmux("send-keys", "-l", line)
        self.tmux("send-keys", "Enter")

    def press(self, key: str, until: str = "") -> str:
        """Presses a key, and returns the screen once it has changed and shows `until`."""
        before, self.keys = self.tmux("capture-pane", "-pe"), self.keys + 1
        self.tmux("send-keys", key)
        wait_for(f"{key} to act on\n{before}", lambda: self.tmux("capture-pane", "-pe") != before)
        self.expect(until)
        return self.settled()

    def settled(self) -> str:
        """The screen, once a frame is no longer half drawn."""
        screens = [self.screen(), self.screen()]
        while screens[-1] != screens[-2]:
            screens.append(self.screen())
        return screens[-1]

    def start_triage(self, variables: str = "") -> str:
        binary = shlex.quote(str(self.desk.binary))
        self.type_line(f'clear; eval "$({variables} {binary} triage)"; echo "exit=$?"')
        self.expect(" Triage ")
        return self.settled()

    def sign(self) -> None:
        """Confirms the last screen, and types the passphrase once."""
        self.press("y", until="Enter passphrase")
        self.type_line(PASSPHRASE)
        assert self.expect("exit=0").count("Enter passphrase") <= 1

    def resize(self, columns: int, rows: int) -> None:
        self.tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def is_restored(self) -> bool:
        """Whether the shell has its own screen and cursor back, and reads whole lines again."""
        self.type_line("stty -a | grep -c ' icanon' | sed 's/^/canonical=/'")
        self.expect("canonical=1")
        return self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}").strip() == "01"


@contextmanager
def terminal(desk: Vault, columns: int = 80, rows: int = 24) -> Iterator[Terminal]:
    window = Terminal(desk)
    shell = f"env PS1={shlex.quote(PROMPT + ' ')} ENV= sh -i"
    window.tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), shell)
    try:
        window.expect(PROMPT)
        yield window
    finally:
        attempt(*window.command, "kill-server")
