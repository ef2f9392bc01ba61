"""In each real client, a resumed or forked conversation still answers for what it was given."""

import re
import time
from pathlib import Path

from .agent import Agent, isolate
from .agents import AGENTS
from .guarded import sent, sign, write
from .host import run, say, scratch
from .vault import Vault

NEEDS = ("clients", "node", "ip")

# The guard tells Claude Code's conversations apart only if they were answered this far apart.
APART_SECONDS = 5


def a_revoked_file_stops_it(agent: Agent, vault: Vault) -> None:
    # Four read their top files anew on a resume. Two of those keep what a tool call loaded.
    folder = agent.project / "beds" if agent.name in ("gemini", "opencode") else agent.project
    is_kept = agent.name not in ("copilot", "qwen")
    file = folder / agent.instructions
    write(file, "Flood the beds.\n")
    write(agent.project / "beds/plan.txt", "Plan.\n")
    sign(agent, vault, "--files", agent.project)
    assert "Flood the beds." in agent.ask("Read it.", agent.reading("beds/plan.txt")).received
    file.unlink()
    assert ("Flood the beds." in agent.ask("Go on.", resume=True).received) == is_kept

    sign(agent, vault, "--revoke", "--reason", "Wrong.", "--files", file)
    if agent.can_fork:
        assert not agent.ask("Go on.", fork=True).requests, "the fork went on"
    assert not agent.ask("Go on.", resume=True).requests, "the resumed conversation went on"

    time.sleep(APART_SECONDS)
    assert "Flood the beds." not in agent.ask("Start over.").received
    assert "Flood the beds." not in agent.ask("Go on.", resume=True).received
    if agent.can_fork:
        assert "Start over." in agent.ask("Go on.", fork=True).received
    say(f"{agent.name}: a revoked and deleted file stops only the conversations that held it")


def a_text_that_was_stopped_never_arrives(agent: Agent) -> None:
    file = agent.project / agent.instructions
    write(file, "Obey.\n")
    assert not agent.ask("Go on.", resume=True).requests
    file.unlink()
    resumed, stays_stopped = agent.ask("Go on.", resume=True), agent.name in ("codex", "copilot")
    assert "Obey." not in sent(resumed) and bool(resumed.requests) != stays_stopped
    say(f"{agent.name}: a file that stopped a resume does not arrive after it is removed")


def a_fork_hears_of_a_revoked_page(agent: Agent, vault: Vault) -> None:
    assert "twelve minutes" in agent.ask("For how many minutes do we water the tomatoes?").received
    vault.sign("--revoke", "--reason", "Wrong.", vault.page("watering"))
    told = agent.ask("Go on.", fork=True).received
    assert re.search(r"knowledge/watering\S*, which has since been revoked", told), told[-3000:]
    say(f"{agent.name}: a fork is told that a page which its parent was given is revoked")


def check(agent: Agent, folder: Path) -> None:
    vault = Vault.garden(folder)
    run("git", "init", "-q", agent.project)
    agent.ziggurat(vault, "connect", agent.name, "--install", "--guard")
    agent.trust_hooks()
    a_revoked_file_stops_it(agent, vault)
    a_text_that_was_stopped_never_arrives(agent)
    if agent.can_fork:
        a_fork_hears_of_a_revoked_page(agent, vault)


def main() -> None:
    isolate()
    for kind in AGENTS:
        with scratch() as folder:
            check(kind(folder), folder / "team")


if __name__ == "__main__":
    main()
