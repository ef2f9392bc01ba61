"""What the jobs return. They are plain values, which can be copied, pickled and checkpointed."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Hit:
    """A signed page that matched, with the passage that did."""

    path: str
    title: str
    excerpt: str
    score: float


@dataclass(frozen=True)
class Page:
    """A signed page, as it was when it was verified."""

    path: str
    title: str
    text: str


@dataclass(frozen=True)
class Recall:
    """What an agent should be given, and what a person should be told."""

    text: str
    """For the model, in a frame that no page can close. It may be empty."""
    pages: list[str]
    """The paths of the pages of which the text holds more than a title."""
    notices: list[str]
    """For a person, such as that pages will soon expire."""


@dataclass(frozen=True)
class Note:
    """What became of a note."""

    title: str
    """Nobody has signed this, so keep it from your model."""
    status: Literal["waiting", "accepted", "rejected"]
    reason: str | None
    page: str | None
