"""The standard workload, written with no use of the product, builds whole."""

import sys
from pathlib import Path

from .host import run, say, scratch, tool
from .vault import Vault

NEEDS = ("shared",)
PAGES = 1000


def build_workload(home: Path) -> tuple[Vault, list[str]]:
    """The built vault, and its queries."""
    vault = Vault(home)
    run(sys.executable, tool("shared") / "tools/make_vault.py", vault.root, str(PAGES))
    built = vault.json("build", "--strict")
    assert built["gold_chunks"] == PAGES and not built["rejected_corpus_entries"]
    return vault, (vault.root / "queries.txt").read_text().splitlines()


if __name__ == "__main__":
    with scratch() as folder:
        workload, queries = build_workload(folder)
        assert workload.found(queries[0])
        say(f"{PAGES} pages are Gold, and a query finds some")
