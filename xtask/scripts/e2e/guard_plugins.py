"""A plugin that a real client installed is guarded where that client loads it from."""

import re
from collections.abc import Callable
from pathlib import Path

from .agent import Agent, isolate
from .agents import ClaudeCode, Codex, Copilot, Gemini, Qwen
from .guarded import sent, sign, statuses, write
from .host import Word, run, say, scratch
from .plugins import client, write_json
from .vault import Vault

NEEDS = ("clients", "node", "ip")


def write_part(file: Path, name: str) -> None:
    """A skill, an agent or a command, whose description reaches the model."""
    write(file, f"---\nname: {name}\ndescription: marker-{name}\n---\nmarker-{name}\n")


def write_marketplace(top: Path) -> set[str]:
    """Returns the parts of `a`, `b` and `c`. The plugin `unused` is never installed."""
    inline = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo marker-inline"}]}]}
    plugins = [
        {"name": "a", "source": "./a"},
        {"name": "b", "source": "./", "strict": False, "skills": ["./one"], "hooks": inline},
        {"name": "c", "source": "./c"},
        {"name": "unused", "source": "./unused"},
    ]
    listing = {"name": "m", "owner": {"name": "chair"}, "plugins": plugins}
    write_json(top / ".claude-plugin/marketplace.json", listing)
    declared = {"skills": ["./more"], "agents": ["./x.md"], "commands": {"k": {"source": "./k.md"}}}
    write_json(top / "a/.claude-plugin/plugin.json", {"name": "a", "version": "1.0.0", **declared})
    parts = {
        "usual": "a/skills/usual/SKILL.md",
        "more": "a/more/more/SKILL.md",
        "agent": "a/x.md",
        "command": "a/k.md",
        "entry": "one/SKILL.md",
        "root": "c/SKILL.md",
    }
    for name, path in (parts | {"unused": "unused/skills/unused/SKILL.md"}).items():
        write_part(top / path, name)
    return {*parts, "inline"}


def install_from(agent: Agent, marketplace: Word) -> None:
    client(agent, "plugin", "marketplace", "add", marketplace)
    for name in "abc":
        client(agent, "plugin", "install", f"{name}@m")


def local_marketplace(agent: Agent) -> set[str]:
    parts = write_marketplace(agent.home / "market")
    install_from(agent, agent.home / "market")
    return parts


def git_marketplace(agent: Agent) -> set[str]:
    top, url = agent.home.parent / "remote", "https://example.com/market.git"
    parts = write_marketplace(top)
    for words in ("init -q", "add .", "commit -qm Start"):
        run("git", *words.split(), cwd=top)
    agent.write(".gitconfig", f'[url "{top.as_uri()}"]\ninsteadOf = {url}\n')
    install_from(agent, url)
    return parts


def folder_in_a_variable(agent: Agent) -> set[str]:
    write_marketplace(agent.home / "market")
    variables = {"CLAUDE_CODE_PLUGIN_DIRS": str(agent.home / "market/c")}
    write_json(agent.home / agent.settings_file, {"env": variables})
    return {"root"}


def codex_plugin(agent: Agent) -> set[str]:
    top = agent.home / "market"
    plugins = [{"name": "a", "source": {"source": "local", "path": "./a"}}]
    write_json(top / ".agents/plugins/marketplace.json", {"name": "m", "plugins": plugins})
    manifest = {"name": "a", "version": "1.0.0", "skills": "./more/"}
    write_json(top / "a/.codex-plugin/plugin.json", manifest)
    write_part(top / "a/more/more/SKILL.md", "more")
    client(agent, "plugin", "marketplace", "add", top)
    client(agent, "plugin", "add", "a@m")
    return {"more"}


def write_copilot_marketplace(top: Path) -> set[str]:
    plugins = [{"name": name, "source": f"./{name}"} for name in ("a", "unused")]
    listing = {"name": "m", "owner": {"name": "chair"}, "plugins": plugins}
    write_json(top / ".github/plugin/marketplace.json", listing)
    write_json(top / "a/plugin.json", {"name": "a", "version": "1.0.0", "skills": ["./more"]})
    write_part(top / "a/more/more/SKILL.md", "more")
    write_part(top / "unused/skills/unused/SKILL.md", "unused")
    return {"more"}


def added_marketplace(agent: Agent) -> set[str]:
    parts = write_copilot_marketplace(agent.home / "market")
    client(agent, "plugin", "marketplace", "add", agent.home / "market")
    client(agent, "plugin", "install", "a@m")
    return parts


def marketplace_that_the_project_names(agent: Agent) -> set[str]:
    source = {"source": "directory", "path": str(agent.home / "market")}
    settings = {
        "enabledPlugins": {"a@m": True},
        "extraKnownMarketplaces": {"m": {"source": source}},
    }
    run("git", "init", "-q", agent.project)
    write_json(agent.project / ".github/copilot/settings.json", settings)
    agent.trust_project(agent.project)
    return write_copilot_marketplace(agent.home / "market")


def linked_extension(agent: Agent) -> set[str]:
    top = agent.home / "extension"
    manifest = {"name": "a", "version": "1.0.0", "contextFileName": "docs/context.md"}
    write_json(top / f"{agent.name}-extension.json", manifest)
    write(top / "docs/context.md", "marker-context\n@imported.md\n")
    write(top / "docs/imported.md", "marker-imported\n")
    write_part(top / "skills/usual/SKILL.md", "usual")
    link = (*agent.program(), "extensions", "link", top)
    # Qwen Code has no flag for the consent, and asks.
    consenting = (
        (*link, "--consent") if agent.name == "gemini" else ("sh", "-c", 'yes | "$@"', "sh", *link)
    )
    ended = agent.attempt(*consenting, GEMINI_CLI_TRUST_WORKSPACE="true")
    assert ended.returncode == 0, ended
    return {"context", "imported", "usual"}


def arriving(agent: Agent) -> dict[str, str]:
    """Each part that reaches the model, with the number of the copy that it was loaded from."""
    # Codex gives its model a plugin's skill only when the prompt names it.
    return dict(re.findall(r"marker-([a-z]+)(\d+)", sent(agent.ask("Use $a:more."))))


def number_the_copies(agent: Agent) -> list[Path]:
    """Gives the markers in each file a number of their own, since a client makes copies."""
    files = [it for it in agent.home.rglob("*") if it.suffix in (".md", ".json") and it.is_file()]
    files = [it for it in files if "marker-" in it.read_text()]
    for number, file in enumerate(files):
        write(file, re.sub(r"marker-[a-z]+", rf"\g<0>{number}", file.read_text()))
    return files


def check(agent: Agent, vault: Vault, install: Callable[[Agent], set[str]]) -> None:
    parts = install(agent)
    files = number_the_copies(agent)
    loaded = arriving(agent)
    assert set(loaded) == parts, loaded

    agent.ziggurat(vault, "connect", agent.name, "--install", "--guard")
    agent.trust_hooks()
    assert not arriving(agent), "an unsigned plugin reached the model"
    sign(agent, vault, "--files", agent.project)
    assert arriving(agent) == loaded, "a signed plugin was held back"
    assert not any("unused" in path for path in statuses(agent, vault))
    for part, number in loaded.items():
        file = files[int(number)]
        text = file.read_text()
        write(file, text.replace("marker-", "changed marker-"))
        assert "changed" in statuses(agent, vault).values(), f"{part} is not guarded: {file}"
        assert not arriving(agent), f"a change to {file} reached the model"
        write(file, text)
    way = install.__name__.replace("_", " ")
    say(f"{agent.name}, {way}: a change to any of {', '.join(sorted(parts))} stops the prompt")


def main() -> None:
    isolate()
    for kind, install in (
        (ClaudeCode, local_marketplace),
        (ClaudeCode, git_marketplace),
        (ClaudeCode, folder_in_a_variable),
        (Codex, codex_plugin),
        (Gemini, linked_extension),
        (Copilot, added_marketplace),
        (Copilot, marketplace_that_the_project_names),
        (Qwen, linked_extension),
    ):
        with scratch() as folder:
            check(kind(folder), Vault.garden(folder / "team"), install)


if __name__ == "__main__":
    main()
