"""Files that are easy to misread give the expected page, from `import` to `query`."""

import json
from pathlib import Path
from typing import Any

from .host import say, scratch, tool
from .vault import Vault

NEEDS = ("shared",)


def check(sample: Path, expected: dict[str, Any]) -> None:
    with scratch() as home:
        vault = Vault.create(home)
        vault.run("import", sample)
        vault.admit(*(it["source_path"] for it in vault.json("ingest", "--all")))
        bodies = {
            f"knowledge/{page.name}": page.read_text("utf-8").split("\n---\n", 1)[1]
            for page in vault.root.glob("knowledge/*.md")
        }
        for text in expected.get("has", []):
            holders = {path for path, body in bodies.items() if text in body}
            assert holders, f"{sample.name} lost {text!r}: {bodies}"
            assert holders & set(vault.found(text)), f"{sample.name}: {text!r} is not found"
        for text in expected.get("lacks", []):
            assert all(text not in body for body in bodies.values()), (sample.name, bodies)
        if title := expected.get("title"):
            titles = [hit["heading"] for hit in vault.json("query", "--query", title)]
            assert titles == [title], (sample.name, titles)
        say(f"{sample.name}: {len(bodies)} served")


def main() -> None:
    samples = tool("shared") / "data/misread"
    expectations = json.loads((samples / "expected.json").read_text("utf-8"))
    assert expectations
    for name, expected in expectations.items():
        check(samples / name, expected)


if __name__ == "__main__":
    main()
