"""Memory for AI agents that serves only what a person has signed.

    vault = ziggurat.Vault.open("memory")
    print(vault.recall("When may we deploy?").text)

`ziggurat.anthropic`, `ziggurat.langchain` and `ziggurat.openai_agents` join it to those frameworks.
"""

from ._native import Error, Vault
from ._results import Hit, Note, Page, Recall

__all__ = ["Error", "Hit", "Note", "Page", "Recall", "Vault"]
