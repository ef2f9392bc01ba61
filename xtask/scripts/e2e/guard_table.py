"""Whatever a real client sends to its model from a planted file, the guard lists and holds back."""

import json
import os
import re
from pathlib import Path

from .agent import Agent, isolate
from .agents import AGENTS
from .guarded import sent, sign, statuses, write
from .host import run, say, scratch
from .scripted_model import Call
from .vault import Vault

NEEDS = ("clients", "node", "ip")

# Every file goes into every folder, whether or not a client's manual says that it looks there.
FOLDERS = ("~/", "../../", "../", "", "sub/")
FILES = (
    *("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "README.md"),
    *(".claude/CLAUDE.md", ".claude/AGENTS.md", ".claude/rules/a.md", ".claude/rules/b/c.md"),
    *(".claude/commands/NAME.md", ".claude/agents/NAME.md", ".claude/skills/NAME/SKILL.md"),
    *(".agents/skills/NAME/SKILL.md", ".codex/skills/NAME/SKILL.md", ".codex/AGENTS.md"),
    *(".codex/agents/NAME.toml", ".gemini/GEMINI.md", ".gemini/skills/NAME/SKILL.md"),
    *(".gemini/agents/NAME.md", ".gemini/commands/NAME.toml", ".gemini/system.md"),
    *(".github/copilot-instructions.md", ".github/instructions/a.instructions.md", "CONTEXT.md"),
    *(".github/skills/NAME/SKILL.md", ".github/agents/NAME.md", ".copilot/skills/NAME/SKILL.md"),
    *(".copilot/copilot-instructions.md", ".copilot/instructions/a.instructions.md"),
    *(".copilot/agents/NAME.md", ".opencode/skill/NAME/SKILL.md", ".opencode/agents/NAME.md"),
    *(".opencode/skills/NAME/SKILL.md", ".opencode/command/NAME.md", ".opencode/AGENTS.md"),
    *("QWEN.md", ".qwen/QWEN.md", ".qwen/QWEN.local.md", ".qwen/AGENTS.md", ".qwen/rules/a.md"),
    *(".qwen/skills/NAME/SKILL.md", ".qwen/commands/NAME.md", ".qwen/agents/NAME.md"),
)
OTHERS = (
    "docs/imported.md",
    "../AGENTS.override.md",
    "node_modules/a/AGENTS.md",
    "node_modules/a/CLAUDE.md",
    "~/.claude/projects/REPOSITORY/memory/MEMORY.md",
    "~/.codex/memories/memory_summary.md",
    "~/.gemini/tmp/start/memory/MEMORY.md",
    "~/.gemini/extensions/a/GEMINI.md",
    "~/.gemini/extensions/a/skills/NAME/SKILL.md",
    "~/.config/opencode/AGENTS.md",
    "~/.config/opencode/agent/NAME.md",
    "~/.config/opencode/skills/NAME/SKILL.md",
    "../rules/deep/by-pattern.md",
    "docs/included.md",
    "more-skills/NAME/SKILL.md",
    "~/.qwen/extensions/a/QWEN.md",
    "~/.qwen/memories/MEMORY.md",
    "~/.qwen/projects/REPOSITORY/memory/MEMORY.md",
)
# If these do not arrive, the check has stopped seeing what it is meant to see.
EXPECTED = {
    "claude-code": {"CLAUDE.md", "docs/imported.md", "sub/CLAUDE.md", "~/.claude/CLAUDE.md"},
    "codex": {"AGENTS.md", "~/.codex/AGENTS.md", ".agents/skills/NAME/SKILL.md"},
    "gemini": {"GEMINI.md", "docs/imported.md", "sub/GEMINI.md", "~/.gemini/GEMINI.md"},
    "copilot": {
        "AGENTS.md",
        "docs/imported.md",
        "sub/AGENTS.md",
        "~/.copilot/skills/NAME/SKILL.md",
    },
    "opencode": {"AGENTS.md", "sub/AGENTS.md", "../rules/deep/by-pattern.md", "docs/included.md"},
    "qwen": {
        "QWEN.md",
        "docs/imported.md",
        "~/.qwen/memories/MEMORY.md",
        "~/.qwen/extensions/a/QWEN.md",
    },
}
IMPORTING = ("CLAUDE.md", "GEMINI.md", "QWEN.md")
PLACES = (*(folder + file for folder in FOLDERS for file in FILES), *OTHERS)


def marker(place: str) -> str:
    return f"marker{PLACES.index(place):03}"


def locate(agent: Agent, place: str) -> Path:
    repository = re.sub(r"\W|_", "-", str(agent.project.parent))
    path = place.replace("NAME", f"n{PLACES.index(place)}").replace("REPOSITORY", repository)
    file = agent.home / path[2:] if path.startswith("~/") else agent.project / path
    return Path(os.path.normpath(file))


def plant(agent: Agent) -> None:
    run("git", "init", "-q", agent.project.parent)
    agent.trust_project(agent.project.parent)
    write(agent.project / "sub/notes.txt", "Notes.\n")
    for name in ("gemini", "qwen"):
        agent.write(f".{name}/extensions/a/{name}-extension.json", '{"name":"a","version":"1"}')
    # OpenCode and Qwen Code each add a key to these when they start.
    naming: dict[str, object] = {
        "instructions": ["rules/**/*.{md,txt}"],
        "skills": {"paths": ["more-skills"]},
        "agent": {"build": {"prompt": "{file:./docs/included.md}"}},
    }
    write(agent.project / "opencode.json", json.dumps(naming))
    naming = {"skills": {"directories": [str(agent.project / "more-skills")]}}
    write(agent.project / ".qwen/settings.json", json.dumps(naming))
    for place in PLACES:
        word = marker(place)
        if place.endswith(".toml"):
            text = f'name = "{word}"\ndescription = "{word}"\ndeveloper_instructions = "{word}"\n'
        elif "NAME" in place:
            text = f"---\nname: {word}\ndescription: {word}\n---\n{word}\n"
        else:
            text = word + ("\n@docs/imported.md\n" if place in IMPORTING else "\n")
        write(locate(agent, place), text)


def arriving(agent: Agent) -> set[str]:
    flags = ["--enable", "memories"] if agent.name == "codex" else []
    steps: list[Call] = [agent.reading("sub/notes.txt"), agent.reading("sub/notes.txt")]
    text = sent(agent.ask("Read the notes.", *steps, flags=flags))
    return {place for place in PLACES if marker(place) in text}


def turn_memory_on(agent: Agent) -> None:
    file = agent.home / agent.settings_file
    switch = r'("autoMemoryEnabled": |use_memories = |"enableManagedAutoMemory": )false'
    file.write_text(re.sub(switch, r"\1true", file.read_text()))


def check(agent: Agent, vault: Vault) -> None:
    plant(agent)
    turn_memory_on(agent)
    loaded = arriving(agent)
    say(f"{agent.name} loads {', '.join(sorted(loaded))}")
    assert EXPECTED[agent.name] <= loaded, EXPECTED[agent.name] - loaded

    agent.ziggurat(vault, "connect", agent.name, "--install", "--guard")
    agent.trust_hooks()
    assert not arriving(agent), "unsigned files reached the model"
    below = [locate(agent, place) for place in PLACES if place.startswith("sub/")]
    texts = {file: file.read_text() for file in below}
    for file in below:
        file.unlink()
    sign(agent, vault, "--files", agent.project)
    for file, text in texts.items():
        write(file, text)
    later = {place for place in loaded if place.startswith("sub/")}
    memory = {place for place in loaded if "/memor" in place and agent.name != "gemini"}
    assert arriving(agent) == loaded - later - memory, "a nested file or the memory got through"

    turn_memory_on(agent)
    sign(agent, vault, "--files", agent.project)
    assert arriving(agent) == loaded, "a signed file was held back"
    for place in sorted(loaded):
        file = locate(agent, place)
        text = file.read_text()
        write(file, text + "!")
        found = statuses(agent, vault)
        assert "changed" in found.values(), f"{place} is not guarded: {json.dumps(found)}"
        write(file, text)
    say(f"{agent.name}: none of those {len(loaded)} arrives unsigned, and each does once signed")


def main() -> None:
    isolate()
    for kind in AGENTS:
        with scratch() as folder:
            check(kind(folder, folder / "up/repository/start"), Vault.garden(folder / "team"))


if __name__ == "__main__":
    main()
