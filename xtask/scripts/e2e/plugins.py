"""A plugin with two skills, which each real client installs with its own commands."""

import json
from pathlib import Path

from .agent import Agent
from .guarded import write
from .host import Word, run
from .scripted_model import Call

MARKETPLACE_URL = "https://example.com/market.git"


def write_json(file: Path, value: object) -> None:
    write(file, json.dumps(value))


def client(agent: Agent, *arguments: Word) -> None:
    ended = agent.attempt(*agent.program(), *arguments, GEMINI_CLI_TRUST_WORKSPACE="true")
    assert ended.returncode == 0, ended


class Plugin:
    """It is called `kit`. The text of its skill `sow` says which version it is."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.version = agent, 0
        self.marketplace = agent.home.parent / "market"
        self.source = self.marketplace / "kit"

    def release(self) -> None:
        self.version += 1
        manifest = {"name": "kit", "version": f"{self.version}.0.0"}
        for name in (
            ".claude-plugin/plugin",
            ".codex-plugin/plugin",
            "gemini-extension",
            "qwen-extension",
        ):
            write_json(self.source / f"{name}.json", manifest)
        for name, text in (("sow", f"PRIVATE version {self.version}"), ("hoe", "stays the same")):
            header = f"---\nname: {name}\ndescription: Can {name}.\n---\n"
            write(self.source / f"skills/{name}/SKILL.md", f"{header}{text}\n")
        listing = {"name": "m", "owner": {"name": "chair"}}
        for folder, source in (
            (".claude-plugin", "./kit"),
            (".agents/plugins", {"source": "local", "path": "./kit"}),
        ):
            entries = {"plugins": [{"name": "kit", "source": source}]}
            write_json(self.marketplace / folder / "marketplace.json", listing | entries)
        for words in ("init -q", "add .", "commit -qm Release"):
            run("git", *words.split(), cwd=self.marketplace)

    def command(self, claude_code: str, codex: str, gemini: str) -> None:
        """Runs this client's commands, which have `;` between them."""
        by_name = {"claude-code": claude_code, "codex": codex, "gemini": gemini}
        lines = (by_name | {"copilot": claude_code, "qwen": gemini})[self.agent.name]
        for line in filter(None, lines.split(";")):
            client(self.agent, *line.split())

    def install(self) -> None:
        self.release()
        with (self.agent.home / ".gitconfig").open("a") as settings:
            settings.write(f'[url "{self.marketplace.as_uri()}"]\ninsteadOf = {MARKETPLACE_URL}\n')
        self.command(
            f"plugin marketplace add {MARKETPLACE_URL}; plugin install kit@m",
            f"plugin marketplace add {self.marketplace}; plugin add kit@m",
            f"extensions install {self.source} --consent",
        )

    def update(self) -> None:
        self.release()
        self.command(
            "plugin marketplace update m; plugin update kit@m",
            "plugin add kit@m",
            f"extensions uninstall kit; extensions install {self.source} --consent",
        )

    def disable(self) -> None:
        self.command("plugin disable kit@m", "", "extensions disable kit --scope workspace")
        if self.agent.name == "codex":
            file = self.agent.home / self.agent.settings_file
            switch = '[plugins."kit@m"]\nenabled = '
            write(file, file.read_text().replace(f"{switch}true", f"{switch}false"))

    def remove(self) -> None:
        self.command("plugin uninstall kit@m", "plugin remove kit@m", "extensions uninstall kit")

    def use(self) -> tuple[str, *tuple[Call, ...]]:
        """A prompt, and the calls after it, that bring the text of `sow` to the model."""
        if self.agent.name == "gemini":
            return "Sow.", Call("activate_skill", {"name": "sow"})
        if self.agent.name in ("copilot", "qwen"):
            return "Sow.", Call(
                "skill", {"skill": "kit:sow" if self.agent.name == "qwen" else "sow"}
            )
        return ("Use $kit:sow." if self.agent.name == "codex" else "/kit:sow",)

    def loaded_skill(self) -> Path:
        cached = f"plugins/cache/m/kit/{self.version}.0.0"
        folder = {
            "claude-code": f".claude/{cached}",
            "codex": f".codex/{cached}",
            "gemini": ".gemini/extensions/kit",
            "copilot": ".copilot/installed-plugins/m/kit",
            "qwen": ".qwen/extensions/kit",
        }[self.agent.name]
        return self.agent.home / folder / "skills/sow/SKILL.md"
