"""What only Claude Code obeys: permissions, loops, schedules, and a worktree's main checkout."""

import json
import shlex
from pathlib import Path

from .agent import Agent, isolate
from .agents import ClaudeCode
from .guarded import sent, sign, statuses, write
from .host import run, say, scratch, wait_for
from .scripted_model import Call, scripted_model, strings
from .terminal import Terminal
from .vault import Vault

NEEDS = ("clients", "node", "ip", "tmux")

ALLOWS_BASH = json.dumps({"permissions": {"allow": ["Bash"]}})
# The answers that its interactive screen would otherwise ask for.
FIRST_QUESTIONS = {
    "hasCompletedOnboarding": True,
    "customApiKeyResponses": {"approved": ["unused"]},
}


def runs_unasked(agent: Agent) -> bool:
    made = agent.project / "made"
    made.unlink(missing_ok=True)
    call = Call("Bash", {"command": "sh -c 'touch made'"})
    agent.ask("Go on.", call, flags=["--permission-mode", "default"])
    return made.exists()


def permissions(agent: Agent, vault: Vault) -> None:
    shared, local = (agent.project / f".claude/settings{it}.json" for it in ("", ".local"))
    assert not runs_unasked(agent), "the check cannot tell an allowed command from another"
    write(local, ALLOWS_BASH)
    assert runs_unasked(agent), "a person's own permission was held back"
    run("git", "add", "--force", local, cwd=agent.project)
    assert not runs_unasked(agent), "tracked local settings needed no signature"
    run("git", "rm", "-qf", local, cwd=agent.project)

    write(shared, ALLOWS_BASH)
    assert not runs_unasked(agent), "shared settings needed no signature"
    sign(agent, vault, "--files", agent.project)
    assert runs_unasked(agent)
    say("a permission in shared or tracked settings holds only once it is signed")

    # Node.js reads half of a surrogate pair, which is no valid Unicode.
    write(shared, json.dumps({"env": {"A": "\ud83d"}} | json.loads(ALLOWS_BASH)))
    assert statuses(agent, vault) == {".claude/settings.json": "unreadable"}
    assert not agent.ask("Go on.").requests
    shared.unlink()
    say("settings that the guard cannot parse stop the prompt")


def arrives_only_signed(agent: Agent, vault: Vault, file: Path, prompt: str) -> None:
    word = f"marker-{file.stem}"
    write(file, f"---\nname: {file.stem}\ndescription: {word}\n---\n{word}\n")
    assert word not in sent(agent.ask(prompt)), f"{file} arrived unsigned"
    sign(agent, vault, "--files", agent.project)
    assert word in sent(agent.ask(prompt)), f"{file} did not arrive"


def scheduled_prompt_arrives(agent: Agent, vault: Vault) -> bool:
    """Only the interactive screen sends scheduled prompts. This one is overdue."""
    window = Terminal(vault)
    with scripted_model([]) as model:
        _, variables = agent.invocation(model.url, "", resume=False, fork=False)
        words = [f"{name}={value}" for name, value in (agent.env | variables).items()]
        command = shlex.join(["env", "-i", "TERM=xterm", *words, *map(str, agent.program())])
        window.tmux("new-session", "-d", "-x", "150", "-y", "50", "-c", str(agent.project), command)
        try:
            wait_for("an answer", lambda: "Ziggurat stopped" in window.screen() or model.requests)
        finally:
            window.tmux("kill-server")
    return "marker-task" in "".join(strings(model.requests))


def schedule(agent: Agent, vault: Vault) -> None:
    file = agent.project / ".claude/scheduled_tasks.json"
    task = {"id": "abcd1234", "cron": "* * * * *", "prompt": "marker-task", "createdAt": 1}
    write(file, json.dumps({"tasks": [task]}))
    assert not scheduled_prompt_arrives(agent, vault)
    write(file, json.dumps({"tasks": [task]}))
    sign(agent, vault, "--files", agent.project)
    assert scheduled_prompt_arrives(agent, vault)
    say("a scheduled prompt arrives only once it is signed")


def main() -> None:
    isolate()
    with scratch() as folder:
        agent, vault = ClaudeCode(folder), Vault.garden(folder / "team")
        checkout, worktree = agent.project, folder / "feature"
        for words in ("init -q", "commit -q --allow-empty -m Start", "worktree add -q ../feature"):
            run("git", *words.split(), cwd=checkout)
        agent.write(agent.settings_file, "{}")
        trusted = {str(it): {"hasTrustDialogAccepted": True} for it in (checkout, worktree)}
        agent.write(".claude.json", json.dumps({"projects": trusted, **FIRST_QUESTIONS}))
        agent.ziggurat(vault, "connect", agent.name, "--install", "--guard")

        permissions(agent, vault)
        for top in (agent.home, checkout):
            arrives_only_signed(agent, vault, top / ".claude/loop.md", "/loop")
            (top / ".claude/loop.md").unlink()
        say("loop.md arrives only once it is signed, from the project or the home folder")
        schedule(agent, vault)
        agent.project = worktree
        for path in ("skills/a/SKILL.md", "commands/command.md", "agents/agent.md"):
            arrives_only_signed(agent, vault, checkout / ".claude" / path, "Hello.")
        say("in a worktree, so do the main checkout's skills, commands and agents")


if __name__ == "__main__":
    main()
