"""A teammate's machine: a home folder and an environment, with no variable of Ziggurat's."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from .examples import path_with_binary
from .git_host import GitHost
from .host import PATIENCE
from .vault import Vault


class Laptop(Vault):
    """Git's credentials are in the environment of a typed command, and in no client's."""

    def __init__(self, home: Path, host: GitHost) -> None:
        super().__init__(home)
        self.root = home / "memory"
        path = f"{path_with_binary(home).split(os.pathsep)[0]}:/usr/bin:/bin"
        self.env = {"HOME": str(home), "PATH": path, "USER": home.parent.name, "LC_ALL": "C.UTF-8"}
        self.env |= {"GIT_SSH_COMMAND": host.ssh_command, "GIT_CONFIG_NOSYSTEM": "1"}
        self.env |= {"GIT_CONFIG_GLOBAL": str(home / ".gitconfig")}
        # The terminal adds the tester's other variables, and these would lead out of the home.
        self.env |= {"XDG_STATE_HOME": "", "XDG_CACHE_HOME": "", "SSH_AUTH_SOCK": ""}

    def type_in(self, line: str) -> subprocess.CompletedProcess[str]:
        """Runs a line in a shell with no terminal."""
        return subprocess.run(
            ["sh", "-c", line],
            cwd=self.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
            start_new_session=True,
        )

    def do(self, line: str) -> str:
        ended = self.type_in(line)
        assert ended.returncode == 0, ended
        return ended.stdout

    def result(self, line: str) -> Any:
        return json.loads(self.do(f"{line} --json"))

    def running_syncs(self) -> list[int]:
        """The processes that a sync of this machine has started, itself included."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").readlink().is_relative_to(self.home / ".local/state"):
                    found.append(int(process.name))
            except OSError:
                continue
        return found
