"""Each real client searches and reads pages, and its model gets the text."""

import json
import re
import shlex

from .agent import Agent, isolate
from .agents import AGENTS, ClaudeCode, Codex
from .host import say, scratch
from .scripted_model import Call, Step
from .vault import NOTES, Vault

NEEDS = ("clients", "node", "ip")

# About 25,000 characters, of three bytes each.
LINES = [f"第{number}条 温室の窓は朝に開けて、夕方には必ず閉めること。" for number in range(900)]
GREENHOUSE = "# Greenhouse\n\n" + "\n".join(LINES) + "\n"


def connect(agent: Agent, vault: Vault) -> None:
    """Does what `connect` tells a person to do."""
    printed = agent.ziggurat(vault, "connect", agent.name)
    settings = agent.home / agent.settings_file
    if isinstance(agent, ClaudeCode):
        lines = re.findall(r"claude mcp .*", printed.stderr)
        claude = f'claude() {{ {shlex.quote(str(agent.program()[0]))} "$@"; }}'
        ended = agent.attempt("sh", "-c", "\n".join([claude, *lines]))
        assert lines and ended.returncode == 0, ended
    elif isinstance(agent, Codex):
        settings.write_text(agent.first_settings() + printed.stdout)
    elif agent.name == "copilot":
        settings.with_name("mcp-config.json").write_text(printed.stdout)
    else:
        merged = json.loads(agent.first_settings()) | json.loads(printed.stdout)
        settings.write_text(json.dumps(merged))


def field(name: str, result: str) -> str:
    """A field's value, however the client wrapped or escaped the JSON."""
    found = re.search(rf'{name}\\*":\s*\\*"?([\w./-]+)', result)
    assert found, f"no {name} in {result[:1000]}"
    return found[1]


def read_hit(result: str) -> Call:
    return Call("read_context", {"path": field('"path', result)})


def read_on(result: str) -> Call | None:
    if "next_offset" not in result:
        return None
    offset = int(field("next_offset", result))
    return Call("read_context", {**read_hit(result).arguments, "offset": offset})


def search_and_read(agent: Agent) -> None:
    # Gemini CLI offers its model this argument on every tool, and passes it on.
    ordering = {"wait_for_previous": True} if agent.name == "gemini" else {}
    search = Call("search_context", {"query": "tomatoes", **ordering})
    long_page: list[Step] = [Call("search_context", {"query": "greenhouse"}), read_hit]
    long_page += [read_on] * 20
    turn = agent.ask("When do we water?", search, read_hit, *long_page)
    assert turn.code == 0, turn.output
    hits, page, _, *parts = turn.results
    assert "twelve minutes" in hits and "twelve minutes" in page and "signed_by" in page, (
        turn.results
    )

    bodies = [re.search(r'"body":\s*"(.*?)"', part) for part in parts]
    whole = "".join(json.loads(f'"{body[1]}"') for body in bodies if body)
    assert "\n".join(LINES) in whole, f"the page was cut: {[len(part) for part in parts]}"
    say(f"{agent.name}: its model got a hit, a page, and all {len(parts)} parts of a long page")


def main() -> None:
    isolate()
    with scratch() as home:
        vault = Vault.create(home)
        vault.admit(*vault.capture({**NOTES, "greenhouse": GREENHOUSE}))
        agents = [kind(home / kind.name) for kind in AGENTS]
        for agent in agents:
            connect(agent, vault)
        # Accepting a policy must replace each client's pin, or every search would now be refused.
        with (vault.root / "config/trust.yaml").open("a") as policy:
            policy.write("  max_verification_age_days: 80\n")
        fingerprint = vault.json("trust", "show")["fingerprint"]
        for agent in agents:
            agent.ziggurat(vault, "trust", "accept", fingerprint)
            vault.run("build")
            search_and_read(agent)


if __name__ == "__main__":
    main()
