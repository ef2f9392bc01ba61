"""Receipts from the TypeScript implementation (v1) and from the independent vault kit (v2)."""

import json
from pathlib import Path
from typing import Any

from .host import say, scratch, shared_module, tool
from .vault import Vault

NEEDS = ("shared",)
kit = shared_module("vaultkit")


def check_vector(home: Path, case: dict[str, Any]) -> None:
    vault, path = Vault(home), case["target_path"]
    writer = kit.Vault(vault.root)
    # A vector is about the receipt alone, so the page gets its source and cannot grow old.
    writer.trust(case["reviewers"], max_verification_age_days=36_500)
    writer.bronze("revised-water-rates", "The published rate is 4.20 per unit.\n")
    writer.write(path, case["page_file"])
    receipt = f"authorizations/{Path(path).name}.authorization.json"
    writer.write(receipt, json.dumps(case["receipt"]))
    expected = [case["expected_code"]] if case["expected_code"] else []
    assert (reasons := vault.reasons()) == {path: expected}, (case["name"], reasons)


def check_decisions(home: Path) -> None:
    vault = Vault(home)
    writer, second = kit.Vault(vault.root), kit.Reviewer("treasurer")
    entries = [writer.reviewer.trust_entry(), second.trust_entry()]
    writer.trust(entries, vault_id=writer.vault_id, threshold=2)
    for slug in ("beans", "peas"):
        source = writer.bronze(slug, f"Sow the {slug} in May.\n")
        writer.page(slug, f"Sow the {slug} in May.\n", [source], sign=False)
    admits, beans, peas = list(writer.admits.values()), "knowledge/beans.md", "knowledge/peas.md"

    writer.decide(admits)
    assert vault.reasons() == {page: ["authorization.threshold"] for page in (beans, peas)}
    writer.decide(admits, second)
    assert vault.reasons() == {beans: [], peas: []}
    assert vault.found("peas") == [peas]

    revocation = writer.decide([kit.revoke("peas")], decided_at=kit.stamp(minutes=1))
    assert vault.found("peas") == []
    assert vault.reasons() == {beans: [], peas: ["authorization.revoked"]}
    (vault.root / revocation).unlink()
    assert vault.reasons() == {beans: [], peas: ["authorization.revoked"]}


def main() -> None:
    cases = json.loads((tool("shared") / "data/receipt-v1/vectors.json").read_text())
    assert len(cases) >= 6
    with scratch() as home:
        for case in cases:
            check_vector(home / case["name"], case)
        say(f"{len(cases)} v1 vectors give their expected codes")
        check_decisions(home / "v2")
        say("v2 receipts from the vault kit admit at a threshold of two, and revoke for good")


if __name__ == "__main__":
    main()
