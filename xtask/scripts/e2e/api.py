"""The libraries keep the public API of the last release."""

import json
import re
import shutil
import tomllib
from pathlib import Path

from .host import CHECKOUT, attempt, run, say, scratch, tool
from .rust import CARGO, adopt_settings, build_folder, cargo

NEEDS = ("released", "semverchecks")

# These now live in other crates, and `ziggurat-review` exports them under their old paths.
# cargo-semver-checks does not follow an export from another crate, so the compiler checks them.
MOVED = re.compile(
    r"ziggurat_review::(request::\w+|Change|Concealed|ConcealedKind|DiffLine|concealed|diff)\b"
)


def describe(workspace: Path, crates: list[str], into: Path, *options: str) -> Path:
    """Writes rustdoc's JSON for each crate, and returns its folder."""
    # Only rustdoc is told to allow its unstable format, so nothing is compiled again for that.
    rustdoc = into.with_suffix(".sh")
    unstable = "-Zunstable-options --output-format=json"
    everything = "--document-private-items --document-hidden-items --cap-lints=allow"
    rustdoc.write_text(f'#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@" {unstable} {everything}\n')
    rustdoc.chmod(0o755)
    packages = [f"--package={name}" for name in crates]
    env = {"RUSTDOC": str(rustdoc), "CARGO_BUILD_BUILD_DIR": build_folder()}
    arguments = ["doc", "--no-deps", "--lib", f"--target-dir={into}", *packages, *options]
    run(CARGO, *arguments, cwd=workspace, env=env)
    return into / "doc"


def breaks(name: str, released: Path, current: Path) -> list[str]:
    file = name.replace("-", "_") + ".json"
    sides = ("--baseline-rustdoc", released / file, "--current-rustdoc", current / file)
    ended = attempt(tool("semverchecks"), "semver-checks", *sides, "--release-type", "minor")
    assert re.search(r"\d+ checks: ", ended.stderr), ended.stderr
    sections = re.findall(r"^Failed in:\n((?:  .*\n)+)", ended.stdout, re.MULTILINE)
    found = [line.strip() for section in sections for line in section.splitlines()]
    assert bool(found) == bool(ended.returncode), ended.stdout + ended.stderr
    return found


def released_command_compiles(source: Path, project: Path, moved: set[str]) -> None:
    """The released command is the largest program that was written against the released API."""
    shutil.copytree(source / "crates/cli/src", project / "released/src")
    shutil.copy(source / "crates/cli/Cargo.toml", project / "released")
    manifest = (source / "Cargo.toml").read_text().replace('"crates/*", "xtask"', '"released"')
    here = json.dumps(f"{CHECKOUT}/crates/")[:-1]
    (project / "Cargo.toml").write_text(manifest.replace('path = "crates/', f"path = {here}"))
    with (project / "released/src/main.rs").open("a") as main:
        main.writelines(f"use {path} as _;\n" for path in sorted(moved))
    adopt_settings(project)
    cargo(project, "check", "--bins", "--target-dir", "target")


def main() -> None:
    source = tool("released").parents[1] / "source"
    known = tomllib.loads((source / "Cargo.toml").read_text())["workspace"]["dependencies"]
    crates = [name for name in known if name.startswith("ziggurat-") and "testkit" not in name]
    with scratch() as home:
        apart = (source / "apart.toml").as_posix()
        released = describe(source, crates, home / "released", "--locked", "--config", apart)
        current = describe(CHECKOUT, crates, home / "current")
        found = [line for name in crates for line in breaks(name, released, current)]
        unexplained = [line for line in found if not MOVED.search(line)]
        assert not unexplained, "\n".join(unexplained)
        say(f"cargo-semver-checks finds no break in the {len(crates)} released libraries")

        moved = {match[0] for line in found if (match := MOVED.search(line))}
        released_command_compiles(source, home / "project", moved)
        say(f"the released command's source compiles, as do the {len(moved)} paths that moved")


if __name__ == "__main__":
    main()
