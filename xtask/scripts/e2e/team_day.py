"""A team's day over SSH and HTTP: the README's set-up, then real clients and no Git command."""

import re
import time
from pathlib import Path

from .agent import Agent, isolate
from .agents import AGENTS
from .git_host import PASSWORD, USER, GitHost, git_host
from .host import CHECKOUT, run, say, scratch, tool, wait_for
from .laptop import Laptop
from .scripted_model import Call
from .team import make_key
from .terminal import Terminal, terminal

NEEDS = ("clients", "node", "ip", "tmux", "sshd", "released")

EXAMPLE_URL = "git@example.com:team/memory.git"
QUESTION = "What is the staging kafka broker named?"
NOTE = {"title": "The kafka broker", "text": "The staging kafka broker is named aardvark."}


def found(home: Path, host: GitHost) -> tuple[Laptop, str]:
    """Runs the README's own commands, and returns the line that they print for teammates."""
    founder = Laptop(home, host)
    make_key(home / ".ssh/ziggurat")
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    (commands,) = (
        block.splitlines() for block in blocks if EXAMPLE_URL in block and "init" in block
    )
    assert len(commands) == 3, commands
    url = f"{host.ssh_url}/memory.git"
    printed = [founder.do(command.replace(EXAMPLE_URL, url)) for command in commands]
    (line,) = re.findall(r"(?m)^ziggurat join .*", "".join(printed))
    return founder, line


def join(agent: Agent, host: GitHost, line: str) -> Laptop:
    laptop = Laptop(agent.home, host)
    if agent.name == "codex":
        host.store_password(agent.home)
        line = line.replace(host.ssh_url, host.http_url)
    assert laptop.result(line)["connected"] == [agent.name]
    agent.trust_hooks()
    # Five minutes between syncs would make this check slow.
    agent.env["ZIGGURAT_SYNC_SECONDS"] = "0"
    return laptop


def sign(window: Terminal) -> None:
    window.press("q", until="confirm and sign")
    window.press("y", until="exit=0")
    window.expect("Sent ")


def go_to(window: Terminal, text: str) -> str:
    screen = window.settled() if text in window.settled() else window.press("j")
    assert text in screen, screen
    return screen


def review(founder: Laptop, notes: int) -> None:
    with terminal(founder, 120, 30) as window:
        window.start_triage()
        for done in range(1, notes + 1):
            if "named aardvark" in (screen := window.settled()):
                for claim in ("“claude-code” by claude-code", "publishes its whole source"):
                    assert claim in screen, screen
                window.press("y")
            else:
                window.press("N", until="Why not?")
                window.type_line("We stopped using it.")
            window.expect(f"{done} of {notes} done")
        sign(window)


def reject_and_revoke(founder: Laptop, text: str) -> None:
    """Rejects the one note that waits, and revokes the first page, which must show `text`."""
    with terminal(founder) as window:
        window.start_triage()
        window.press("n", until="That was the last one")
        window.press("/")
        window.press("Enter", until=text)
        window.press("n")
        sign(window)


def revoke(founder: Laptop) -> None:
    """With a rejection in the same receipt, which must not hide it from the last release."""
    founder.do("ziggurat note The pager is named cassowary.")
    reject_and_revoke(founder, "aardvark")


def by_hand(repository: Path, home: Path) -> str:
    """What a teammate finds who has not upgraded, and still clones the vault with Git."""
    run("git", "clone", "--quiet", repository, home / "vault")
    env = {"HOME": str(home), "ZIGGURAT_ROOT": str(home / "vault")}
    env |= {"ZIGGURAT_STATE_DIR": str(home / "state")}
    run(tool("released"), "build", env=env)
    return run(tool("released"), "query", "kafka broker", env=env)


def told(agent: Agent) -> tuple[str, str]:
    """What the person sees at the start of a conversation, and what the model is sent."""
    flags = ["--output-format", "stream-json", "--verbose"] * (agent.name == "claude-code")
    turn = agent.ask("Good morning.", flags=flags)
    return turn.output, turn.received


def settle(*laptops: Laptop) -> None:
    wait_for("the syncs to end", lambda: not any(it.running_syncs() for it in laptops))


def hear(agent: Agent, laptop: Laptop) -> None:
    """A start waits two seconds at most, which a busy machine may need for one connection."""
    agent.ask("Hello.")
    settle(laptop)


def joins_on_a_terminal(home: Path, host: GitHost) -> None:
    with terminal(laptop := Laptop(home, host), 200, 50) as window:
        window.type_line(f'ziggurat join {host.http_url}/memory.git; echo "exit=$?"')
        deadline, answered = time.monotonic() + 120, 0
        while "exit=0" not in (screen := window.settled().rstrip()):
            assert time.monotonic() < deadline and "exit=1" not in screen, screen
            last, lines = screen.splitlines()[-1], len(screen.splitlines())
            for question, answer in (("Username", USER), ("Password", PASSWORD), ("[y/N]", "y")):
                if question in last and lines > answered:
                    answered = lines
                    window.type_line(answer)
        assert "chair" in screen and "will not move by itself" in screen, screen
    assert laptop.result("ziggurat status")["pages"] == 1
    settle(laptop)


def main(home: Path, host: GitHost) -> None:
    repository = host.create("memory.git")
    founder, line = found(home / "chair/home", host)
    agents = [kind(home / kind.name) for kind in AGENTS]
    laptops = [join(agent, host, line) for agent in agents]
    say("the founder typed three commands, and each teammate one, over SSH or HTTP")

    def reachable() -> str:
        return run("git", "log", "--all", "--patch", cwd=repository)

    notes = [(agents[0], NOTE, "aardvark")]
    for agent in agents[2:]:
        word = f"bandicoot-{agent.name}"
        notes.append((agent, {"title": "The dashboard", "text": f"It is named {word}."}, word))
    for agent, note, word in notes:
        turn = agent.ask("Remember that.", Call("submit_note", note))
        assert "awaiting-review" in turn.results[0], turn.results
        wait_for("the note to be pushed", lambda word=word: word in reachable())  # type: ignore[misc]
    assert "aardvark" not in agents[1].ask(QUESTION).received
    settle(*laptops)
    review(founder, len(notes))
    tidings = ("was accepted", "", *["stopped using"] * len(agents[2:]))
    for agent, laptop, news in zip(agents, laptops, tidings, strict=True):
        first, first_sent = told(agent)
        settle(laptop)
        second, second_sent = told(agent)
        assert news in first + second, (first, second)
        assert not re.search("was accepted|stopped using|bandicoot", first_sent + second_sent)
        assert "aardvark" in agent.ask(QUESTION).received, agent.name
    assert "bandicoot" not in reachable() and "dashboard" not in reachable()
    say("an accepted note reached every model; each author was told, and no model was")

    settle(*laptops)
    founder.do("ziggurat sync")
    assert founder.result("ziggurat usage")["pages"][0]["people"] >= 2
    assert "aardvark" in by_hand(repository, home / "before")
    revoke(founder)
    assert "aardvark" not in by_hand(repository, home / "after")
    for agent, laptop in zip(agents, laptops, strict=True):
        hear(agent, laptop)
        assert "aardvark" not in agent.ask(QUESTION).received, agent.name
    say("a revocation reached every laptop, with no command, and the last release applied it")

    settle(*laptops)
    host.answers.clear()
    assert agents[1].ask("Hello.").code == 0 and laptops[1].running_syncs()
    host.answers.set()
    say("while the host hung, Codex answered and ended before the sync that it had started")

    joins_on_a_terminal(home / "visitor/home", host)
    say("on a terminal, join showed the keys, took a password, and said that it then cannot sync")
    settle(founder, *laptops)


if __name__ == "__main__":
    isolate()
    with scratch() as folder, git_host(folder / "host") as served:
        main(folder, served)
