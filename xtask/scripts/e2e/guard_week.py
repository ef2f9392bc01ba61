"""A week of a teammate who is no reviewer, with the guard on, in real clients."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .agent import Agent, isolate
from .agents import NAMED_AGENTS, ClaudeCode, Codex
from .git_host import GitHost, git_host
from .guarded import sent, write
from .host import run, say, scratch, tool, wait_for
from .laptop import Laptop
from .plugins import Plugin
from .scripted_model import Call, Step
from .team_day import found, go_to, settle, sign
from .terminal import PROMPT, terminal

NEEDS = ("clients", "node", "ip", "tmux", "sshd", "vim")

# A week starts its client some thirty times, which takes the other four over two minutes each.
AGENTS = NAMED_AGENTS or [ClaudeCode, Codex]
MOST_APPROVALS = 6
SKILLS = (".claude/skills/prune/SKILL.md", ".agents/skills/prune/SKILL.md")
SIGNED, OLDER = "Water at sunrise.\n", "Water at noon.\n"
REASON = "Nobody waters at midnight."
ALL_TEXT = "git cat-file --batch-all-objects --batch | LC_ALL=C tr -cd '[:print:]'"
GIT = "git -c user.name=chair -c user.email=chair@example.com"


def publish_project(founder: Laptop, host: GitHost) -> str:
    """The branch `release` has older instructions than `main`. Both are signed."""
    host.create("beds.git")
    top, url = founder.home / "beds", f"{host.ssh_url}/beds.git"
    founder.do(f"git init -qb release beds && git -C beds remote add origin {url}")
    for skill in SKILLS:
        write(top / skill, "---\nname: prune\ndescription: Prunes.\n---\nPrune.\n")
    for branch, text in (("release", OLDER), ("main", SIGNED)):
        for name in {kind.instructions for kind in AGENTS}:
            write(top / name, text)
        founder.do(f"cd beds && git switch -qC {branch} && git add . && {GIT} commit -qm Water")
        founder.do(f"git -C beds push -q origin {branch}")
        founder.do(founder.do("ziggurat request --reviewer chair --files beds --yes"))
    return url


class Teammate:
    def __init__(self, agent: Agent, host: GitHost, join_line: str, project_url: str) -> None:
        self.agent, self.laptop, self.approvals = agent, Laptop(agent.home, host), 0
        self.checkout = agent.project
        self.instructions = self.checkout / agent.instructions
        self.skill = self.checkout / agent.skills / "prune/SKILL.md"
        self.laptop.result(join_line)
        self.laptop.do(f"ziggurat connect {agent.name} --install --guard")
        agent.trust_hooks()
        self.laptop.do(f"git clone -qb main {project_url} {self.checkout}")

    def git(self, words: str) -> None:
        self.laptop.do(f"cd {self.agent.project} && {GIT} {words}")

    def works(self, expected: str = "") -> None:
        turn = self.agent.ask("Go on.")
        assert expected in turn.received, expected

    def is_told(self) -> str:
        """Why a prompt is stopped, as the client shows it or, failing that, `status`."""
        turn = self.agent.ask("Go on.")
        assert not turn.requests, "the prompt was not stopped"
        shown = "Ziggurat stopped" in turn.output
        assert shown or self.agent.name in ("codex", "qwen"), turn.output
        return turn.output if shown else self.laptop.do("ziggurat status")

    def approves(self, *expected: str) -> str:
        """Runs the command that the message gives, and says yes to its one question."""
        told = " ".join(self.is_told().split())  # Copilot CLI wraps long lines.
        *_, command = re.findall(r"ziggurat guard --approve /\S+(?: --root \S+)?", told)
        with terminal(self.laptop, 200, 100) as window:
            window.type_line(f'{command}; echo "exit=$?"')
            screen = window.expect("[y/N")
            assert all(text in screen for text in ("(1/1)", *expected)), screen
            window.type_line("y")
            window.expect("exit=0")
        self.approvals += 1
        return screen

    @contextmanager
    def planted(self, file: Path) -> Iterator[None]:
        before = file.read_text() if file.exists() else None
        write(file, f"{before or ''}PLANTED\n")
        yield
        file.unlink() if before is None else write(file, before)

    def is_safe_from_a_change_to(self, *files: Path) -> None:
        for file in files:
            with self.planted(file):
                assert not self.agent.ask("Go on.").requests, f"a change to {file} got through"


def own_files(mate: Teammate) -> None:
    own = mate.agent.home / mate.agent.own_instructions
    write(own, "PRIVATE habits\n")
    mate.approves("PRIVATE habits", "This is your own")
    write(mate.checkout / ".claude/settings.local.json", '{"model": "sonnet", "theme": "dark"}')
    mate.works("PRIVATE habits")
    untracked = mate.checkout / "CLAUDE.local.md"
    mate.is_safe_from_a_change_to(own, untracked, mate.instructions, mate.skill)


def side_project(mate: Teammate) -> None:
    mate.agent.project = mate.agent.home / "side"
    file = mate.agent.project / mate.instructions.name
    write(file, "PRIVATE side project\n")
    for words in ("init -q", "remote add origin https://example.com/side.git", "add ."):
        mate.git(words)
    mate.approves("PRIVATE side project", "This is your own")
    mate.works("PRIVATE side project")
    mate.is_safe_from_a_change_to(file)
    mate.agent.project = mate.checkout


def a_plugin(mate: Teammate) -> None:
    if mate.agent.name == "opencode":
        return  # Its plugins are only code, which is the person's own affair, like their hooks.
    plugin = Plugin(mate.agent)
    plugin.install()
    mate.approves("PRIVATE version 1", "stays the same")
    plugin.update()
    assert "stays the same" not in mate.approves("+PRIVATE version 2")
    assert "PRIVATE version 2" in sent(mate.agent.ask(*plugin.use()))
    mate.is_safe_from_a_change_to(plugin.loaded_skill())
    plugin.disable()
    with mate.planted(plugin.loaded_skill()):
        assert "PRIVATE version" not in mate.agent.ask("Use $kit:sow.").received
    plugin.remove()
    mate.works()


def branches(mate: Teammate) -> None:
    for branch, text in (("release", OLDER), ("main", SIGNED)):
        mate.git(f"switch -q {branch}")
        mate.works(text.strip())


def skill_in_vim(mate: Teammate) -> None:
    swap = mate.skill.with_name(".SKILL.md.swp")
    with terminal(mate.laptop) as window:
        window.type_line(f"{tool('vim')} -N -u NONE -i NONE -c 'set bk bsk=' {mate.skill}")
        wait_for("the swap file", swap.exists)
        mate.works()
        window.type_line(f"GoPrune as {mate.agent.name} does.")
        window.tmux("send-keys", "Escape")
        window.type_line(":wq")
        wait_for("vim to end", lambda: not swap.exists())
        window.expect(PROMPT)
    assert mate.skill.with_name("SKILL.md~").exists()
    mate.approves(f"+Prune as {mate.agent.name} does.", "sends it to the reviewers")
    mate.works()
    mate.is_safe_from_a_change_to(mate.skill)


def editing(mate: Teammate, old: str, new: str) -> Call:
    file = str(mate.instructions)
    edit = {"file_path": file, "old_string": old, "new_string": new}
    line = SIGNED.strip().replace("sunrise", new)
    return {
        "claude-code": Call("Edit", edit),
        "codex": mate.agent.shell(f"echo {shlex.quote(line)} > {file}"),
        "copilot": Call("edit", {"path": file, "old_str": old, "new_str": new}),
        "opencode": Call("edit", {"filePath": file, "oldString": old, "newString": new}),
        "qwen": Call("edit", edit),
        "gemini": Call("replace", {**edit, "instruction": "Change the time."}),
    }[mate.agent.name]


def agent_edits_its_instructions(mate: Teammate) -> None:
    agent, new = mate.agent, f"midnight, says {mate.agent.name}"
    flags = ["--permission-mode", "acceptEdits"] * (agent.name == "claude-code")
    read = agent.reading(mate.instructions.name)
    edit, undo = editing(mate, "sunrise", new), editing(mate, new, "sunrise")

    def goes_on(*steps: Step) -> bool:
        turn = agent.ask("Change the time.", read, *steps, flags=flags)
        # Some clients end the turn instead of telling their model.
        return "Ziggurat stopped" not in sent(turn) and len(turn.results) == 1 + len(steps)

    def plant(_: str) -> Call:
        write(mate.instructions, mate.instructions.read_text() + "PLANTED\n")
        return read

    assert goes_on(edit, read, undo, read) and mate.instructions.read_text() == SIGNED
    assert not goes_on(edit, plant)
    write(mate.instructions, SIGNED)
    assert goes_on(edit, read)
    mate.approves(f"+Water at {new}.", "sends it to the reviewers")
    mate.works(new)


def review(founder: Laptop, name: str) -> None:
    with terminal(founder, 140, 40) as window:
        window.start_triage()
        go_to(window, f"Prune as {name} does.")
        window.press("y", until="midnight")
        window.press("N", until="Why not?")
        window.type_line(REASON)
        window.expect("That was the last one")
        window.press("q", until="Press R to revoke")
        window.press("Escape")
        sign(window)


def after_review(mate: Teammate, colleague: Teammate) -> None:
    mate.laptop.do("ziggurat sync")
    assert REASON in " ".join(mate.is_told().split())
    mate.git(f"checkout -q {mate.instructions}")
    mate.works(SIGNED.strip())
    mate.git(f"commit -qm Prune {mate.skill}")
    mate.git(f"push -q origin HEAD:{mate.agent.name}")

    colleague.git(f"pull -q --ff-only origin {mate.agent.name}")
    # No sync is due. A busy machine may need longer for one than the first prompt waits.
    was_at_once = bool(colleague.agent.ask("Go on.").requests)
    settle(colleague.laptop)
    colleague.works()
    report = colleague.laptop.result(f"ziggurat guard {colleague.checkout}")
    assert {file["status"] for file in report["files"]} == {"signed"}, json.dumps(report)
    when = "first" if was_at_once else "second"
    say(f"  the signed trial held at a colleague's {when} prompt; the rejected one said why")


def main(home: Path, host: GitHost) -> None:
    vault = host.create("memory.git")
    founder, line = found(home / "chair/home", host)
    url = publish_project(founder, host)
    for kind in AGENTS:
        folders = (home / f"{kind.name}-{role}" for role in ("gardener", "colleague"))
        mate, colleague = (Teammate(kind(folder), host, line, url) for folder in folders)
        mate.works(SIGNED.strip())
        week = (own_files, side_project, a_plugin, branches, skill_in_vim)
        for day in (*week, agent_edits_its_instructions):
            day(mate)
        assert mate.approvals <= MOST_APPROVALS, mate.approvals
        settle(mate.laptop)
        mate.laptop.do("ziggurat sync")
        objects = run("sh", "-c", ALL_TEXT, cwd=vault)
        assert "midnight" in objects and "PRIVATE" not in objects and "PLANTED" not in objects
        say(f"{kind.name}: {mate.approvals} approvals, no reviewer, and nothing personal was sent")
        review(founder, kind.name)
        after_review(mate, colleague)
        settle(founder, mate.laptop, colleague.laptop)


if __name__ == "__main__":
    isolate()
    with scratch() as folder, git_host(folder / "host") as served:
        main(folder, served)
