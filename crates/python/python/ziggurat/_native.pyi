import builtins
from collections.abc import Sequence
from os import PathLike
from typing import final

from ._results import Hit, Note, Page, Recall

__all__ = ["Error", "MemoryFiles", "Vault"]

class Error(Exception):
    """Why a job failed."""

    code: str
    """Stable, and the same as the command's, such as `trust.pin-mismatch`."""
    hint: str
    """What to do next."""

@final
class Vault:
    """A vault, for the agents of this program. Threads and conversations may share one."""

    @staticmethod
    def open(
        path: str | PathLike[str] | None = None,
        *,
        project: str | None = None,
        label: str = "python",
        trust_pin: str | None = None,
        history_floor: str | None = None,
        state_dir: str | PathLike[str] | None = None,
    ) -> Vault:
        """Opens the vault that the `ziggurat` command would, under the same pin.

        `label` is the author that notes name. The other arguments are the command's options, and
        default to the same variables. With no `project`, only the pages for all projects are given.
        """
    def search(self, query: str, limit: int = 10) -> builtins.list[Hit]:
        """The best signed pages, whether or not they are relevant."""
    def read(self, path: str) -> Page:
        """The signed page with this path or title."""
    def list(self) -> builtins.list[Page]:
        """Every signed page of the project, by path."""
    def recall(self, prompt: str | None = None) -> Recall:
        """Up to three relevant passages or, with no prompt, what a conversation starts with."""
    def context(self, prompts: Sequence[str]) -> Recall:
        """Both of those for one call to a model, given the person's prompts so far.

        If the vault cannot be served it raises no `Error`, and the text tells the model so.
        """
    def submit(
        self,
        text: str,
        *,
        title: str | None = None,
        about: str | None = None,
        when: Sequence[str] | None = None,
    ) -> str:
        """Suggests a note to the reviewers, and returns its file.

        `about` is a page that it replaces. `when` has phrases that should bring it up.
        """
    def notes(self) -> builtins.list[Note]:
        """The notes that were written on this machine, newest first."""
    def __deepcopy__(self, _memo: object, /) -> Vault: ...
    def _tools(self) -> builtins.list[tuple[str, str, str]]:
        """Each tool's name, description and JSON Schema."""
    def _call_tool(self, name: str, arguments: str) -> tuple[bool, str]:
        """Whether the call worked, and its result for the model."""

@final
class MemoryFiles:
    def __new__(cls, vault: Vault) -> MemoryFiles: ...
    def call(self, input: str) -> str: ...
