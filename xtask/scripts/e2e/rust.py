"""Cargo projects outside the checkout, which reuse its compiled dependencies."""

import json
import os
import shutil
import tomllib
from pathlib import Path

from .host import CHECKOUT, Word, run

CARGO = os.environ.get("CARGO", "cargo")


def build_folder() -> str:
    metadata = run(CARGO, "metadata", "--no-deps", "--format-version=1", cwd=CHECKOUT)
    return str(json.loads(metadata)["build_directory"])


def adopt_settings(project: Path) -> None:
    """Gives a project the checkout's versions and profile, so that little is compiled again."""
    shutil.copy(CHECKOUT / "Cargo.lock", project)
    profile = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())["profile"]["dev"]
    lines = [f"build.build-dir = {json.dumps(build_folder())}", "profile.dev.debug = false"]
    for name, settings in profile["package"].items():
        lines.append(f'profile.dev.package."{name}".opt-level = {settings["opt-level"]}')
    (project / ".cargo").mkdir(exist_ok=True)
    (project / ".cargo/config.toml").write_text("\n".join(lines) + "\n")


def cargo(project: Path, *arguments: Word) -> str:
    return run(CARGO, *arguments, cwd=project)
