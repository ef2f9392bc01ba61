"""In the real clients, a page arrives with its file or its error, and says when its code changed."""

import json
import shlex
from pathlib import Path

from .agent import Agent, isolate
from .agents import AGENTS
from .guarded import write
from .host import run, say, scratch, tool
from .scripted_model import Call, Step, strings
from .terminal import terminal
from .vault import Vault

NEEDS = ("clients", "node", "ip", "tmux", "released")

RETRY = "use std::io;\n\nconst MAX_RETRIES: u32 = 8;\n"
LOCKFILE = "ERR_PNPM_OUTDATED_LOCKFILE Cannot install with frozen-lockfile"
FRAME, STALE = "End of signed memory", "has changed. Check src/retry.rs"
# Each text has one word that no client's own prompt has, so that it can be looked for.
PAGES = {
    "style": ("End each changelog entry with the word marmalade.", "--always"),
    "retries": ("Give up after an octet of attempts.", "--code", "src/retry.rs:3"),
    "packages": ("Ask the quartermaster to refresh it.", "--when", LOCKFILE),
}


def commit(project: Path, retry: str) -> None:
    write(project / "src/retry.rs", retry)
    run("git", "add", "--all", cwd=project)
    run("git", "commit", "--quiet", "--message", "Change the retries", cwd=project)


def vault_for(project: Path, home: Path) -> Vault:
    vault = Vault.create(home)
    for name, (text, *flags) in PAGES.items():
        (source,) = vault.capture({name: f"# {name.title()}\n\n{text}\n"})
        word = ("--reviewer", "chair", "--share", "internal", "--out", home / name)
        run(vault.binary, "page", "--source", source, *word, *flags, cwd=project, env=vault.env)
        vault.sign("--from", home / name)
    return vault


def brings_pages(agent: Agent) -> None:
    steps = (agent.reading("src/retry.rs"), agent.shell("cat log"), agent.shell("sh fail"))
    turn = agent.ask("run the tests", *steps)
    sent = ["\n".join(strings(it)) for it in turn.requests if it.get("tools")]
    counts = [(text.count("octet"), text.count("quartermaster")) for text in sent]
    assert counts == [(0, 0), (1, 0), (1, 0), (1, 1)], (agent.name, counts)
    again = agent.ask("go on", *steps, resume=True).received
    # A conversation that Gemini CLI resumes starts over, though its tools' results stay.
    times = 2 if agent.name == "gemini" else 1
    assert (again.count("octet"), again.count("quartermaster")) == (times, times), agent.name
    assert STALE not in again


def stays_quiet(agent: Agent) -> None:
    def step(number: int) -> Call:
        if number % 2:
            return agent.reading(f"notes/{number}.txt")
        return agent.shell(f"ls missing-{number}" if number % 10 == 0 else f"echo step {number}")

    # Gemini CLI ends a prompt after a hundred turns.
    agent.ask("run the tests", *map(step, range(50)))
    turn = agent.ask("go on", *map(step, range(50, 100)), resume=True)
    assert len(turn.results) == 100, (agent.name, len(turn.results), turn.output[-2000:])
    assert turn.received.count(FRAME) == 1, agent.name


def subagent_gets_the_opening(agent: Agent) -> None:
    steps: list[Step]
    task: dict[str, object] = {"description": "look", "prompt": "SUBTASK"}
    if agent.name == "codex":
        # Parent and child race for the steps, so the parent only waits, and then reads.
        steps = [Call("spawn_agent", {"message": "SUBTASK"}), *[agent.shell("sleep 2")] * 2]
    elif agent.name == "copilot":
        steps = [Call("task", task | {"agent_type": "general-purpose", "name": "look"})]
    elif agent.name == "opencode":
        steps = [Call("task", task | {"subagent_type": "general"})]
    else:
        task["run_in_background"] = False
        steps = [Call("Agent", task | {"subagent_type": "general-purpose"})]
    flags = ["--allowedTools", "Agent"] if agent.name == "claude-code" else []
    sent = ["\n".join(strings(it)) for it in agent.ask("MAINTASK", *steps, flags=flags).requests]
    own = [text for text in sent if "SUBTASK" in text and "MAINTASK" not in text]
    assert own and all(text.count("marmalade") == 1 for text in own), (agent.name, len(own))


def confirm_in_triage(vault: Vault) -> None:
    vault.env |= {"LC_ALL": "C.UTF-8"}
    with terminal(vault) as window:
        screen = window.start_triage(f"ZIGGURAT_KEY_FILE={shlex.quote(str(vault.key))}")
        assert all(it in screen for it in ("octet", "u32 = 8;", "u32 = 12;", "y confirm")), screen
        window.press("y", until="That was the last one")
        window.press("q", until="1 page to sign")
        window.press("y", until="exit=0")


def released_leaves_them_out(vault: Vault) -> None:
    old = Vault(vault.home / "teammate", tool("released"))
    run("cp", "-r", vault.root, old.root)
    old.attempt("build")
    assert old.found("marmalade") and not old.found("octet") and not old.found("quartermaster")
    vault.sign("--revoke", "--reason", "Old.", vault.page("style"), vault.page("packages"))
    run("cp", "-rT", vault.root / "authorizations", old.root / "authorizations")
    assert not old.found("marmalade")


def main() -> None:
    isolate()
    with scratch() as home:
        project = home / "api"
        run("git", "init", "--quiet", "--initial-branch", "main", project)
        write(project / "log", f"{LOCKFILE}\n")
        write(project / "fail", "cat log >&2; exit 1\n")
        for number in range(100):
            write(project / f"notes/{number}.txt", f"Line {number}.\n")
        commit(project, RETRY)
        vault = vault_for(project, home / "reviewer")
        agents = [kind(home / kind.name, project) for kind in AGENTS]
        commit(project, "// Moved.\n" + RETRY.replace("const", "    const"))
        for agent in agents:
            agent.ask(f"Why {LOCKFILE}?")
            agent.ziggurat(vault, "connect", agent.name, "--install", "--hooks")
            agent.trust_hooks()
            assert "quartermaster" in agent.ask("and then?", resume=True).received, agent.name
            brings_pages(agent)
        assert vault.json("stale", project) == {"stale": []}
        say("a short follow-up was read with the prompt before it")
        say("a file and a failing command each brought their page once; moved lines raised nothing")
        for agent in agents:
            stays_quiet(agent)
        say("a hundred unrelated tool calls brought nothing")
        for agent in agents:
            if agent.name not in ("gemini", "qwen"):
                subagent_gets_the_opening(agent)
        say("a subagent got the opening, in each client that lets a hook give it")

        commit(project, RETRY.replace("8", "12"))
        for agent in agents:
            assert STALE in agent.ask("go on", agent.reading("src/retry.rs")).received
        failed = vault.attempt("stale", project, "--format", "github", "--json")
        assert failed.returncode == 1 and len(json.loads(failed.stdout)["stale"]) == 1, failed
        confirm_in_triage(vault)
        vault.run("stale", project)
        say("changed lines warned each model, failed `stale`, and were confirmed in triage")
        released_leaves_them_out(vault)
        say(
            "the last release leaves out pages with cues, serves the others, and applies revocations"
        )


if __name__ == "__main__":
    main()
