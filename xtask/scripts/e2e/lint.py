"""Every script, and the Python module, is tidy and typed."""

import sys

from .host import CHECKOUT, run, say

FOLDERS = ("xtask/scripts", "crates/python/python", "crates/python/backend")

if __name__ == "__main__":
    for arguments in ("ruff check --no-cache", "ruff format --no-cache --diff", "mypy --strict"):
        run(sys.executable, "-m", *arguments.split(), *FOLDERS, cwd=CHECKOUT)
        say(f"{arguments.split(' --no-cache')[0]} finds nothing")
