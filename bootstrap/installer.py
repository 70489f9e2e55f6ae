"""Build the kernel and features into a new folder with uv or pip, leaving Hermes's environment alone."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from .installation import HOME, PACKAGES, PYTHON, Installation, current, fingerprint, sources


class InstallError(Exception):
    pass


def install(features: list[str], extras: list[str]) -> Installation:
    """Switch to the new folder only once it is complete."""
    print(f"Installing the kernel and {', '.join(features)} into {PACKAGES}", flush=True)
    PACKAGES.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    PACKAGES.mkdir(exist_ok=True)
    before = current()
    # A new name each time: stevedore's cache misses entry points that are rewritten in place.
    target = Path(tempfile.mkdtemp(prefix="build-", dir=PACKAGES))
    installed = Installation(target.name, features, extras, PYTHON, fingerprint(features))
    try:
        # One command for all, so that no index is ever asked for one of our names.
        _run([*_installer(), "--target", str(target), *map(str, sources(features)), *extras])
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise
    installed.save()
    for folder in PACKAGES.glob("build-*"):
        if folder != target and not (before and folder == before.path):  # a running gateway still uses that
            shutil.rmtree(folder, ignore_errors=True)
    return installed


def host_path() -> list[str]:
    return [entry for entry in sys.path if entry and Path(entry).parent != PACKAGES]


def _run(command: list[str]) -> None:
    # Hermes's copy of a shared package is the one that runs, so resolve against its versions first.
    pins = {d.name.lower(): d.version for d in importlib.metadata.distributions(path=host_path()) if d.name}
    constraints = "hermes-constraints.txt"
    (PACKAGES / constraints).write_text(
        "".join(f"{name}=={version}\n" for name, version in pins.items() if "switchyard" not in name),
        encoding="utf-8",
    )
    if subprocess.call([*command, "--constraint", constraints], cwd=PACKAGES) == 0:
        return
    print("Trying again without holding to the versions that Hermes has.", flush=True)
    if subprocess.call(command, cwd=PACKAGES) != 0:
        raise InstallError("the install failed, for the reason above. What was installed before is unchanged.")


def _installer() -> list[str]:
    root = HOME.parents[1] if HOME.parent.name == "profiles" else HOME
    if uv := shutil.which("uv", path=os.pathsep.join([str(root / "bin"), *os.get_exec_path()])):
        return [uv, "pip", "install", "--no-sources", "--python", sys.executable]
    options = ["install", "--no-compile", "--no-warn-conflicts", "--disable-pip-version-check"]
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", *options]
    for wheel in Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl"):
        return [sys.executable, str(wheel / "pip"), *options]
    raise InstallError("neither uv nor pip was found. Install uv, and run setup again.")
