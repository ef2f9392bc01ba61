"""How to run each real client."""

import json
import os
from pathlib import Path

from .agent import Agent
from .codex_server import codex_server
from .host import Word, tool
from .scripted_model import Call, Json


def installed(pattern: str) -> Path:
    return next((tool("clients") / "node_modules").glob(pattern))


class ClaudeCode(Agent):
    name, settings_file = "claude-code", ".claude/settings.json"
    instructions, own_instructions, skills = "CLAUDE.md", ".claude/CLAUDE.md", ".claude/skills"

    def first_settings(self) -> str:
        allowed = ["mcp__ziggurat", "mcp__ziggurat-intake", "Bash", "Read", "Skill"]
        return json.dumps({"permissions": {"allow": allowed}}, indent=2) + "\n"

    def program(self) -> list[Word]:
        return [installed("@anthropic-ai/claude-code-*/claude")]

    def invocation(
        self, url: str, prompt: str, resume: bool, fork: bool
    ) -> tuple[list[str], dict[str, str]]:
        variables = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "ENABLE_TOOL_SEARCH": "false",  # Otherwise the model must first ask for the tools.
        }
        earlier = ["--continue", "--fork-session"] if fork else ["--continue"] if resume else []
        return ["-p", prompt, *earlier], variables

    def reading(self, path: str) -> Call:
        return Call("Read", {"file_path": str(self.project / path)})

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})


class Codex(Agent):
    name, settings_file = "codex", ".codex/config.toml"
    hooks_file, own_instructions = ".codex/hooks.json", ".codex/AGENTS.md"

    def first_settings(self) -> str:
        return '# The model is scripted.\nmodel = "scripted"\n'

    def program(self) -> list[Word]:
        return [tool("node"), installed("@openai/codex/bin/codex.js")]

    def invocation(
        self, url: str, prompt: str, resume: bool, fork: bool
    ) -> tuple[list[str], dict[str, str]]:
        provider = f'{{name = "scripted", base_url = "{url}/v1", wire_api = "responses"}}'
        earlier = (
            ["fork", self.last_conversation()] if fork else ["resume", "--last"] if resume else []
        )
        arguments = ["exec", *earlier, "--skip-git-repo-check"]
        arguments += ["-c", "model_provider=scripted", "-c", f"model_providers.scripted={provider}"]
        # Nobody is there to approve a call, and the namespaces confine the client.
        return [*arguments, "--dangerously-bypass-approvals-and-sandbox", prompt], {}

    def reading(self, path: str) -> Call:
        return self.shell(f"cat {path}")

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def trust_project(self, top: Path) -> None:
        with (self.home / self.settings_file).open("a") as settings:
            settings.write(f'\n[projects."{top}"]\ntrust_level = "trusted"\n')

    def last_conversation(self) -> str:
        transcripts = (self.home / ".codex/sessions").rglob("*.jsonl")
        with max(transcripts, key=os.path.getmtime).open() as last:
            return str(json.loads(last.readline())["payload"]["id"])

    def hooks(self) -> list[Json]:
        """Each hook as Codex sees it, with `key`, `currentHash`, `trustStatus` and `enabled`."""
        with codex_server(self.program(), self.project, self.env) as call:
            return list(call("hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"])

    def trust_hooks(self) -> None:
        """Has Codex record its trust in each hook, as its `/hooks` screen does."""
        trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        edit = {"keyPath": "hooks.state", "value": trusted, "mergeStrategy": "upsert"}
        with codex_server(self.program(), self.project, self.env) as call:
            call("config/batchWrite", {"edits": [edit]})


class Gemini(Agent):
    name, settings_file = "gemini", ".gemini/settings.json"
    instructions, own_instructions = "GEMINI.md", ".gemini/GEMINI.md"
    can_fork = False

    def first_settings(self) -> str:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        return json.dumps(settings, indent=2) + "\n"

    def program(self) -> list[Word]:
        return [tool("node"), installed("@google/gemini-cli/bundle/gemini.js")]

    def invocation(
        self, url: str, prompt: str, resume: bool, fork: bool
    ) -> tuple[list[str], dict[str, str]]:
        variables = {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "unused",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "NODE_COMPILE_CACHE": str(tool("clients") / "node-cache"),
        }
        # With a model named, the client does not first ask which model to use.
        arguments = ["--model", "gemini-2.5-pro", "--yolo", "-p", prompt]
        return [*arguments, *(["--resume", "latest"] if resume else [])], variables

    def reading(self, path: str) -> Call:
        return Call("read_file", {"file_path": str(self.project / path)})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})


class Copilot(Agent):
    name, settings_file = "copilot", ".copilot/settings.json"
    hooks_file = ".copilot/hooks/ziggurat.json"
    own_instructions = ".copilot/copilot-instructions.md"
    can_fork = False

    def __init__(self, folder: Path, project: Path | None = None) -> None:
        super().__init__(folder, project)
        self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        # It unpacks 235 MB of itself on its first start, so every check shares that copy.
        self.env["COPILOT_CACHE_HOME"] = str(tool("clients") / "copilot-cache")

    def first_settings(self) -> str:
        return json.dumps({"banner": "never"}, indent=2) + "\n"

    def program(self) -> list[Word]:
        return [installed("@github/copilot-*/copilot")]

    def invocation(
        self, url: str, prompt: str, resume: bool, fork: bool
    ) -> tuple[list[str], dict[str, str]]:
        variables = {
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": "unused",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }
        return ["-p", prompt, "--allow-all", *(["--continue"] if resume else [])], variables

    def reading(self, path: str) -> Call:
        return Call("view", {"path": str(self.project / path)})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def trust_project(self, top: Path) -> None:
        self.write(".copilot/config.json", json.dumps({"trustedFolders": [str(top)]}))


class OpenCode(Agent):
    name, settings_file = "opencode", ".config/opencode/opencode.json"
    hooks_file = ".config/opencode/plugins/ziggurat.json"
    own_instructions = ".config/opencode/AGENTS.md"

    def __init__(self, folder: Path, project: Path | None = None) -> None:
        super().__init__(folder, project)
        for job in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD"):
            self.env[f"OPENCODE_DISABLE_{job}"] = "1"
        # With any plugin it waits for an npm install, which must seem done, or fail at once.
        self.env["npm_config_offline"] = "true"
        (self.home / ".config/opencode/node_modules").mkdir()
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        self.write(".config/opencode/package-lock.json", json.dumps(lock))

    def first_settings(self) -> str:
        settings = {"$schema": "https://opencode.ai/config.json", "permission": "allow"}
        return json.dumps(settings, indent=2) + "\n"

    def program(self) -> list[Word]:
        return [installed("opencode-linux-*64/bin/opencode")]

    def invocation(
        self, url: str, prompt: str, resume: bool, fork: bool
    ) -> tuple[list[str], dict[str, str]]:
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{url}/v1", "apiKey": "unused"},
            "models": {"scripted": {"limit": {"context": 1_000_000, "output": 8_000}}},
        }
        settings: Json = {"provider": {"scripted": provider}, "enabled_providers": ["scripted"]}
        settings |= {"model": "scripted/scripted", "snapshot": False}
        earlier = ["--continue", "--fork"] if fork else ["--continue"] if resume else []
        # It would put quotes around an argument that has a space.
        arguments = ["run", *earlier, *prompt.split(" ")]
        return arguments, {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)}

    def reading(self, path: str) -> Call:
        return Call("read", {"filePath": str(self.project / path)})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})


class Qwen(Agent):
    name, settings_file = "qwen", ".qwen/settings.json"
    instructions, own_instructions = "QWEN.md", ".qwen/QWEN.md"

    def first_settings(self) -> str:
        settings = {
            "$version": 4,
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            # Its memory's own requests have tools, and would pass for the conversation's.
            "memory": {"enableManagedAutoMemory": False},
            "tools": {"useRipgrep": False},
        }
        return json.dumps(settings, indent=2) + "\n"

    def program(self) -> list[Word]:
        return [tool("node"), installed("@qwen-code/qwen-code/cli.js")]

    def invocation(
        self, url: str, prompt: str, resume: bool, fork: bool
    ) -> tuple[list[str], dict[str, str]]:
        variables = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "unused",
            "ANTHROPIC_MODEL": "scripted",
            "QWEN_CODE_NO_RELAUNCH": "true",
            "NODE_COMPILE_CACHE": str(tool("clients") / "node-cache"),
        }
        earlier = ["--continue", "--fork-session"] if fork else ["--continue"] if resume else []
        return ["--auth-type", "anthropic", "--yolo", "-p", prompt, *earlier], variables

    def reading(self, path: str) -> Call:
        return Call("read_file", {"file_path": str(self.project / path)})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})


# The last release knows only these.
RELEASED_AGENTS: tuple[type[Agent], ...] = (ClaudeCode, Codex, Gemini)
ALL_AGENTS: tuple[type[Agent], ...] = (*RELEASED_AGENTS, Copilot, OpenCode, Qwen)
# To try a change in some of them, name those in E2E_AGENTS.
NAMED_AGENTS = [it for it in ALL_AGENTS if it.name in os.environ.get("E2E_AGENTS", "").split()]
AGENTS = NAMED_AGENTS or list(ALL_AGENTS)
