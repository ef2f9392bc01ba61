"""Anthropic's memory tool, backed by a vault.

    runner = client.beta.messages.tool_runner(tools=[MemoryTool(vault)], ...)

One instance is one conversation: it alone sees what it wrote, until a reviewer signs that.
"""

import json

from anthropic.lib.tools import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool, ToolError
from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Command
from anyio.to_thread import run_sync

from ._native import Error, MemoryFiles, Vault

__all__ = ["AsyncMemoryTool", "MemoryTool"]


def _answer(files: MemoryFiles, input: object) -> str:
    try:
        return files.call(json.dumps(input))
    except Error as error:
        raise ToolError(str(error)) from error


class MemoryTool(BetaAbstractMemoryTool):
    """For `Anthropic`. Make a new one for each conversation."""

    def __init__(
        self, vault: Vault, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._files = MemoryFiles(vault)

    def call(self, input: object) -> str:
        return _answer(self._files, input)

    def execute(self, command: BetaMemoryTool20250818Command) -> str:
        return self.call(command.to_dict())

    view = create = str_replace = insert = delete = rename = execute


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """For `AsyncAnthropic`. Make a new one for each conversation."""

    def __init__(
        self, vault: Vault, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._files = MemoryFiles(vault)

    async def call(self, input: object) -> str:
        return await run_sync(_answer, self._files, input)

    async def execute(self, command: BetaMemoryTool20250818Command) -> str:
        return await self.call(command.to_dict())

    view = create = str_replace = insert = delete = rename = execute
