"""Signed memory for LangChain and LangGraph agents.

    agent = create_agent(model, middleware=[MemoryMiddleware(vault)])

Memory goes into each call to the model, and never into the graph's state. So no checkpoint holds
it, and a revoked page is gone from the next call.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import (
    HumanMessage,
    MessageLikeRepresentation,
    SystemMessage,
    convert_to_messages,
)
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from ._context import context
from ._native import Vault

__all__ = ["MemoryMiddleware", "system_message", "tools"]


class MemoryMiddleware(AgentMiddleware[Any, Any]):
    """Recalls before each call to the model, and adds the `tools`. Conversations may share it.

    List it after any middleware that replaces the system prompt.
    """

    def __init__(self, vault: Vault) -> None:
        super().__init__()
        self._vault = vault
        self.tools = tools(vault)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        return handler(self._with_memory(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        return await handler(await asyncio.to_thread(self._with_memory, request))

    def _with_memory(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        system = system_message(self._vault, request.messages, request.system_message or "")
        return request.override(system_message=system) if system.content else request


def system_message(
    vault: Vault, messages: Sequence[MessageLikeRepresentation], own: str | SystemMessage = ""
) -> SystemMessage:
    """Your `own` system prompt and then the memory, for a node that calls the model itself."""
    typed = convert_to_messages(messages)
    memory = context(vault, [str(it.text) for it in typed if isinstance(it, HumanMessage)])
    own = SystemMessage(own) if isinstance(own, str) else own
    if not memory:
        return own
    if isinstance(own.content, str):
        return own.model_copy(update={"content": f"{own.content}\n\n{memory}".lstrip()})
    return own.model_copy(update={"content": [*own.content, {"type": "text", "text": memory}]})


def tools(vault: Vault) -> list[BaseTool]:
    """Tools that search, read and list signed pages, and one that suggests a note."""

    def tool(name: str, description: str, schema: str) -> BaseTool:
        def call(**arguments: object) -> str:
            worked, result = vault._call_tool(name, json.dumps(arguments))
            if not worked:
                raise ToolException(result)
            return result

        return StructuredTool(
            name=name,
            description=description,
            args_schema=json.loads(schema),
            func=call,
            handle_tool_error=True,
        )

    return [tool(*definition) for definition in vault._tools()]
