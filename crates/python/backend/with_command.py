"""Builds the wheel with maturin, after putting the native `ziggurat` command among its scripts.

maturin builds a module or a command, but not both. It does pack whatever is in the data folder.
"""

import json
import shutil
import subprocess
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import maturin

# The options of maturin's that the command must be built with too.
SHARED_OPTIONS = ("--profile", "--target", "--target-dir")


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    command = build_command(maturin.get_maturin_pep517_args(config_settings))
    scripts = Path(maturin.get_config()["data"]) / "scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(command, scripts)
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    finally:
        shutil.rmtree(scripts.parent)


def build_sdist(sdist_directory: str, config_settings: Mapping[str, Any] | None = None) -> str:
    raise SystemExit("maturin's source archive would lack the command. Install from Git instead.")


def build_command(arguments: list[str]) -> str:
    if not shutil.which("cargo"):
        raise SystemExit("Building Ziggurat from its source needs Rust. A built wheel does not.")
    words = [part for word in arguments for part in word.split("=", 1)]
    given = {name: value for name, value in pairwise(words) if name in SHARED_OPTIONS}
    options = [f"{name}={value}" for name, value in ({"--profile": "release"} | given).items()]
    cargo = ["cargo", "build", "--locked", "--package=ziggurat-cli", *options]
    cargo.append("--message-format=json-render-diagnostics")
    messages = subprocess.run(cargo, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    (command,) = filter(None, (json.loads(it).get("executable") for it in messages))
    return str(command)
