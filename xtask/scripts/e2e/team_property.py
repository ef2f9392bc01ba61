"""The property test of twelve machines, with half of them on real `sshd` and half on HTTP."""

import json
import os
import re

from .agent import ISOLATED, isolate
from .git_host import git_host
from .host import CHECKOUT, run, say, scratch
from .rust import cargo

NEEDS = ("ip", "sshd")
TESTS = "E2E_CLI_TESTS"


def test_program() -> str:
    built = cargo(CHECKOUT, "test", "--workspace", "--test=it", "--no-run", "--message-format=json")
    artifacts = (json.loads(line) for line in built.splitlines())
    ours = (
        it for it in artifacts if "crates/cli/tests" in it.get("target", {}).get("src_path", "")
    )
    return str(next(ours)["executable"])


def main() -> None:
    # Cargo may need the network, so it runs first.
    if ISOLATED not in os.environ:
        os.environ[TESTS] = test_program()
    isolate()
    with scratch() as folder, git_host(folder) as host:
        variables = {
            "ZIGGURAT_TEST_HOST": f"{host.folder} {host.ssh_url} {host.http_url_with_password()}",
            "GIT_SSH_COMMAND": host.ssh_command,
        }
        # The test takes a machine offline in that machine's own settings.
        command = ("env", "--unset=GIT_CONFIG_GLOBAL", os.environ[TESTS])
        output = run(*command, "syncing::property", "--nocapture", env=variables)
        assert "1 passed" in output and len(list(host.folder.iterdir())) > 1, output
        for counts in re.findall(r"\d+ notes, .*", output):
            say(f"all ended with the same pages: {counts}")


if __name__ == "__main__":
    main()
