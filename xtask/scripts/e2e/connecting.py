"""Installed hooks go on running through a new install and an upgrade, and `status` knows when not."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .agent import Agent, isolate
from .agents import AGENTS, RELEASED_AGENTS, Copilot
from .guarded import sent, write
from .host import run, say, scratch, tool
from .vault import Vault

NEEDS = ("clients", "node", "ip", "released")

PROMPT = "When do we water the tomatoes?"


def hooks_of(agent: Agent) -> Any:
    file = agent.home / (agent.hooks_file or agent.settings_file)
    return json.loads(file.read_text())["hooks"]


def is_stopped(agent: Agent) -> bool:
    """Whether the guard holds back a prompt, with an unsigned file in the project."""
    return not agent.ask(PROMPT).requests


def status_objects(agent: Agent, vault: Vault) -> bool:
    status = json.loads(agent.ziggurat(vault, "status", "--json").stdout)
    (client,) = status["clients"]
    objects = client["hooks_off"] is not None
    is_calm = "Nothing needs attention" in agent.ziggurat(vault, "status").stdout
    assert is_calm == (not objects and not status["guard_stops"]), status
    return objects


def edit_json(change: Callable[[Any], None]) -> Callable[[str], str]:
    def edited(text: str) -> str:
        settings = json.loads(text)
        change(settings)
        return json.dumps(settings)

    return edited


def disable_ours(settings: Any) -> None:
    command = settings["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
    settings["hooksConfig"] = {"disabled": [command]}


SWITCHES: dict[str, list[Callable[[str], str]]] = {
    "claude-code": [
        edit_json(lambda it: it.update(disableAllHooks=True)),
        edit_json(lambda it: it.update(env={"CLAUDE_CODE_SIMPLE": "1"})),
    ],
    "codex": [
        lambda text: text + "\n[features]\nhooks = false\n",
        lambda text: text.replace("trusted_hash =", "enabled = false\ntrusted_hash ="),
    ],
    "gemini": [
        edit_json(lambda it: it.update(hooksConfig={"enabled": False})),
        edit_json(disable_ours),
    ],
    "copilot": [edit_json(lambda it: it.update(disableAllHooks=True))],
    "opencode": [lambda text: text[:200]],
    "qwen": [
        edit_json(lambda it: it.update(disableAllHooks=True)),
        edit_json(lambda it: it.update(env={"QWEN_CODE_SIMPLE": "1"})),
    ],
}
# Where those apply, if not in the client's main settings.
SWITCH_FILES = {"copilot": Copilot.hooks_file, "opencode": ".config/opencode/plugins/ziggurat.js"}


def install_version(folder: Path, version: str) -> Path:
    """Lays the program out as Homebrew does, removes the other versions, and returns its link."""
    shutil.rmtree(folder / "Cellar", ignore_errors=True)
    real, link = folder / "Cellar" / version / "ziggurat", folder / "bin/ziggurat"
    real.parent.mkdir(parents=True)
    shutil.copy(tool("binary"), real)
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(real)
    return link


def stays_on(home: Path) -> None:
    vault = Vault.garden(home, install_version(home, "1.0"))
    agents = [kind(home / kind.name) for kind in AGENTS]
    for agent in agents:
        write(agent.project / "AGENTS.md", "Nobody signed this.\n")
        agent.ziggurat(vault, "connect", agent.name, "--install", "--guard")
        if agent.name == "codex":
            assert status_objects(agent, vault) and not is_stopped(agent)
        agent.trust_hooks()

    install_version(home, "2.0")
    vault.sign("--revoke", "--reason", "Wrong.", vault.page("compost"))
    (vault.root / vault.page("compost")).unlink()
    vault.change("set", "max_verification_age_days", "80")
    for agent in agents:
        installed = hooks_of(agent)
        agent.ziggurat(vault, "connect", agent.name, "--install", "--intake")
        assert hooks_of(agent) == installed
        assert is_stopped(agent) and not status_objects(agent, vault)
        say(f"{agent.name}: the guard stayed on through an upgrade and a second install")

        settings = agent.home / SWITCH_FILES.get(agent.name, agent.settings_file)
        working = settings.read_text()
        for switch_off in SWITCHES[agent.name]:
            settings.write_text(switch_off(working))
            assert status_objects(agent, vault) and not is_stopped(agent), settings.read_text()
        settings.write_text(working)
        say(f"{agent.name}: `status` objected to each setting under which no hook ran")


def outlasts_the_release(home: Path) -> None:
    program = home / "ziggurat"
    home.mkdir()
    shutil.copy(tool("released"), program)
    vault = Vault.garden(home, program)
    agents = [kind(home / kind.name) for kind in RELEASED_AGENTS]
    for agent in agents:
        agent.ziggurat(vault, "connect", agent.name, "--install", "--hooks", "--intake")
        agent.trust_hooks()
    program.unlink()
    shutil.copy(tool("binary"), program)

    policy = vault.root / "config/trust.yaml"
    pinned = policy.read_text()
    policy.write_text(pinned + "  max_verification_age_days: 1\n")
    as_user = vault.env | {"HOME": str(agents[0].home)}
    assert "trust.pin-mismatch" in agents[0].attempt(program, "build", **as_user).stderr
    policy.write_text(pinned)

    for agent in agents:
        assert "twelve minutes" in sent(agent.ask(PROMPT))
    vault.change("set", "history", "true")
    for agent in agents:
        assert "twelve minutes" in sent(agent.ask(PROMPT))
        installed = hooks_of(agent)
        assert status_objects(agent, vault), "they have no hook for a tool's result"
        agent.ziggurat(vault, "connect", agent.name, "--install")
        # The hooks that it had stay as they are, so Codex runs them until the new ones are trusted.
        assert {event: hooks_of(agent)[event] for event in installed} == installed
        assert "twelve minutes" in sent(agent.ask(PROMPT))
        agent.trust_hooks()
        assert not status_objects(agent, vault)
    assert vault.json("status")["served"] == 2
    say("the last release's settings, state and vault serve on, also after the upgrade to history")

    vault.sign("--revoke", "--reason", "Wrong.", vault.page("watering"))
    for state in ("state", "fresh-state"):
        env = vault.env | {"ZIGGURAT_STATE_DIR": str(home / state)}
        run(tool("released"), "build", env=env)
        assert "twelve" not in run(tool("released"), "query", "tomatoes compost", env=env)
        assert "Saturday" in run(tool("released"), "query", "tomatoes compost", env=env)
    say("the last release still opens them, and applies a revocation that was signed since")


def main() -> None:
    isolate()
    with scratch() as home:
        stays_on(home / "new")
        outlasts_the_release(home / "released")


if __name__ == "__main__":
    main()
