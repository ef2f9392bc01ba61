"""On 400 real notes, a compact search averages under 3,000 characters."""

import asyncio
import json
import os
import tomllib
from pathlib import Path
from statistics import mean

from mcp import Client, StdioServerParameters

from .host import say, scratch
from .vault import Vault

NOTES = 400
QUERIES = 50


def crates() -> list[Path]:
    cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    return sorted(cargo.glob("registry/src/*/*/"))


def fill(vault: Vault) -> None:
    """Signs the READMEs in Cargo's cache, and other Markdown from there if they are too few."""
    files = [file for crate in crates() for file in sorted(crate.glob("*.md"))]
    files.sort(key=lambda file: file.name != "README.md")
    usable = {file.read_bytes(): file for file in files if 200 < file.stat().st_size < 20_000}
    (vault.root / "inbox").mkdir(exist_ok=True)
    # A few spare ones, since a draft with a warning is not signed unread.
    for text, file in list(usable.items())[: NOTES + 20]:
        (vault.root / "inbox" / f"{file.parent.name}-{file.name}").write_bytes(text)
    records = [it["source_path"] for it in vault.json("ingest", "--all")]
    vault.sign("--allow-hidden", "--from", vault.draft(*records))
    served = vault.json("status")["served"]
    assert served >= NOTES, f"only {served} notes are served; build the workspace first"


async def sizes(vault: Vault, queries: list[str], *flags: str) -> tuple[float, float]:
    """The mean characters and hits of a search."""
    server = StdioServerParameters(command=str(vault.binary), args=["mcp", *flags], env=vault.env)
    async with Client(server) as client:
        results = [await client.call_tool("search_context", {"query": it}) for it in queries]
    blocks = [[getattr(block, "text", "") for block in it.content] for it in results]
    answers = [json.loads(texts[0]) for texts in blocks]
    hits = [it if isinstance(it, list) else it["hits"] for it in answers]
    return mean(len("".join(texts)) for texts in blocks), mean(map(len, hits))


def main() -> None:
    packages = [tomllib.loads((it / "Cargo.toml").read_text())["package"] for it in crates()]
    queries = [it["description"][:200] for it in packages if it.get("description")]
    queries = queries[:: len(queries) // QUERIES][:QUERIES]
    with scratch() as home:
        vault = Vault.create(home)
        fill(vault)
        compact, hits = asyncio.run(sizes(vault, queries, "--compact"))
        full, _ = asyncio.run(sizes(vault, queries))
    assert hits > 4.5 and compact < 3_000, (hits, compact)
    say(f"{compact:,.0f} characters for {hits:.1f} hits, against {full:,.0f} without --compact")


if __name__ == "__main__":
    main()
