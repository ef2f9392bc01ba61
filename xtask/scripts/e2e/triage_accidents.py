"""Hostile notes, bad editors, small windows and kills leave the terminal and the answers whole."""

import os
import signal
from pathlib import Path

from .host import run, say, scratch, wait_for
from .terminal import PASSPHRASE, PROMPT, Desk, Terminal, terminal

NEEDS = ("tmux",)

HOSTILE = "\x1b]2;taken\x07\x1b[2J \u202eright to left שלום 漢字 $(touch ran) `touch ran`"


def hostile_notes(desk: Desk, window: Terminal) -> None:
    desk.note("1 '; touch ran; '", HOSTILE)
    desk.note("2 Wide", "word " * 200_000 + "the end")
    desk.note("3 Huge", ("a" * 1023 + "\n") * 4096)
    screen = window.start_triage("EDITOR=cat")
    assert "<U+001B>]2;taken<U+0007>" in screen and "<U+202E>" in screen, screen
    window.press("e", until="code --wait")
    window.press("Y", until="2 Wide ─")
    window.press("End", until="the end")
    window.press("s", until="Cannot be accepted")
    window.press("Y", until="This cannot be signed")
    window.press("n")
    window.press("q")
    window.sign()
    assert window.tmux("display", "-p", "#{pane_title}").strip() != "taken"
    assert not list(desk.home.rglob("ran")) and len(desk.served()) == 1
    say("escape codes, a megabyte line and a 4 MiB note stay text")


def bad_editors(desk: Desk, window: Terminal) -> None:
    desk.note("Hoses", "On the wall.")
    for editor, outcome in (
        ("false", "The editor failed"),
        ("no-such-editor", "The editor failed"),
        ("'sed -i -e s/wall/hook/ -e s/^type:/type:\\ a:/'", "not a valid page"),
        ("'sed -i s/^type:\\ a:/type:/'", "On the hook."),
    ):
        window.start_triage(f"EDITOR={editor}")
        window.press("e", until=outcome)
        window.press("C-c", until="exit=1")
    assert window.is_restored()
    say("an editor that fails or leaves invalid YAML loses no edit")
    window.start_triage("EDITOR='tty >>'")
    window.press("e", until="/dev/pts/")
    window.press("C-c", until="exit=1")
    say("an editor is given the terminal's own device, and not its alias")


def small_windows_and_pastes(desk: Desk, window: Terminal) -> None:
    desk.note("Hoses", "On the wall.")
    window.start_triage("NO_COLOR=1")
    assert "\x1b[3" not in window.tmux("capture-pane", "-pe").replace("\x1b[39m", "")
    window.tmux("set-buffer", "yyy")
    window.tmux("paste-buffer", "-p")
    for columns, rows, shown in ((20, 5, "Too small"), (40, 16, "On the wall"), (2, 2, "")):
        window.resize(columns, rows)
        window.expect(shown)
    window.resize(20, 5)
    window.expect("Too small")
    window.tmux("send-keys", "y")
    window.resize(160, 50)
    window.expect("0 of 1 done")
    say("a paste, or a key in a window too small to show the note, answers nothing")


def triage_process(window: Terminal) -> int:
    """The one triage below this window's shell."""
    below = [window.tmux("display", "-p", "#{pane_pid}").strip()]
    for parent in below:
        if Path(f"/proc/{parent}/exe").resolve() == window.desk.binary.resolve():
            return int(parent)
        below += run("sh", "-c", f"pgrep -P {parent} || true").split()
    raise AssertionError("triage is not running")


def kills(desk: Desk, window: Terminal) -> None:
    endings = (signal.SIGTERM, signal.SIGINT, signal.SIGKILL)
    for title in ("Apples", "Beans", "Chard"):
        desk.note(title, f"{title} are ripe.")
    for done, ending in enumerate(endings):
        assert f"{done} of 3 done" in window.start_triage()
        window.press("y")
        os.kill(triage_process(window), ending)
        # After SIGINT, the shell drops the rest of its line.
        window.expect(PROMPT if ending == signal.SIGINT else "exit=1")
        assert window.is_restored()

    window.start_triage()
    window.press("q")
    window.press("y", until="Enter passphrase")
    window.type_line("wrong")
    window.expect("exit=")
    assert not desk.served()
    window.start_triage()
    window.press("q", until="3 pages to sign")
    window.sign()
    assert len(desk.served()) == 3
    say("kills and a wrong passphrase restore the terminal, move nothing and lose no answer")


def quitting_a_request(desk: Desk, window: Terminal) -> None:
    drafts = desk.draft(*desk.capture({name: f"{name} are ripe.\n" for name in "abc"}))
    window.type_line(f'eval "$({desk.binary} request --reviewer chair --from {drafts})"')
    assert "retrieval_eligible" not in window.expect("(1/3) Admit")
    for answer, prompt in (("y", "(2/3) Admit"), ("q", "Enter passphrase")):
        window.type_line(answer)
        window.expect(prompt)
    window.type_line(PASSPHRASE)
    wait_for("the receipt", lambda: list(desk.root.glob("authorizations/decisions/*.json")))
    assert len(desk.served()) == 1
    say("request shows its progress, and keeps the answers so far when it is quit")


def main() -> None:
    scenes = (hostile_notes, bad_editors, small_windows_and_pastes, kills, quitting_a_request)
    for scene in scenes:
        with scratch() as home, terminal(desk := Desk(home)) as window:
            scene(desk, window)


if __name__ == "__main__":
    main()
