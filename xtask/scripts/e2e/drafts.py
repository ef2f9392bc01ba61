"""Stages a scripted draft, as if a model had answered with it."""

import json

from .vault import Vault


def stage(
    vault: Vault,
    source: str,
    target: str,
    candidate: dict[str, str],
    *,
    lines: tuple[int, int] = (1, 1),
    objection: str | None = None,
    question: str | None = None,
) -> None:
    evidence = [{"source_id": "source-1", "line_start": lines[0], "line_end": lines[1]}]
    labels = {"pii": "false", "sensitivity": "public", "egress": "approved-cloud"}
    usual = {"type": "concept", "retrieval_eligible": True, "visibility": "shared", **labels}
    change = "contradict" if objection else "amend"
    draft = {
        "schema_version": 1,
        "operation": change if (vault.root / target).exists() else "create",
        "target_path": target,
        "candidate": {**usual, **candidate},
        "evidence": evidence,
        "contradictions": [{"summary": objection, "evidence": evidence}] if objection else [],
        "confidence": "medium",
        "affected_paths": [],
        "related_paths": [],
        "unresolved_questions": [question] if question else [],
    }
    file = vault.home / "draft.json"
    file.write_text(json.dumps(draft))
    vault.run("refine", "--query", "What?", "--source", source, "--target", target, "--draft", file)
