"""Sample exports give the expected records, with the text to keep and none of that to drop."""

import json

from .host import say, scratch, tool
from .vault import Vault

NEEDS = ("shared",)


def main() -> None:
    samples = tool("shared") / "data/exports"
    expectations = json.loads((samples / "expected.json").read_text())
    assert expectations
    for name, expected in expectations.items():
        with scratch() as home:
            vault = Vault(home)
            vault.run("init")
            vault.run("import", samples / name)
            records = {it["source_path"] for it in vault.json("ingest", "--all")}
            assert len(records) == expected["records"], (name, records)
            text = "\n".join((vault.root / record).read_text("utf-8") for record in records)
            lost = [it for it in expected["must_contain"] if it not in text]
            leaked = [it for it in expected["must_not_contain"] if it in text]
            assert not lost and not leaked, f"{name} lost {lost} and leaked {leaked}"
            assert vault.json("import", samples / name)["written"] == []
            say(f"{name}: {len(records)} records, and none on a second import")


if __name__ == "__main__":
    main()
