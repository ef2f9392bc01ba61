"""Signed memory for the OpenAI Agents SDK.

    agent = Agent("helper", instructions=instructions(vault, "Be brief."), tools=tools(vault))

Memory goes into each call to the model, and never into a session. So a revoked page is gone from
the next call.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from agents import Agent, FunctionTool, RunContextWrapper, Tool

from ._context import context
from ._native import Vault

__all__ = ["instructions", "tools"]


def instructions(
    vault: Vault, own: str = ""
) -> Callable[[RunContextWrapper[Any], Agent[Any]], Awaitable[str]]:
    """Your `own` instructions and then the memory, which is recalled before each model call."""

    async def recalled(run: RunContextWrapper[Any], agent: Agent[Any]) -> str:
        messages = [item for item in run.turn_input if "role" in item]
        # A handoff may fold the whole conversation into one message of the assistant's.
        asked = [item for item in messages if item.get("role") == "user"] or messages[-1:]
        prompts = [_text_of(item) for item in asked]
        memory = await asyncio.to_thread(context, vault, prompts)
        return "\n\n".join(filter(None, [own, memory]))

    return recalled


def tools(vault: Vault) -> list[Tool]:
    """Tools that search, read and list signed pages, and one that suggests a note."""

    def tool(name: str, description: str, schema: str) -> Tool:
        async def call(run: object, arguments: str) -> str:
            _, result = await asyncio.to_thread(vault._call_tool, name, arguments)
            return result

        # A strict schema cannot have optional arguments.
        return FunctionTool(name, description, json.loads(schema), call, strict_json_schema=False)

    return [tool(*definition) for definition in vault._tools()]


def _text_of(message: Mapping[str, Any]) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)
