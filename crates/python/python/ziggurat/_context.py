"""What the frameworks' adapters put into a system prompt."""

import logging
from functools import lru_cache

from ._native import Vault


def context(vault: Vault, prompts: list[str]) -> str:
    """The signed text for one call to a model. What a person should know is logged."""
    recall = vault.context(prompts)
    for notice in recall.notices:
        warn_once(notice)
    return recall.text


@lru_cache(maxsize=64)
def warn_once(notice: str) -> None:
    logging.getLogger("ziggurat").warning("%s", notice)
