"""Runs the compilers and generators that the shipping tests call."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from .paths import ROOT, SCHEMA, TOOLS

Environment = Mapping[str, str] | None


def run(
    *command: str | Path, cwd: Path | None = None, env: Environment = None
) -> subprocess.CompletedProcess[str]:
    """Runs a command with `env` added to the environment, and outside any `make` that runs us."""
    outer = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    return subprocess.run(
        command, cwd=cwd, env={**outer, **(env or {})}, capture_output=True, text=True
    )


def assert_passes(*command: str | Path, cwd: Path | None = None, env: Environment = None) -> str:
    result = run(*command, cwd=cwd, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compile_typescript(directory: Path, *files: str) -> None:
    """Type-checks files as strictly as `make lint` does, and writes JavaScript beside them."""
    config = {
        "extends": str(ROOT / "tsconfig.json"),
        "compilerOptions": {"noEmit": False},
        "include": files,
    }
    (directory / "tsconfig.json").write_text(json.dumps(config))
    if not (directory / "node_modules").exists():
        (directory / "node_modules").symlink_to(ROOT / "node_modules")
    assert_passes(ROOT / "node_modules/.bin/tsc", cwd=directory)


def stock_sdk(language: str, directory: Path) -> Path:
    """Writes the SDK that Pulumi's own generator makes of the schema, and returns its folder."""
    assert_passes(TOOLS / "sdk-gen", "-stock", language, SCHEMA, directory)
    return directory / "sdk" / language
