"""The official SDKs use the memory server over stdio and HTTP, and the intake server."""

import asyncio
import json
import secrets
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from .client import call, over_stdio
from .host import run, say, scratch, tool
from .server import serve
from .vault import Vault

NEEDS = ("node", "nodepackages")
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


async def use_memory(client: Client, revision: str) -> None:
    assert client.protocol_version == revision
    assert "search_context" in (client.instructions or "")
    tools = (await client.list_tools()).tools
    assert [it.name for it in tools] == [
        "search_context",
        "read_context",
        "list_context",
        "recall_context",
    ]
    for listed in tools:
        assert listed.annotations and listed.annotations.read_only_hint
        assert all(isinstance(it["type"], str) for it in listed.input_schema["properties"].values())
    (hit,) = await call(client, "search_context", query="tomatoes")
    assert (hit["tier"], hit["instruction_authority"]) == ("gold", "none")
    page = await call(client, "read_context", citation_id=hit["citation_id"])
    assert "twelve minutes" in page["body"]
    refusal = await call(client, "search_context", query="tomatoes", limit=21)
    assert refusal["error"]["code"] == "arguments.invalid"


async def tour(vault: Vault, url: str, token: str) -> None:
    for mode, revision in REVISIONS.items():
        async with Client(over_stdio(vault, "mcp"), mode=mode) as client:
            await use_memory(client, revision)
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False
            ) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            await use_memory(client, revision)
        async with Client(over_stdio(vault, "intake"), mode=mode) as client:
            answer = await call(client, "submit_note", title="Gate", text="Locked at dusk.")
            assert answer["status"] == "awaiting-review", json.dumps(answer)


def main() -> None:
    with scratch() as home:
        vault, token, file = Vault.garden(home), secrets.token_hex(32), home / "token"
        file.write_text(token)
        options = ("mcp", "--http", "127.0.0.1:0", "--token-file", str(file))
        with serve(vault, options) as (server, _):
            asyncio.run(tour(vault, server.url, token))
            say(f"Python: {', '.join(REVISIONS.values())}")
            script = Path(__file__).with_suffix(".mjs")
            toured = run(tool("node"), script, vault.binary, server.url, token, env=vault.env)
            say(f"TypeScript: {', '.join(toured.splitlines())}")
        notes = list(vault.root.glob("inbox/agent/*.md"))
        assert len(notes) == len(REVISIONS) + len(toured.splitlines())
        assert not vault.found("dusk")
        say(f"each over stdio and HTTP; their {len(notes)} notes wait in the inbox, unserved")


if __name__ == "__main__":
    main()
