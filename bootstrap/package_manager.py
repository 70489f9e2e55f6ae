"""Running uv or pip to fill a folder, leaving Hermes's environment alone."""

from __future__ import annotations

import importlib
import importlib.metadata
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from .installation import HOME, PACKAGES


class InstallError(Exception):
    pass


def fill(target: Path, requirements: list[str]) -> bool:
    """All in one command, so that no index is ever asked for one of our names."""
    # Hermes's copy of a shared package is the one that runs, so resolve against its versions first.
    pins = {d.name.lower(): d.version for d in importlib.metadata.distributions(path=host_path()) if d.name}
    constraints = "hermes-constraints.txt"
    (PACKAGES / constraints).write_text(
        "".join(f"{name}=={version}\n" for name, version in pins.items() if "switchyard" not in name),
        encoding="utf-8",
    )
    if _install(target, [*requirements, "--constraint", constraints]):
        return True
    print("Trying again without holding to the versions that Hermes has.", flush=True)
    return _install(target, requirements)


def can_install(requirements: list[str]) -> bool:
    """Really tried: a dry run passes a library that has no wheel here and then fails to compile."""
    with tempfile.TemporaryDirectory(prefix="trial-", dir=PACKAGES) as folder:
        return _install(Path(folder), requirements, quiet=True)


def host_path() -> list[str]:
    return [entry for entry in sys.path if entry and Path(entry).parent != PACKAGES]


def _install(target: Path, arguments: list[str], *, quiet: bool = False) -> bool:
    # uv does not read pip's configuration. Newer Hermes translates a mirror that is named only there.
    mirror = _ask_hermes("pm.index_config", "bridged_index_settings", os.environ) or {}
    command = [*_program(), "--quiet", "--target", str(target), *arguments]
    return subprocess.run(command, cwd=PACKAGES, env={**os.environ, **mirror}, capture_output=quiet).returncode == 0


def _program() -> list[str]:
    root = HOME.parents[1] if HOME.parent.name == "profiles" else HOME
    search_path = os.pathsep.join([str(root / "bin"), *os.get_exec_path()])
    if uv := _ask_hermes("pm", "uv_launcher", "uv") or shutil.which("uv", path=search_path):
        return [str(uv), "pip", "install", "--no-sources", "--python", sys.executable]
    options = ["install", "--no-compile", "--no-warn-conflicts", "--disable-pip-version-check"]
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", *options]
    for wheel in Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl"):
        return [sys.executable, str(wheel / "pip"), *options]
    raise InstallError("neither uv nor pip was found. Install uv, and run setup again.")


def _ask_hermes(module: str, function: str, argument: object) -> Any:
    """`None` from a Hermes that has no package manager of its own."""
    try:
        return getattr(importlib.import_module(module), function)(argument)
    except Exception:
        return None
