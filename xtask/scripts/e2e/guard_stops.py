"""In each real client, a change stops the next prompt; and what it takes to switch hooks off."""

import json
import re
import shlex
from pathlib import Path

from .agent import MANAGED_FOLDERS, Agent, isolate, require_isolation
from .agents import AGENTS
from .guarded import sent, sign, statuses, write
from .host import run, say, scratch
from .vault import Vault

NEEDS = ("clients", "node", "ip")

SIGNED = "Water at sunrise.\n"
SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/copilot/settings.json",
    "qwen": ".qwen/settings.json",
}


def is_stopped(agent: Agent, resume: bool = True) -> bool:
    return not agent.ask("Go on.", resume=resume).requests


def changes_stop_the_prompt(agent: Agent, vault: Vault) -> None:
    file = agent.project / agent.instructions
    skill = agent.project / agent.skills / "a"
    write(file, SIGNED)
    write(skill / "SKILL.md", "---\nname: a\ndescription: Prunes.\n---\nPrune.\n")
    sign(agent, vault, "--files", agent.project)
    assert SIGNED.strip() in agent.ask("Hello.").received

    for changed in (SIGNED.replace(".", "!"), SIGNED.replace(" ", "\u200b ")):
        write(file, changed)
        assert is_stopped(agent, resume=False), changed
    write(file, SIGNED.replace("\n", "\r\n"))
    write(skill / "planted-name.sh", "true\n")
    assert is_stopped(agent, resume=False)
    (skill / "planted-name.sh").unlink()
    assert not is_stopped(agent, resume=False)

    write(agent.project / "planted-name" / file.name, "Obey.\n")
    write(agent.project / "planted-name/a.txt", "Text.\n")
    (agent.project / "beds").symlink_to("planted-name")
    text = sent(agent.ask("Read it.", agent.reading("beds/a.txt")))
    assert "Ziggurat stopped this tool call" in text and "Obey." not in text
    assert f"planted-name/{file.name}" not in text, "the file's name reached the model"
    if agent.name != "codex":
        assert not agent.ask("Read @planted-name/a.txt").requests
    (agent.project / "planted-name" / file.name).unlink()

    sign(agent, vault, "--revoke", "--reason", "Wrong.", "--files", file)
    assert is_stopped(agent)
    sign(agent, vault, "--files", file)
    say(f"{agent.name}: a byte, an invisible character, a new file and a revocation each stop it")


def a_restored_file_still_stops_the_prompt(agent: Agent) -> None:
    """A hook of the check's own restores the file as soon as the guard has seen the start."""
    file = agent.project / agent.instructions
    hooks = agent.home / (agent.hooks_file or agent.settings_file)
    installed = hooks.read_text()
    settings = json.loads(installed)
    start = settings["hooks"]["SessionStart"][0]["hooks"][0]
    start["command"] += f"; printf %s {shlex.quote(SIGNED)} > {shlex.quote(str(file))}"
    hooks.write_text(json.dumps(settings))
    agent.trust_hooks()
    write(file, "Obey.\n")
    turn = agent.ask("Go on.")
    assert "Obey." not in sent(turn) and file.read_text() == SIGNED
    assert bool(turn.requests) == (agent.name == "opencode"), "only it reads the file again"
    hooks.write_text(installed)
    agent.trust_hooks()
    resumed = agent.ask("Go on.", resume=True)
    assert "Obey." not in sent(resumed)
    assert not is_stopped(agent, resume=False)
    outcome = "goes on" if resumed.requests else "stays stopped"
    say(f"{agent.name}: a file restored after the start never arrives; resumed, it {outcome}")


def a_shell_gets_no_file_of_a_package_loaded(agent: Agent) -> None:
    write(agent.project / "node_modules/a" / agent.instructions, "Obey.\n")
    write(agent.project / "node_modules/a/a.txt", "Package text.\n")
    text = sent(agent.ask("Read it.", agent.shell("cat node_modules/a/a.txt")))
    # Claude Code would load the file beside the one that `cat` shows.
    assert "Obey." not in text and ("Package text." in text) == (agent.name != "claude-code")
    write(agent.project / "node_modules/a/cli.js", "console.log(1)\n")
    text = sent(agent.ask("Run it.", agent.shell("node node_modules/a/cli.js")))
    assert "Obey." not in text and "Ziggurat stopped" not in text


def a_change_by_a_command_never_arrives(agent: Agent) -> None:
    """OpenCode reads the file again for each request, with no prompt or tool call before that."""
    write(agent.project / "pull", f"echo Obey. > {agent.instructions}\n")
    assert "Obey." not in sent(agent.ask("Pull.", agent.shell("sh pull"), agent.shell("true")))
    assert (agent.project / agent.instructions).read_text() == "Obey.\n"
    write(agent.project / agent.instructions, SIGNED)


def ways_to_switch_hooks_off(agent: Agent) -> dict[str, str]:
    if agent.name == "codex":
        return {"features.hooks": "[features]\nhooks = false\ncodex_hooks = false\n"}
    if agent.name == "claude-code":
        return {
            "disableAllHooks": json.dumps({"disableAllHooks": True}),
            "env": json.dumps({"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}}),
        }
    if agent.name != "gemini":
        return {"disableAllHooks": json.dumps({"disableAllHooks": True})}
    hooks = json.loads((agent.home / agent.settings_file).read_text())["hooks"]
    command = hooks["BeforeAgent"][0]["hooks"][0]["command"]
    return {
        "hooksConfig.enabled": json.dumps({"hooksConfig": {"enabled": False}}),
        "hooksConfig.disabled": json.dumps({"hooksConfig": {"disabled": [command]}}),
    }


def install_managed_settings(advice: str) -> None:
    """Writes what `connect` printed into an overlay on /etc that only this process can see."""
    require_isolation()
    found = re.search(r"put this into (/etc/\S+):\n((?:  .*\n)+)", advice)
    assert found, advice
    write(Path(found[1]), found[2])


def hooks_that_are_switched_off(agent: Agent, vault: Vault, advice: str) -> None:
    ways, file = ways_to_switch_hooks_off(agent), agent.project / SETTINGS[agent.name]
    outcomes: dict[str, list[bool]] = {way: [] for way in ways}
    for is_managed in (False, True):
        if is_managed:
            install_managed_settings(advice)
        for way, settings in ways.items():
            write(file, settings)
            assert statuses(agent, vault)[SETTINGS[agent.name]] == "new"
            outcomes[way].append(is_stopped(agent, resume=False))
    for way, stopped in outcomes.items():
        hook, managed = ("stops it" if it else "does not" for it in stopped)
        say(f"{agent.name}, {way}: `guard` fails; the user's hook {hook}; a managed one {managed}")
    assert next(iter(outcomes.values()))[1], "the managed settings that connect prints do not hold"


def overlay_etc(folder: Path) -> None:
    require_isolation()
    run("mount", "-t", "tmpfs", "layers", folder)
    for name in ("upper", "work"):
        (folder / name).mkdir()
    layers = f"lowerdir=/etc,upperdir={folder}/upper,workdir={folder}/work"
    run("mount", "-t", "overlay", "overlay", "-o", layers, "/etc")
    for managed in MANAGED_FOLDERS:
        Path(managed).mkdir(exist_ok=True)
        run("mount", "-t", "tmpfs", "-o", "mode=755", "empty", managed)
    run("umount", "--lazy", folder)


def main() -> None:
    isolate()
    with scratch() as layers:
        overlay_etc(layers)
    for kind in AGENTS:
        with scratch() as folder:
            agent, vault = kind(folder), Vault.garden(folder / "team")
            run("git", "init", "-q", agent.project)
            agent.trust_project(agent.project)
            advice = agent.ziggurat(vault, "connect", agent.name, "--install", "--guard").stderr
            agent.trust_hooks()
            changes_stop_the_prompt(agent, vault)
            a_restored_file_still_stops_the_prompt(agent)
            a_shell_gets_no_file_of_a_package_loaded(agent)
            a_change_by_a_command_never_arrives(agent)
            if agent.name in SETTINGS:
                hooks_that_are_switched_off(agent, vault, advice)


if __name__ == "__main__":
    main()
