"""In each real Python framework, only what triage accepted reaches another conversation."""

import importlib
import sys

from .agent import isolate
from .host import run, say, scratch, tool

NEEDS = ("wheel", "ip", "tmux")

if __name__ == "__main__":
    isolate()
    with scratch() as home:
        site = str(home / "site")
        run(sys.executable, "-m", "pip", "install", "--no-index", "--target", site, tool("wheel"))
        run(sys.executable, "-m", "mypy.stubtest", "ziggurat._native", cwd=home / "site")
        say("the stubs match the module")
        sys.path.insert(0, site)
        importlib.import_module("e2e.python_gate").main(home)
