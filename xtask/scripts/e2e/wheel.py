"""The wheel installs with no Rust, runs the README's day, and keeps a Python program in sync."""

import os
import re
import shlex
import shutil
import sys
import time
from pathlib import Path

from .agent import isolate
from .git_host import GitHost, git_host
from .host import CHECKOUT, run, say, scratch, tool, wait_for
from .laptop import Laptop
from .team_day import found, reject_and_revoke, settle, sign
from .terminal import terminal

NEEDS = ("wheel", "ip", "tmux", "sshd")

EDITS = """
files = ziggurat._native.MemoryFiles(vault)
path = "/memories/pager.md"
files.call(json.dumps(dict(command="create", path=path, file_text="The pager is named emu.")))
files.call(json.dumps(dict(command="str_replace", path=path, old_str="emu", new_str="cassowary")))
"""


def install(folder: Path, source: Path) -> Path:
    """Installs a wheel in a new environment, and returns that one's folder of programs."""
    run(sys.executable, "-m", "venv", folder)
    bare = {"PATH": f"{folder / 'bin'}:/usr/bin:/bin"}
    assert not shutil.which("cargo", path=bare["PATH"]), "this check needs a PATH with no Rust"
    started = time.monotonic()
    run(folder / "bin/pip", "install", "--no-index", source, env=bare)
    assert (folder / "bin/ziggurat").read_bytes()[:4] == b"\x7fELF", "a hook would start Python"
    say(f"pip installed the native command and the module in {time.monotonic() - started:.1f} s")
    return folder / "bin"


def daily_loop(founder: Laptop) -> None:
    day = (CHECKOUT / "README.md").read_text().split("## The team's day")[1].split("\n## ")[0]
    note, triage, looks = re.findall(r"```sh\n(.*?)```", day, re.DOTALL)
    founder.do(note)
    with terminal(founder) as window:
        window.type_line(f'{triage.strip()}; echo "exit=$?"')
        window.expect("The drip line")
        window.press("y", until="That was the last one")
        sign(window)
    recalled, notes, *_ = map(founder.do, looks.splitlines())
    assert "twelve minutes" in recalled and "accepted" in notes, (recalled, notes)
    say("the README's set-up and day ran with it")


def syncs_from_python(founder: Laptop, service: Laptop, programs: Path) -> None:
    def python(code: str, seconds_between_syncs: int = 0) -> str:
        code = f"import json, ziggurat\nvault = ziggurat.Vault.open()\n{code}"
        # Without the command on its path, as in a service.
        start = f"PATH=/usr/bin:/bin ZIGGURAT_SYNC_SECONDS={seconds_between_syncs}"
        return service.do(f"{start} {programs / 'python'} -c {shlex.quote(code)}")

    def waiting() -> list[str]:
        founder.do("ziggurat sync")
        return [note.read_text() for note in founder.root.glob("inbox/agent/*.md")]

    python(EDITS, seconds_between_syncs=300)
    wait_for("the note to arrive", waiting)
    (note,) = waiting()
    assert "cassowary" in note, note
    say("two edits of a file reached the reviewer's machine as one note")

    ask = "print(vault.recall('When does the drip line run?').text)"
    assert "twelve minutes" in python(ask)
    reject_and_revoke(founder, "for twelve")
    # The first request waits two seconds at most, which a busy machine may need for one connection.
    python(ask)
    settle(service)
    assert "twelve minutes" not in python(ask)
    assert python("print(vault.notes()[0].status)") == "rejected\n"
    say("a revocation and a rejection reached the Python program, with no command")


def main(home: Path, host: GitHost) -> None:
    programs = install(home / "environment", tool("wheel"))
    os.environ["E2E_BINARY"] = str(programs / "ziggurat")
    host.create("memory.git")
    founder, line = found(home / "chair/home", host)
    daily_loop(founder)
    service = Laptop(home / "service/home", host)
    service.do(line)
    syncs_from_python(founder, service, programs)
    settle(founder, service)


if __name__ == "__main__":
    isolate()
    with scratch() as folder, git_host(folder / "host") as served:
        main(folder, served)
