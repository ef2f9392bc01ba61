import builtins
from collections.abc import Sequence
from os import PathLike
from typing import Literal, final

__all__ = ["Error", "Hit", "MemoryFiles", "Note", "Page", "Recall", "Vault"]

class Error(Exception):
    """Why a job failed."""

    code: str
    """Stable, and the same as the command's, such as `trust.pin-mismatch`."""
    hint: str
    """What to do next."""

@final
class Hit:
    """A signed page that matched, with the passage that did."""

    @property
    def path(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def excerpt(self) -> str: ...
    @property
    def score(self) -> float: ...

@final
class Page:
    """A signed page, which was verified for this call."""

    @property
    def path(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...

@final
class Recall:
    @property
    def text(self) -> str:
        """For the model, in a frame that no page can close. It may be empty."""
    @property
    def pages(self) -> list[str]:
        """The paths of the pages of which the text holds more than a title."""
    @property
    def notices(self) -> list[str]:
        """For a person, such as that pages will soon expire."""

@final
class Note:
    """What became of a note."""

    @property
    def title(self) -> str:
        """Nobody has signed this, so keep it from your model."""
    @property
    def status(self) -> Literal["waiting", "accepted", "rejected"]: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def page(self) -> str | None: ...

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
        default to the same variables.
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

        It raises no `Error`: if the vault cannot be served, the text tells the model so.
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
    def _tools(self) -> builtins.list[tuple[str, str, str]]:
        """Each tool's name, description and JSON Schema."""
    def _call_tool(self, name: str, arguments: str) -> tuple[bool, str]:
        """Whether the call worked, and its result for the model."""

@final
class MemoryFiles:
    def __new__(cls, vault: Vault) -> MemoryFiles: ...
    def call(self, input: str) -> str: ...
