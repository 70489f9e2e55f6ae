"""Building the kernel, and those features that fit this machine, into a new folder."""

from __future__ import annotations

import importlib.metadata
import json
import shutil
import tempfile
import textwrap
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from . import package_manager
from .installation import PACKAGES, PYTHON, Installation, current, fingerprint, sources
from .package_manager import InstallError

_FAILED = "the install failed, for the reason above. What was installed before is unchanged."


def install(features: list[str], extras: list[str]) -> Installation:
    """Switch to the new folder only once it is complete. Features that do not fit are not in the result."""
    print(textwrap.fill(f"Installing {', '.join(features)}.", 80))
    print(f"They go into {PACKAGES}", "This can take a minute.", sep="\n", flush=True)
    PACKAGES.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    PACKAGES.mkdir(exist_ok=True)
    before = current()
    # A new name each time: stevedore's cache misses entry points that are rewritten in place.
    target = Path(tempfile.mkdtemp(prefix="build-", dir=PACKAGES))
    try:
        others, copies = _sort_extras(extras, before)
        if not package_manager.fill(target, [*_requirements(features), *others]):
            features = _fitting(features, before)
            if not package_manager.fill(target, [*_requirements(features), *others]):
                raise InstallError(_FAILED)
        for distribution in copies:
            _copy(distribution, target)
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise
    installed = Installation(target.name, features, extras, PYTHON, fingerprint(features))
    installed.save()
    return installed


def remove_all_but(*kept: Installation | None) -> None:
    for folder in set(PACKAGES.glob("build-*")) - {installed.path for installed in kept if installed}:
        shutil.rmtree(folder, ignore_errors=True)


def _requirements(features: list[str]) -> list[str]:
    return [str(folder) for folder in sources(features)]


def _fitting(features: list[str], before: Installation | None) -> list[str]:
    """Those that install here, if that is some but not all."""
    if not package_manager.can_install(_requirements([])):
        raise InstallError(_FAILED)
    print("Finding out which features fit this machine.", flush=True)
    # An outage looks the same as a misfit, and must not cost the user a feature that works.
    working = before.features if before and before.python == PYTHON else []
    fitting = [name for name in features if name in working or package_manager.can_install(_requirements([name]))]
    if fitting in ([], features):
        raise InstallError(_FAILED)
    return fitting


def _sort_extras(
    extras: list[str], before: Installation | None
) -> tuple[list[str], list[importlib.metadata.Distribution]]:
    """What to install for other people's features, and the installed copies of those whose files have moved."""
    remembered = before.extras if before else []
    moved = [source for source in extras if source in remembered and _is_missing_path(source)]
    requirements = [source for source in extras if source not in moved]
    copies = []
    for source in moved:
        copy = before and _installed_from(Path(source), before)
        outcome = "The copy that was installed from it is kept" if copy else "That feature is left out"
        print(f"{source} is gone. {outcome}; `--with` takes its new place, or `none`.", flush=True)
        if copy:
            copies.append(copy)
            requirements += [needed for needed in copy.requires or () if "switchyard" not in needed.lower()]
    return requirements, copies


def _is_missing_path(source: str) -> bool:
    return Path(source).is_absolute() and not Path(source).exists()


def _installed_from(source: Path, installed: Installation) -> importlib.metadata.Distribution | None:
    for distribution in importlib.metadata.distributions(path=[str(installed.path)]):
        url = json.loads(distribution.read_text("direct_url.json") or "{}").get("url", "")
        if url.startswith("file:") and _local_path(url) == source.resolve():
            return distribution
    return None


def _local_path(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path)).resolve()


def _copy(distribution: importlib.metadata.Distribution, target: Path) -> None:
    for file in distribution.files or ():
        if ".." not in file.parts and Path(file.locate()).is_file():  # its scripts are listed outside the folder
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file.locate(), target / file)
