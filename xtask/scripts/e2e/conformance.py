"""The official conformance suite's scenarios for a server that has only tools.

The others need the suite's own demonstration tools, or resources, prompts, logging or sessions.
"""

import json
from pathlib import Path

from .host import attempt, say, scratch, tool
from .server import serve
from .vault import Vault

NEEDS = ("node", "nodepackages")
SCENARIOS = {
    "2025-06-18": ("server-initialize", "ping", "tools-list"),
    "2025-11-25": ("server-initialize", "ping", "tools-list", "dns-rebinding-protection"),
    "2026-07-28": (
        "server-stateless",
        "tools-list",
        "caching",
        "http-header-validation",
        "dns-rebinding-protection",
    ),
}
# Single checks inside those scenarios that cannot apply, for the same reasons.
NOT_APPLICABLE = {
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}


def passed_checks(url: str, revision: str, scenario: str, results: Path) -> int:
    suite = tool("nodepackages") / "node_modules/@modelcontextprotocol/conformance/dist/index.js"
    options = ("--url", url, "--spec-version", revision, "--scenario", scenario)
    ended = attempt(tool("node"), suite, "server", *options, "--output-dir", results)
    files = list(results.glob("*/checks.json"))
    assert len(files) == 1, ended
    checks = [it for it in json.loads(files[0].read_text()) if it["id"] not in NOT_APPLICABLE]
    faults = [it for it in checks if it["status"] not in ("SUCCESS", "SKIPPED", "INFO")]
    passed = [it["status"] for it in checks].count("SUCCESS")
    assert passed and not faults, json.dumps(faults or checks, indent=2)
    return passed


def main() -> None:
    with scratch() as home, serve(Vault.garden(home)) as (server, _):
        for revision, names in SCENARIOS.items():
            passed = sum(
                passed_checks(server.url, revision, it, home / revision / it) for it in names
            )
            say(f"{revision}: {passed} checks pass in {', '.join(names)}")


if __name__ == "__main__":
    main()
