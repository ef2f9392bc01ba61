"""In real packages with instruction files, signing once is enough for ordinary work."""

import json
import shutil
from pathlib import Path

from .agent import Agent, isolate
from .agents import AGENTS
from .guarded import sent, sign, statuses, write
from .host import CHECKOUT, Word, run, say, scratch
from .vault import Vault

NEEDS = ("clients", "node", "ip")


def packages() -> list[Path]:
    """The crates among Ziggurat's own dependencies that come with instruction files."""
    host = run("rustc", "--print", "host-tuple").strip()
    asked = ("--offline", "--format-version", "1", "--filter-platform", host)
    found = json.loads(run("cargo", "metadata", *asked, cwd=CHECKOUT))["packages"]
    folders = [Path(it["manifest_path"]).parent for it in found if it["source"]]
    return [
        it for it in folders if any((it / name).exists() for name in ("AGENTS.md", "CLAUDE.md"))
    ]


def work_in(agent: Agent, vault: Vault, package: Path, other: Path) -> None:
    def git(*arguments: Word) -> None:
        identity = ("-c", "user.name=chair", "-c", "user.email=chair@example.org")
        ended = agent.attempt("git", *identity, *arguments)
        assert ended.returncode == 0, ended

    def is_quiet(folder: Path) -> bool:
        return set(statuses(agent, vault, folder).values()) == {"signed"}

    project = agent.project
    shutil.copytree(package, project, dirs_exist_ok=True)
    # A package can pin its line endings, and one clone below must have Windows's.
    (project / ".gitattributes").unlink(missing_ok=True)
    git("init", "-q")
    git("add", "--force", ".")
    git("commit", "-qm", "Start")
    agent.ziggurat(vault, "connect", agent.name, "--install", "--guard")
    agent.trust_hooks()
    unsigned = statuses(agent, vault)
    assert unsigned and not agent.ask("Hello.").requests
    sign(agent, vault, "--files", project)

    git("switch", "-qc", "feature")
    write(project / "src/added.rs", "// Added.\n")
    git("add", ".")
    git("commit", "-qm", "Add a file")
    shutil.copytree(other, project / "node_modules" / other.name)
    shutil.copytree(other, project / "vendor" / other.name)
    granted = {"permissions": {"allow": ["Bash(cargo test:*)"], "deny": [], "ask": []}}
    write(project / ".claude/settings.local.json", json.dumps(granted))
    worktrees = [project.parent / "beside", project / ".claude/worktrees/inside"]
    for worktree in worktrees:
        git("worktree", "add", "-q", "--detach", worktree)
    crlf = project.parent / "crlf"
    git("clone", "-q", "--config", "core.autocrlf=true", ".", crlf)
    assert b"\r\n" in (crlf / "Cargo.toml").read_bytes()
    git("switch", "-q", "-")

    for folder in (project, project / "src", crlf, *worktrees):
        assert is_quiet(folder), (folder, statuses(agent, vault, folder))
    for resume in (False, True):
        turn = agent.ask("Read it.", agent.reading("Cargo.toml"), resume=resume)
        assert "[package]" in sent(turn) and "Ziggurat stopped" not in sent(turn), turn.output
    assert is_quiet(project), statuses(agent, vault)
    say(f"{package.name} in {agent.name}: signed {', '.join(unsigned)} once; no alarm since")


def main() -> None:
    found = packages()
    assert len(found) >= 3, found
    isolate()
    for number, kind in enumerate(AGENTS):
        with scratch() as folder:
            package, other = (found[it % len(found)] for it in (number, number - 1))
            work_in(kind(folder), Vault.garden(folder / "team"), package, other)


if __name__ == "__main__":
    main()
