"""The three ways to get a binary with no checkout each take a note through to a served page."""

import asyncio
import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

from mcp import Client

from .client import call, over_stdio
from .host import CHECKOUT, run, say, scratch
from .vault import Vault

ON_REQUEST = True
CARGO = os.environ.get("CARGO", "cargo")
PACKAGE = "ziggurat-cli"


def from_git(home: Path, clone: Path, target: Path) -> Path:
    options = ("--locked", "--debug", "--root", home / "installed", "--target-dir", target)
    run(CARGO, "install", *options, "--git", clone.as_uri(), PACKAGE, cwd=home)
    return home / "installed/bin/ziggurat"


def with_pip(home: Path, clone: Path, target: Path) -> Path:
    run(sys.executable, "-m", "venv", home / "environment")
    programs = home / "environment/bin"
    debug = {"MATURIN_PEP517_ARGS": "--profile dev", "CARGO_TARGET_DIR": str(target)}
    run(programs / "pip", "install", f"git+{clone.as_uri()}", cwd=home, env=debug)
    run(programs / "python", "-c", "from ziggurat import Vault", cwd=home)
    return programs / "ziggurat"


def from_archives(home: Path, clone: Path, target: Path) -> Path:
    unshipped = (
        "--exclude",
        "xtask",
        "--exclude",
        "ziggurat-testkit",
        "--exclude",
        "ziggurat-python",
    )
    options = ("--locked", "--no-verify", "--target-dir", target)
    run(CARGO, "package", "--workspace", *unshipped, *options, cwd=clone)
    for archive in target.glob("package/*.crate"):
        with tarfile.open(archive) as files:
            files.extractall(home / "unpacked", filter="data")
    shutil.rmtree(clone)

    # The libraries are on no registry yet, so their archives stand in for it.
    crates = {it.name.rsplit("-", 1)[0]: it for it in (home / "unpacked").iterdir()}
    cli = crates.pop(PACKAGE)
    patches = (f"{name}.path = {json.dumps(str(path))}\n" for name, path in crates.items())
    (home / "patches.toml").write_text("[patch.crates-io]\n" + "".join(patches))
    config = ("--config", home / "patches.toml", "--config", "profile.dev.debug=false")
    run(CARGO, "build", *config, "--target-dir", target, cwd=cli)
    return Path(shutil.copy(target / "debug/ziggurat", home / "from-archives"))


async def note_to_page(vault: Vault) -> None:
    async with Client(over_stdio(vault, "intake")) as agent:
        await call(agent, "submit_note", title="Gate", text="The gate is locked at dusk.")
    vault.admit(*(it["source_path"] for it in vault.json("ingest", "--all")))
    async with Client(over_stdio(vault, "mcp")) as agent:
        (hit,) = await call(agent, "search_context", query="gate")
        page = await call(agent, "read_context", citation_id=hit["citation_id"])
        assert "locked at dusk" in page["body"]


def main() -> None:
    metadata = run(CARGO, "metadata", "--no-deps", "--format-version=1", cwd=CHECKOUT)
    compiled = Path(json.loads(metadata)["target_directory"]) / "debug"
    with scratch() as home:
        run("git", "clone", CHECKOUT, home / "clone")
        # A copy of the compiled dependencies saves minutes, and leaves the checkout's own alone.
        for folder in ("deps", "build", ".fingerprint"):
            if (compiled / folder).is_dir():
                others = shutil.ignore_patterns("*ziggurat*", "it-*", "xtask-*")
                shutil.copytree(compiled / folder, home / "target/debug" / folder, ignore=others)
        ways = {"cargo install --git": from_git, "pip install git+": with_pip}
        for name, make in (ways | {"cargo package": from_archives}).items():
            binary = make(home, home / "clone", home / "target")
            asyncio.run(note_to_page(Vault.create(home / make.__name__, binary)))
            say(f"the last commit, through {name}, takes a note to a served page")


if __name__ == "__main__":
    main()
