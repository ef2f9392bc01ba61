"""The triage screen shows a card whole at 80x24 and 160x50.

With E2E_PICTURES set to a folder, it also saves pictures there. The README's picture is made by
`E2E_PICTURES=docs/images cargo xtask e2e screen`.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

from .host import CHECKOUT, say, scratch
from .terminal import Desk, terminal
from .triage import CORRECTIONS, FACTS, REFUSED

NEEDS = ("tmux",)

CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 17, 14
# The text, the background, and then the six hues of the terminal's palette.
LIGHT = ("#24292f", "#ffffff", "#cf222e", "#116329", "#7d4e00", "#0969da", "#8250df", "#1b7c83")
DARK = ("#e6edf3", "#0d1117", "#ff7b72", "#3fb950", "#d29922", "#58a6ff", "#bc8cff", "#39c5cf")


@dataclass(frozen=True)
class Pen:
    colour: int = 0
    bold: bool = False
    dim: bool = False
    reverse: bool = False

    def after(self, codes: str) -> "Pen":
        pen = self
        for code in map(int, re.sub(r"38;5;(\d)\b", r"3\1", codes or "0").split(";")):
            pen = {
                0: Pen(),
                1: replace(pen, bold=True),
                2: replace(pen, dim=True),
                7: replace(pen, reverse=True),
                22: replace(pen, bold=False, dim=False),
                27: replace(pen, reverse=False),
                39: replace(pen, colour=0),
            }.get(code, replace(pen, colour=code - 29) if 31 <= code <= 36 else pen)
        return pen


def shapes(captured: str) -> Iterator[str]:
    pen = Pen()
    for row, line in enumerate(captured.splitlines()):
        column, top = 0, MARGIN + row * CELL_HEIGHT
        for place, piece in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
            if place % 2:
                pen = pen.after(piece)
                continue
            left, ink = MARGIN + column * CELL_WIDTH, 1 if pen.reverse else pen.colour
            if pen.reverse and piece:
                size = f'width="{len(piece) * CELL_WIDTH:.1f}" height="{CELL_HEIGHT}"'
                yield f'<rect class="c{pen.colour}" x="{left:.1f}" y="{top}" {size}/>'
            classes = f"c{ink}{' b' * pen.bold}{' d' * pen.dim}"
            # Each word is placed by itself, so that the columns line up in any font.
            for word in re.finditer(r"[!-~]+|─+|\S", piece):
                start = f'x="{left + word.start() * CELL_WIDTH:.1f}" y="{top + 13}"'
                yield f'<text class="{classes}" {start}>{escape(word[0])}</text>'
            column += len(piece)


def picture(captured: str, columns: int, rows: int) -> str:
    """The screen as an SVG that follows its reader's light or dark theme."""
    light, dark = (
        "".join(f".c{number}{{fill:{colour}}}" for number, colour in enumerate(palette))
        for palette in (LIGHT, DARK)
    )
    style = (
        "text{font:14px 'DejaVu Sans Mono',Menlo,monospace}.b{font-weight:bold}.d{opacity:.6}"
        f"{light}@media(prefers-color-scheme:dark){{{dark}}}"
    )
    width, height = columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN
    size = f'width="{width:.0f}" height="{height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}><style>{style}</style>\n'
        f'<rect class="c1" {size} rx="8"/>\n{"".join(shapes(captured))}\n</svg>\n'
    )


def main() -> None:
    with scratch() as home, terminal(desk := Desk(home)) as window:
        desk.note("Node version", FACTS["Node version"])
        window.start_triage()
        window.press("y")
        window.press("q")
        window.sign()
        for title in ("Currency", "Currency", "Deploy window", "Flaky tests", "Migrations"):
            desk.note(title, FACTS[title], project="payments")
        desk.note("Node 22", CORRECTIONS["Node 22"], project="payments")
        for title in ("On-call", "Pagination", "Progress", "Registry login", "Setup step"):
            desk.note(title, (FACTS | REFUSED)[title])
        window.start_triage()
        for key in "yyny":
            window.press(key)

        for columns, rows in ((80, 24), (160, 50), (96, 20)):
            window.resize(columns, rows)
            screen = window.expect("╭" + " Queue ".ljust(min(columns * 3 // 10, 44) - 2, "─") + "╮")
            for shown in ("Node 22 LTS", "claude-code", "payments", "Similar to", "q finish"):
                assert shown in window.settled(), f"{shown} is not on\n{screen}"
        say("the text, its origin, its warning and the keys are on screen at each size")
        if folder := os.environ.get("E2E_PICTURES"):
            drawn = picture(window.tmux("capture-pane", "-peN"), columns, rows)
            (CHECKOUT / folder / "triage.svg").write_text(drawn, "utf-8")


if __name__ == "__main__":
    main()
