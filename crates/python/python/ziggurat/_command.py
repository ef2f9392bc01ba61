"""Finds the `ziggurat` command of this install, which does a vault's syncs."""

from importlib import metadata
from pathlib import Path

NAMES = ("ziggurat", "ziggurat.exe")


def find() -> str | None:
    """PATH is not searched: a service seldom has its environment's folder on it."""
    installs = metadata.distributions(name="ziggurat-memory")
    listed = [file for it in installs for file in it.files or [] if file.name in NAMES]
    # `pip install --target` moves the command here, and still lists its old place.
    moved = [Path(__file__).parents[1] / "bin" / name for name in NAMES]
    places = [Path(file.locate()) for file in listed] + moved
    return next((str(place.resolve()) for place in places if place.is_file()), None)
