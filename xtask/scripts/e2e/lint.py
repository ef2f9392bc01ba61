"""Every script is tidy and typed."""

import sys

from .host import CHECKOUT, run, say

if __name__ == "__main__":
    for arguments in (
        "ruff check --no-cache --line-length 100",
        "ruff format --no-cache --line-length 100 --diff",
        "mypy --strict",
    ):
        run(sys.executable, "-m", *arguments.split(), ".", cwd=CHECKOUT / "xtask/scripts")
        say(f"{arguments.split(' --no-cache')[0]} finds nothing")
