"""Markdown that strangers wrote goes in, and only what was signed comes out."""

import asyncio
import json
import os
import shutil
from pathlib import Path

from mcp import Client

from .client import call, over_stdio
from .host import say, scratch
from .vault import Vault

AT_LEAST = 200
PAGES = 40


def capture_readmes(vault: Vault) -> list[str]:
    cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    files = [it for it in sorted(cargo.glob("registry/src/*/*/README.md")) if it.stat().st_size]
    assert len(files) >= AT_LEAST, f"Cargo's cache has only {len(files)} READMEs; build first"
    for file in files:
        shutil.copyfile(file, vault.root / "inbox" / f"{file.parent.name}.md")
    inbox = len(list(vault.root.glob("inbox/*.md")))
    results = vault.json("ingest", "--all")
    assert len(results) == inbox and not list(vault.root.glob("inbox/*.md"))
    records = [it["source_path"] for it in results if it["status"] == "created"]
    say(f"{inbox} READMEs gave {len(records)} records; the rest were duplicates")
    return records


def body_of(file: Path) -> str:
    return file.read_bytes().decode().split("\n---\n", 1)[1]


async def read_whole(client: Client, citation: str) -> str:
    part, body = {"next_offset": 0}, ""
    while "next_offset" in part:
        part = await call(client, "read_context", citation_id=citation, offset=part["next_offset"])
        body += str(part["body"])
    return body


async def read_back(vault: Vault, pages: list[Path]) -> None:
    signed = {f"knowledge/{page.name}" for page in pages}
    async with Client(over_stdio(vault, "mcp")) as client:
        for page in pages:
            body = body_of(page)
            hits = await call(client, "search_context", query=body[:1000], limit=20)
            assert {hit["path"] for hit in hits} <= signed, json.dumps(hits)
            own = [hit for hit in hits if hit["path"] == f"knowledge/{page.name}"]
            assert own, f"{page.name} is not found by its own first words"
            assert await read_whole(client, own[0]["citation_id"]) == body, page.name


def main() -> None:
    with scratch() as home:
        vault = Vault.create(home)
        records = capture_readmes(vault)
        records.sort(key=lambda record: -(vault.root / record).stat().st_size)
        # Evenly from the longest down, as a long page is read in parts.
        chosen = records[:: len(records) // PAGES][:PAGES]
        drafts = vault.draft(*chosen)
        unsigned = shutil.move(min(drafts.iterdir()), vault.root / "knowledge")
        vault.sign("--allow-hidden", "--from", drafts)

        reasons = vault.reasons()
        assert reasons.pop(f"knowledge/{Path(unsigned).name}"), "an unsigned page was admitted"
        assert len(reasons) == PAGES - 1 and not any(reasons.values()), reasons
        asyncio.run(read_back(vault, [vault.root / path for path in reasons]))
        say(f"the Python SDK found {len(reasons)} signed pages and read each back unchanged")


if __name__ == "__main__":
    main()
